use std::io::Write;

use env_logger::{Builder, Env};
use tilewire::printable;

/// Logs to standard error through env_logger, with a filter such as `"info"` unless `RUST_LOG` gives
/// another.
///
/// Each record is one line without escape codes, whatever players have put in its text. A logger
/// that the program has set up already stays.
pub fn init_logging(default_filter: &str) {
    Builder::from_env(Env::new().default_filter_or(default_filter))
        .format(|out, record| {
            let (time, level) = (out.timestamp(), record.level());
            let style = out.default_level_style(level);
            let text = printable(&record.args().to_string());
            writeln!(out, "[{time} {style}{level:5}{style:#}] {text}")
        })
        .try_init()
        .ok();
}
