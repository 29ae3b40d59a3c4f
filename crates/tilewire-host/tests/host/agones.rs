use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::process::{ServerProcess, stops};
use crate::sidecar::{Sidecar, Starting, answer};
use crate::{ANY_PORT, command, join, spoil_the_world, start};

pub(crate) const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";

fn start_beside(folder: &Path, sidecar: &Starting) -> ServerProcess {
    let port = sidecar.port().to_string();
    ServerProcess::start(command(folder, &ANY_PORT).env(PORT_VARIABLE, port))
}

fn start_healthy(folder: &Path) -> (ServerProcess, Sidecar) {
    let sidecar = Starting::new();
    let (server, sidecar) = (start_beside(folder, &sidecar), sidecar.start());
    answer(sidecar.expect("/ready"), 200);
    answer(sidecar.expect("/health"), 200);
    (server, sidecar)
}

pub(crate) fn ready_is_tried_until_it_is_taken_and_then_never_again(folder: &Path) {
    let sidecar = Starting::new();
    let mut server = start_beside(folder, &sidecar);
    server.wait_for_log("Agones missed /ready");
    let _ann = join(&server, "ann");

    let sidecar = sidecar.start();
    let _unanswered = sidecar.expect("/ready");
    assert_eq!(server.ask("add 1\n"), "1");
    answer(sidecar.expect("/ready"), 503);
    answer(sidecar.expect("/ready"), 200);

    answer(sidecar.expect("/health"), 503);
    server.wait_for_log("Agones missed /health");
    answer(sidecar.expect("/health"), 200);
    server.wait_for_log("Agones took /health");
}

pub(crate) fn a_paused_server_stays_healthy(folder: &Path) {
    let (mut server, sidecar) = start_healthy(folder);
    server.ask("pause\n");
    // More than can have been under way.
    for _ in 0..4 {
        answer(sidecar.expect("/health"), 200);
    }
}

pub(crate) fn a_hung_server_sends_no_health(folder: &Path) {
    let (mut server, sidecar) = start_healthy(folder);
    writeln!(server.child.stdin.as_mut().unwrap(), "hang").unwrap();
    server.wait_for_log("hanging");
    assert!(sidecar.falls_silent());
}

pub(crate) fn shutdown_comes_after_the_save(folder: &Path) {
    for (earlier, how) in stops().iter().enumerate() {
        let (mut server, sidecar) = start_healthy(folder);
        server.ask("add 1\n");
        server.stop(how);
        answer(sidecar.expect("/shutdown"), 503);
        let _unanswered = sidecar.expect("/shutdown");
        // Kubernetes may kill the process from this moment on.
        drop(server);
        let total = start(folder, &ANY_PORT).ask("add 0\n");
        assert_eq!(total, (earlier + 1).to_string(), "{how}");
    }
}

pub(crate) fn a_failed_save_sends_no_shutdown(folder: &Path) {
    let (mut server, sidecar) = start_healthy(folder);
    spoil_the_world(folder, &mut server);
    writeln!(server.child.stdin.as_mut().unwrap(), "stop force").unwrap();
    assert_eq!(server.finish().0, Some(1));
    while let Some(call) = sidecar.call_within(Duration::from_millis(100)) {
        assert_eq!(call.url(), "/health");
    }
}

pub(crate) fn a_server_stops_well_though_the_sidecar_never_starts(folder: &Path) {
    let sidecar = Starting::new();
    let mut server = start_beside(folder, &sidecar);
    server.stop("stop");
    let (code, log) = server.finish();
    assert_eq!(code, Some(0));
    assert!(log.concat().contains("Agones missed /shutdown"), "{log:?}");
}

pub(crate) fn the_sidecar_is_reached_without_the_proxy(folder: &Path) {
    let (sidecar, proxy) = (Starting::new(), Starting::new());
    let mut command = command(folder, &ANY_PORT);
    command.env(PORT_VARIABLE, sidecar.port().to_string());
    command.env("ALL_PROXY", format!("http://127.0.0.1:{}", proxy.port()));
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    let (sidecar, mut server) = (sidecar.start(), ServerProcess::start(&mut command));
    answer(sidecar.expect("/ready"), 200);
    server.stop("stop");
    answer(sidecar.expect("/shutdown"), 200);
    let (code, log) = server.finish();
    assert_eq!(code, Some(0));
    assert!(log.concat().contains("Agones took /shutdown"), "{log:?}");
}

pub(crate) fn the_port_variable_is_checked_and_may_be_empty(folder: &Path) {
    let mut command = command(folder, &ANY_PORT);
    for value in ["http", "0", "65536"] {
        let output = command.env(PORT_VARIABLE, value).output().unwrap();
        assert_eq!(
            (
                output.status.code(),
                str::from_utf8(&output.stderr).unwrap()
            ),
            (
                Some(1),
                &*format!("error: {PORT_VARIABLE} is {value:?}, and not a port from 1 to 65535\n")
            )
        );
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);

    for is_set in [true, false] {
        match is_set {
            true => command.env(PORT_VARIABLE, ""),
            false => command.env_remove(PORT_VARIABLE),
        };
        let mut server = ServerProcess::start(&mut command);
        server.stop("stop");
        assert!(!server.finish().1.concat().contains("Agones"));
    }
}
