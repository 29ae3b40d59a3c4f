//! Standard output and standard error, each written by a thread of its own.
//!
//! A write to a pipe that nobody reads, or to a terminal stopped by Ctrl-S, never returns. So
//! callers only queue their text, and what does not fit in the queue is dropped and counted.

use std::io::Write;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use tilewire::printable;

const MAX_QUEUED_BYTES: usize = 1 << 20;
/// How long a program that is ending waits for a stream's reader.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) static STDOUT: Output = Output::new(|bytes| write_to(std::io::stdout(), bytes));
/// Colours are removed unless it is a terminal that wants them.
pub(crate) static STDERR: Output = Output::new(|bytes| write_to(anstream::stderr(), bytes));

pub(crate) struct Output {
    write: fn(&[u8]),
    started: Once,
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    bytes: Vec<u8>,
    /// The lines that came after `bytes`, and did not fit.
    dropped_lines: usize,
    is_writing: bool,
    /// Whether a flush has waited in vain for the write that is under way.
    is_stalled: bool,
}

impl Output {
    const fn new(write: fn(&[u8])) -> Self {
        Self {
            write,
            started: Once::new(),
            queue: Mutex::new(Queue {
                bytes: Vec::new(),
                dropped_lines: 0,
                is_writing: false,
                is_stalled: false,
            }),
            changed: Condvar::new(),
        }
    }

    /// Queues text as whole lines, without escape codes.
    pub(crate) fn print(&'static self, text: &str) {
        self.push(printable_lines(text).as_bytes());
    }

    pub(crate) fn push(&'static self, lines: &[u8]) {
        self.started
            .call_once(|| drop(thread::spawn(|| self.run())));
        let mut queue = self.lock();
        if queue.bytes.len() < MAX_QUEUED_BYTES {
            queue.bytes.extend_from_slice(lines);
        } else {
            queue.dropped_lines += lines.iter().filter(|&&byte| byte == b'\n').count();
        }
        self.changed.notify_all();
    }

    fn flush(&self) {
        let is_busy =
            |queue: &mut Queue| !queue.is_stalled && (queue.is_writing || !queue.bytes.is_empty());
        let waited = (self.changed).wait_timeout_while(self.lock(), FLUSH_TIMEOUT, is_busy);
        let (mut queue, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        queue.is_stalled |= wait.timed_out();
    }

    fn run(&self) {
        crate::system::stay_running_in_background();
        loop {
            let waited = (self.changed).wait_while(self.lock(), |queue| queue.bytes.is_empty());
            let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
            let mut bytes = mem::take(&mut queue.bytes);
            if let count @ 1.. = mem::take(&mut queue.dropped_lines) {
                let note = format!("[{count} lines were dropped, because nobody read them]\n");
                bytes.extend(note.bytes());
            }
            queue.is_writing = true;
            drop(queue);

            (self.write)(&bytes);
            let mut queue = self.lock();
            (queue.is_writing, queue.is_stalled) = (false, false);
            self.changed.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Prints what a command was run for. Unlike a server, it waits for its reader.
pub(crate) fn print_result(text: &str) -> std::io::Result<()> {
    std::io::stdout().write_all(printable_lines(text).as_bytes())
}

fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

/// Waits briefly for all that is queued to be written.
pub(crate) fn flush() {
    STDERR.flush();
    STDOUT.flush();
}

/// Flushes when it is dropped, so also in a panic.
pub(crate) struct FlushOnDrop;

impl Drop for FlushOnDrop {
    fn drop(&mut self) {
        flush();
    }
}

/// A server outlives whoever reads it, so failing is no error.
fn write_to(mut stream: impl Write, bytes: &[u8]) {
    stream.write_all(bytes).and_then(|()| stream.flush()).ok();
}

#[test]
fn every_line_is_either_written_or_counted() {
    static WRITTEN: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    static OUTPUT: Output = Output::new(|bytes| WRITTEN.lock().unwrap().extend(bytes));
    let (unread, line) = (WRITTEN.lock().unwrap(), "x".repeat(1023));
    (0..5000).for_each(|_| OUTPUT.print(&line));
    OUTPUT.flush();
    assert!(OUTPUT.lock().bytes.len() <= MAX_QUEUED_BYTES);

    drop(unread);
    let is_busy = |queue: &mut Queue| queue.is_writing || !queue.bytes.is_empty();
    drop(OUTPUT.changed.wait_while(OUTPUT.lock(), is_busy));
    let written = String::from_utf8(WRITTEN.lock().unwrap().clone()).unwrap();
    let lines = written.lines().map(|text| match text.strip_prefix('[') {
        Some(note) => note.split(' ').next().unwrap().parse().unwrap(),
        None => usize::from(text == line),
    });
    assert_eq!(lines.sum::<usize>(), 5000);
    assert!(written.len() < 3 * MAX_QUEUED_BYTES);
}
