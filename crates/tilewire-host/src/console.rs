//! Lines from standard input, and answers on standard output.

use std::io::{self, BufRead, IsTerminal, Read};
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tilewire::channel::Fingerprint;

use crate::output::{STDERR, STDOUT};
use crate::system;

/// The rest of a longer line is skipped. What is kept is far too long to run as a command.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// How soon a job that has come to the foreground reads its terminal again.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// Standard input, read by its own thread.
pub(crate) struct Console(Receiver<String>);

impl Console {
    pub(crate) fn open() -> Self {
        let (sender, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            system::stay_running_in_background();
            let mut input = io::stdin().lock();
            loop {
                match read_line(&mut input).map(|line| line.map(|line| sender.send(line))) {
                    Ok(Some(Ok(()))) => {}
                    Err(_) if input.is_terminal() => thread::sleep(RETRY_INTERVAL),
                    _ => return,
                }
            }
        });
        Self(lines)
    }

    /// The next line, if one comes within `timeout`. After the end of the input none does.
    pub(crate) fn next_line(&self, timeout: Duration) -> Option<String> {
        let line = self.0.recv_timeout(timeout);
        if line == Err(RecvTimeoutError::Disconnected) {
            thread::sleep(timeout);
        }
        line.ok()
    }
}

/// Prints `listening on ADDR`, the line that scripts wait for.
pub fn print_listening(address: SocketAddr) {
    STDOUT.print(&format!("listening on {address}"));
}

/// Prints `fingerprint HEX` on standard error, whatever the log's level. On standard output, a script
/// would take it for the answer to its first command.
pub fn print_fingerprint(fingerprint: Fingerprint) {
    STDERR.print(&format!("fingerprint {fingerprint}"));
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    // Notepad and PowerShell may put a byte order mark before a script.
    let text = String::from_utf8_lossy(&line);
    Ok((!line.is_empty()).then(|| text.trim_start_matches('\u{feff}').to_owned()))
}

#[test]
fn no_line_spoils_the_next() {
    let long = "x".repeat(3 * MAX_LINE_BYTES as usize);
    let input = [b"\xef\xbb\xbflist\r\n\xff\n", long.as_bytes(), b"\nstop"].concat();
    let mut input = &input[..];
    let lines: Vec<_> = std::iter::from_fn(|| read_line(&mut input).unwrap()).collect();
    let cut = &long[..MAX_LINE_BYTES as usize];
    assert_eq!(lines, ["list\r\n", "\u{fffd}\n", cut, "stop"]);
}
