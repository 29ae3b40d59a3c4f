use std::io::Write;

use env_logger::{Builder, Env};
use log::LevelFilter;
use tilewire::printable;

/// Logs to standard error through env_logger, at `default_level` unless `RUST_LOG` is set.
///
/// Each record is one line without escape codes, whatever players have put in its text. A logger
/// that the program has set up already stays.
pub fn init_logging(default_level: LevelFilter) {
    Builder::from_env(Env::new().default_filter_or(default_level.as_str()))
        .format(|out, record| {
            let (time, level) = (out.timestamp(), record.level());
            let style = out.default_level_style(level);
            let text = printable(&record.args().to_string());
            writeln!(out, "[{time} {style}{level:5}{style:#}] {text}")
        })
        .try_init()
        .ok();
}
