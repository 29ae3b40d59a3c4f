//! The link without the engine: a server that sends every message back, and a page to talk to it.
//!
//! ```sh
//! cargo run -p tilewire-page -- --package tilewire-web --example web-echo --out echo
//! cargo run -p tilewire-web --example web-echo -- echo
//! ```
//!
//! Open the link that it prints, and in the browser's console type `link = connect(location.href)`.
//! The tests in `tests/browser` do the same.

#[cfg(target_os = "unknown")]
mod page;
#[cfg(not(target_os = "unknown"))]
mod server;

#[cfg(target_os = "unknown")]
use page::main;
#[cfg(not(target_os = "unknown"))]
use server::main;
