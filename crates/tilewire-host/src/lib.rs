#![doc = include_str!("../README.md")]

#[cfg(feature = "agones")]
mod agones;
mod console;
mod error;
mod flags;
mod logging;
mod options;
mod serve;
mod signal;

pub use console::print_listening;
pub use error::{HostError, exit_code};
pub use logging::init_logging;
pub use options::{Options, with_default_port};
pub use serve::main;
pub use signal::StopSignal;
