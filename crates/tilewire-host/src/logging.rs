use std::io::{self, Write};

use env_logger::{Builder, Env, Target, WriteStyle};
use tilewire::printable;

use crate::output::STDERR;

/// Logs to standard error through env_logger, with a filter such as `"info"` unless `RUST_LOG` gives
/// another.
///
/// Each record is one line without escape codes, whatever players have put in its text. Logging
/// never waits for the reader: another thread writes, so end the program through
/// [`exit_code`](crate::exit_code), which waits for the last lines. A logger that the program has set
/// up already stays.
pub fn init_logging(default_filter: &str) {
    Builder::new()
        .target(Target::Pipe(Box::new(Queued)))
        .write_style(WriteStyle::Always)
        .parse_env(Env::new().default_filter_or(default_filter))
        .format(|out, record| {
            let (time, level) = (out.timestamp(), record.level());
            let style = out.default_level_style(level);
            let text = printable(&record.args().to_string());
            writeln!(out, "[{time} {style}{level:5}{style:#}] {text}")
        })
        .try_init()
        .ok();
}

struct Queued;

impl Write for Queued {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        STDERR.push(record);
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
