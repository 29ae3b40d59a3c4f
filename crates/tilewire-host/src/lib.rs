#![doc = include_str!("../README.md")]

#[cfg(feature = "agones")]
mod agones;
#[cfg_attr(
    not(feature = "clap"),
    expect(unreachable_pub, reason = "it shows clap")
)]
mod bots;
mod config;
mod console;
mod error;
mod flags;
mod logging;
mod metrics;
mod options;
mod output;
mod program;
#[cfg_attr(
    not(feature = "clap"),
    expect(unreachable_pub, reason = "it shows clap")
)]
mod replay;
mod serve;
mod signal;
#[cfg_attr(
    not(feature = "clap"),
    expect(unreachable_pub, reason = "it shows clap")
)]
mod simulated_link;
mod system;
#[cfg(feature = "browsers")]
mod web;

#[cfg(feature = "clap")]
pub use bots::Bots;
pub use console::{print_fingerprint, print_listening};
pub use error::{HostError, exit_code};
pub use logging::init_logging;
pub use options::{Options, expand_home, with_default_port};
pub use program::{main, main_with_bots};
#[cfg(feature = "clap")]
pub use replay::ReplayCommand;
pub use signal::StopSignal;
#[cfg(feature = "clap")]
pub use simulated_link::SimulatedLink;
#[cfg(feature = "browsers")]
pub use web::Web;
