//! Browsers, played by other libraries on loopback. `.ci/browser` runs the real ones.

mod files;
#[expect(dead_code, reason = "the other scenarios use the rest")]
#[path = "../link/harness.rs"]
mod harness;
mod links;
mod page;
mod proxy;
mod server;
mod websocket;
mod webtransport;
