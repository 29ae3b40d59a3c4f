#![doc = include_str!("../README.md")]

#[cfg(feature = "agones")]
mod agones;
mod config;
mod console;
mod error;
mod flags;
mod logging;
mod options;
mod output;
mod serve;
mod signal;
mod system;

pub use console::{print_fingerprint, print_listening};
pub use error::{HostError, exit_code};
pub use logging::init_logging;
pub use options::{Options, expand_home, with_default_port};
pub use serve::main;
pub use signal::StopSignal;
