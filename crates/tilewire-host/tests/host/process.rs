//! A server in its own process, as its operator sees it. The example games' tests use it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// Only a test that fails waits for this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct ServerProcess {
    pub(crate) child: Child,
    pub(crate) address: String,
    output: Receiver<String>,
    pub(crate) log: Receiver<String>,
}

impl ServerProcess {
    /// Starts a server, and waits until it listens.
    pub(crate) fn start(command: &mut Command) -> Self {
        command.env_remove("RUST_LOG").stdin(Stdio::piped());
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut server = Self {
            output: lines_of(child.stdout.take().unwrap()),
            log: lines_of(child.stderr.take().unwrap()),
            address: String::new(),
            child,
        };
        let line = server.next_line();
        server.address = line.strip_prefix("listening on ").expect(&line).into();
        server
    }

    /// Types on the console, and returns the first line of the answer.
    pub(crate) fn ask(&mut self, typed: impl AsRef<[u8]>) -> String {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(typed.as_ref()).unwrap();
        self.next_line()
    }

    pub(crate) fn next_line(&self) -> String {
        let line = self.output.recv_timeout(PATIENCE);
        line.unwrap_or_else(|error| {
            panic!("{error}; log: {:?}", Vec::from_iter(self.log.try_iter()))
        })
    }

    /// Stops the server as `how` says: `"stop"` is typed, and any other word is a signal.
    pub(crate) fn stop(&mut self, how: &str) {
        if how == "stop" {
            let input = self.child.stdin.as_mut().unwrap();
            input.write_all(b" Stop \r\n").unwrap();
        } else {
            signal(&self.child, how);
        }
    }

    /// Takes the log up to the line with the fingerprint, and returns that.
    pub(crate) fn fingerprint(&self) -> String {
        let mut log = std::iter::repeat_with(|| self.log.recv_timeout(PATIENCE).unwrap());
        let found = log.find_map(|line| line.strip_prefix("fingerprint ").map(String::from));
        found.unwrap()
    }

    pub(crate) fn wait_for_log(&self, text: &str) {
        while !self.log.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    /// Waits for the end, and returns the exit code and the log.
    pub(crate) fn finish(mut self) -> (Option<i32>, Vec<String>) {
        let log = std::iter::from_fn(|| match self.log.recv_timeout(PATIENCE) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the server has not ended"),
            line => line.ok(),
        });
        let log = log.collect();
        (self.child.wait().unwrap().code(), log)
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The ways to [`stop`](ServerProcess::stop) that this system has.
pub(crate) fn stops() -> &'static [&'static str] {
    if !cfg!(unix) {
        return &["stop"];
    }
    // If the tests run under `nohup`, so do their servers.
    let hung_up = Command::new("sh").args(["-c", "kill -HUP $$"]).status();
    match hung_up.unwrap().success() {
        true => &["stop", "INT", "TERM"],
        false => &["stop", "INT", "TERM", "HUP"],
    }
}

pub(crate) fn signal(process: &Child, name: &str) {
    let kill = format!("kill -{name} {}", process.id());
    let status = Command::new("sh").args(["-c", &kill]).status();
    assert!(status.unwrap().success());
}

pub(crate) fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut stream = BufReader::new(stream).lines();
        stream.try_for_each(|line| sender.send(line.unwrap()))
    });
    lines
}
