use std::error::Error;
use std::thread;
use std::time::Duration;

use tilewire::{Game, Host, Server, Settings};

use crate::console::{Console, print_fingerprint, print_listening};
use crate::error::HostError;
use crate::logging::init_logging;
use crate::metrics::Metrics;
use crate::options::Options;
use crate::output::{self, FlushOnDrop, STDERR, STDOUT};
use crate::signal::{StopSignal, is_running};

/// How soon a signal, or the end of the server's thread, is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

impl Options {
    /// Runs the server that `open` gives, until `stop`, Ctrl-C, SIGTERM or a closed terminal. Then
    /// it saves and tells every client. While the save fails, it [goes on](StopSignal::try_stop).
    ///
    /// It takes over standard input and those signals for the rest of the process, and
    /// [logs](init_logging) at the level `info`. These options are laid over the server's
    /// own settings.
    ///
    /// With the feature `agones`, it reports to the sidecar at `AGONES_SDK_HTTP_PORT`, if that is set.
    ///
    /// # Panics
    ///
    /// If one of the game's hooks does. The last save is then left as it is.
    pub fn serve<G: Game>(
        self,
        open: impl FnOnce() -> Result<Server<G>, Box<dyn Error + Send + Sync>>,
    ) -> Result<(), HostError> {
        let _flush = FlushOnDrop;
        let stop = StopSignal::install_for_loading()?;
        init_logging("info");
        let options = self.with_config_file()?;
        let addresses = options.addresses()?;
        #[cfg(feature = "agones")]
        let sidecar = crate::agones::Sidecar::from_env()?;
        let key = options.load_key()?;
        #[cfg(feature = "browsers")]
        let web = options.web.load()?;
        let metrics = options.metrics.as_deref().map(Metrics::bind).transpose()?;
        let server = open().map_err(HostError::Open)?;
        stop.finish_loading();
        let settings = options.settings(server.settings().clone());
        #[cfg(feature = "browsers")]
        let settings = web.into_iter().fold(settings, Settings::web);
        let mut server = server.with_settings(key.into_iter().fold(settings, Settings::key));

        let bound = server.bind(&addresses[..]).map_err(HostError::Bind)?;
        // After binding, so that a start that fails leaves an earlier replay where it is.
        options.start_recording(&mut server)?;
        #[cfg(feature = "browsers")]
        let mut links = crate::web::Links::print(&mut server, bound);
        print_fingerprint(server.fingerprint());
        if let Some(metrics) = &metrics {
            metrics.watch(&mut server);
            STDERR.print(&format!("metrics on http://{}/metrics", metrics.address()));
        }
        let host = server.spawn();
        print_listening(bound);

        thread::scope(|scope| {
            #[cfg(feature = "agones")]
            let _reports = sidecar.as_ref().map(|it| it.report_on(&host, scope));
            let _samples = metrics.map(|it| it.sample(&host, scope));
            run_console(&host, &stop, || {
                #[cfg(feature = "browsers")]
                links.renew(&host);
            });
        });
        host.stop()?;
        #[cfg(feature = "agones")]
        if let Some(sidecar) = sidecar {
            sidecar.shut_down();
        }
        output::flush();
        STDOUT.print("stopped");
        Ok(())
    }
}

fn run_console<G: Game>(host: &Host<G>, stop: &StopSignal, mut each_turn: impl FnMut()) {
    let console = Console::open();
    while !host.is_stopped() && !stop.try_stop(host) {
        each_turn();
        let Some(line) = console.next_line(POLL_INTERVAL) else {
            continue;
        };
        let answer = host.command(&line);
        // The answer to a `stop` that works is printed when all is over.
        if !is_running(host) {
            return;
        }
        let answer = answer.unwrap_or_else(|error| format!("error: {error}"));
        STDOUT.print(&answer);
    }
}
