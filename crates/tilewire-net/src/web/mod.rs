//! Browsers: WebTransport on the QUIC port, and WebSocket and a page's files on the TCP port.
//!
//! Both links begin with an HTTP request, which a `Site` lets in or refuses. After that they carry
//! what QUIC and TLS carry, under the same limits.

mod authority;
mod download;
pub(crate) mod files;
mod host;
pub(crate) mod http;
pub(crate) mod http3;
mod links;
pub(crate) mod options;
mod short_lived;
pub(crate) mod site;
pub(crate) mod tls_config;
pub(crate) mod websocket;
