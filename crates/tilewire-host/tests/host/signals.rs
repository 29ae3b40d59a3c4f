//! Signals, terminals and pipes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use libtest_mimic::Trial;

use crate::process::{PATIENCE, ServerProcess, lines_of, signal};
use crate::{ANY_PORT, SERVE, command, connect, join, run_until, spoil_the_world, start, trials};

pub(crate) fn trials() -> Vec<Trial> {
    trials![
        under_nohup_a_hang_up_is_ignored,
        a_second_ctrl_c_ends_a_server_that_is_stuck,
        a_signal_while_loading_ends_the_process_by_its_own_exit,
        a_signal_waits_for_a_save_that_works,
        a_repeated_signal_does_without_the_save,
        unread_pipes_hold_up_neither_the_tick_nor_the_stop,
        a_background_job_serves_and_takes_commands_in_the_foreground,
    ]
}

/// Kills its process when a test fails.
struct Running(Child);

impl Running {
    fn exit_code(mut self) -> Option<i32> {
        eventually(|| self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[track_caller]
fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let pause = Duration::from_millis(50);
    let tries = 0..PATIENCE.div_duration_f32(pause) as u32;
    let found = tries
        .inspect(|_| thread::sleep(pause))
        .find_map(|_| probe());
    found.expect("still waiting")
}

/// `program`, with the test server's folder and variables, and with its path in `$SERVER`.
fn around_server(folder: &Path, program: &str) -> Command {
    let (server, mut outer) = (command(folder, &[]), Command::new(program));
    for (name, value) in server.get_envs() {
        outer.env(name, value.unwrap_or_default());
    }
    outer
        .env("SERVER", server.get_program())
        .current_dir(folder);
    outer
}

fn saved_total(folder: &Path) -> String {
    start(folder, &ANY_PORT).ask("add 0\n")
}

/// Sends a signal until the server ends.
fn insist(mut server: ServerProcess, how: &str) -> Option<i32> {
    let status = eventually(|| {
        server.stop(how);
        server.child.try_wait().unwrap()
    });
    status.code()
}

fn under_nohup_a_hang_up_is_ignored(folder: &Path) {
    let mut nohup = around_server(folder, "nohup");
    let mut server =
        ServerProcess::start(nohup.arg(std::env::current_exe().unwrap()).args(ANY_PORT));
    server.stop("HUP");
    let mut client = join(&server, "ann");
    run_until(&mut client, |client, _| {
        client.render_time() > Duration::from_secs(1)
    });
    assert_eq!(server.ask("add 1\n"), "1");
}

fn a_second_ctrl_c_ends_a_server_that_is_stuck(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    writeln!(server.child.stdin.as_mut().unwrap(), "hang").unwrap();
    server.wait_for_log("hanging");
    assert_eq!(insist(server, "INT"), Some(130));
}

/// Process 1 is sent only the signals that it handles, so a death by the signal would not do.
fn a_signal_while_loading_ends_the_process_by_its_own_exit(folder: &Path) {
    let mut command = command(folder, &ANY_PORT);
    let command = command.env(SERVE, "slowly").env_remove("RUST_LOG");
    let mut server = Running(command.stderr(Stdio::piped()).spawn().unwrap());
    let log = lines_of(server.0.stderr.take().unwrap());
    assert!(log.recv_timeout(PATIENCE).unwrap().ends_with("loading"));
    signal(&server.0, "TERM");
    assert_eq!(server.exit_code(), Some(143));
}

fn a_signal_waits_for_a_save_that_works(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    spoil_the_world(folder, &mut server);
    server.stop("TERM");
    server.wait_for_log("stopping as soon as a save works");
    assert_eq!(server.ask("add 7\n"), "7");
    fs::remove_file(folder.join("world")).unwrap();
    fs::rename(folder.join("moved"), folder.join("world")).unwrap();
    assert_eq!(server.finish().0, Some(0));
    assert_eq!(saved_total(folder), "7");
}

fn a_repeated_signal_does_without_the_save(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    spoil_the_world(folder, &mut server);
    assert_eq!(insist(server, "TERM"), Some(1));
}

fn unread_pipes_hold_up_neither_the_tick_nor_the_stop(folder: &Path) {
    let mut command = command(folder, &ANY_PORT);
    command.env_remove("RUST_LOG").stdin(Stdio::piped());
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = Running(command.spawn().unwrap());
    let (mut unread, mut line) = (
        BufReader::new(server.0.stdout.take().unwrap()),
        String::new(),
    );
    unread.read_line(&mut line).unwrap();
    let address = line.trim().strip_prefix("listening on ").unwrap();

    let typed = b"flood\nflood\nflood\nadd 3\nmark\n";
    server.0.stdin.as_mut().unwrap().write_all(typed).unwrap();
    eventually(|| File::open(folder.join("mark")).ok());
    let mut client = connect(address, "ann");
    run_until(&mut client, |client, _| client.body().is_some());
    signal(&server.0, "TERM");
    assert_eq!(server.exit_code(), Some(0));
    assert_eq!(saved_total(folder), "3");
}

fn a_background_job_serves_and_takes_commands_in_the_foreground(folder: &Path) {
    if !cfg!(target_os = "linux") {
        return; // Elsewhere, `script` takes other arguments.
    }
    let job = r#"set -m; "$SERVER" --bind 127.0.0.1:0 & read go; fg"#;
    let mut terminal = around_server(folder, "script");
    terminal
        .args(["-qec", job, "/dev/null"])
        .env("SHELL", "/bin/sh");
    let terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut terminal = Running(terminal.spawn().unwrap());
    let screen = lines_of(terminal.0.stdout.take().unwrap());
    let address = loop {
        let line = screen.recv_timeout(PATIENCE).unwrap();
        if let Some(address) = line.strip_prefix("listening on ") {
            break address.trim().to_owned();
        }
    };
    let mut client = connect(&address, "ann");
    run_until(&mut client, |client, _| {
        client.render_time() > Duration::from_secs(1)
    });
    let keyboard = terminal.0.stdin.as_mut().unwrap();
    keyboard.write_all(b"\nadd 5\nstop\n").unwrap();
    assert_eq!(terminal.exit_code(), Some(0));
    assert_eq!(saved_total(folder), "5");
}
