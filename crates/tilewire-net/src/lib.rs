//! An encrypted link for games, with datagrams and no set-up: QUIC, or TLS where UDP does not get
//! through.
//!
//! A server attaches a [`SecureListener`] to its hub, under a [`ServerKey`]. A client is a
//! [`SecureChannel`]. Both are used as any other listener and channel of `tilewire-channel`.
//!
//! ```no_run
//! use tilewire_channel::Hub;
//! use tilewire_net::{SecureChannel, SecureListener, ServerKey};
//!
//! let mut hub = Hub::new();
//! hub.attach(SecureListener::bind("[::]:7777", &ServerKey::load_default())?);
//!
//! let client = SecureChannel::connect("localhost:7777");
//! # Ok::<(), std::io::Error>(())
//! ```

mod attempt;
mod channel;
mod crypto;
mod data_folder;
mod dial;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod key;
mod known_servers;
#[cfg(feature = "lan")]
pub mod lan;
mod listener;
mod options;
mod quic;
mod sniffer;
mod throttle;
mod tls;
mod trust;
#[cfg(feature = "browsers")]
mod web;

pub use channel::SecureChannel;
pub use data_folder::data_folder;
pub use key::ServerKey;
pub use listener::SecureListener;
pub use options::ConnectOptions;
#[cfg(feature = "browsers")]
pub use web::options::WebOptions;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
