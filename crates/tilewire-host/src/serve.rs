use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use tilewire::{Game, Host, Server};

use crate::console::{self, Console};
use crate::{HostError, Options, StopSignal, exit_code, flags, init_logging, print_listening};

/// How soon a signal, or the end of the server's thread, is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A whole `main`: reads [`Options`] from the command line and [serves](Options::serve).
pub fn main<G: Game>(
    open: impl FnOnce() -> Result<Server<G>, Box<dyn Error + Send + Sync>>,
) -> ExitCode {
    exit_code(flags::parse().serve(open))
}

impl Options {
    /// Runs the server that `open` gives, until `stop`, Ctrl-C or SIGTERM. Then it saves and tells
    /// every client.
    ///
    /// It takes over standard input and the two signals for the rest of the process, and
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
        init_logging("info");
        let options = self.with_config_file()?;
        let addresses = options.addresses()?;
        #[cfg(feature = "agones")]
        let sidecar = crate::agones::Sidecar::from_env()?;
        let server = open().map_err(HostError::Open)?;
        // Until here nothing needs saving, so Ctrl-C may end a slow `open` at once.
        let stop = StopSignal::install()?;
        let settings = options.settings(server.settings().clone());
        let mut server = server.with_settings(settings);

        let bound = server.bind(&addresses[..]).map_err(HostError::Bind)?;
        // After binding, so that a server started twice by mistake leaves the first one's replay.
        options.start_recording(&mut server)?;
        let host = server.spawn();
        print_listening(bound);

        thread::scope(|_scope| {
            #[cfg(feature = "agones")]
            let _reports = sidecar.as_ref().map(|it| it.report_on(&host, _scope));
            run_console(&host, &stop);
        });
        host.stop()?;
        #[cfg(feature = "agones")]
        if let Some(sidecar) = sidecar {
            sidecar.shut_down();
        }
        console::write_lines(io::stdout(), "stopped");
        Ok(())
    }
}

fn run_console<G: Game>(host: &Host<G>, stop: &StopSignal) {
    let console = Console::open();
    while !stop.is_raised() && !host.is_stopped() {
        let Some(line) = console.next_line(POLL_INTERVAL) else {
            continue;
        };
        // The server's own `stop` would keep a failed save from the exit code.
        if line.trim().eq_ignore_ascii_case("stop") {
            return;
        }
        let answer = host.command(&line);
        let answer = answer.unwrap_or_else(|error| format!("error: {error}"));
        console::write_lines(io::stdout(), &answer);
    }
}
