//! QUIC on quinn-proto.
//!
//! A `Session` joins one QUIC connection to the wire protocol, with no socket and no clock: frames
//! travel on one stream, and each unreliable message in a datagram. A `QuicTransport` is a session
//! and a `Path`, which is a client's own socket or a share of the server's.

pub(crate) mod acceptor;
pub(crate) mod client;
pub(crate) mod config;
mod congestion;
pub(crate) mod datagrams;
#[cfg(target_os = "linux")]
mod linux;
mod pacer;
mod port;
mod session;
mod sizes;
mod socket;
#[cfg(test)]
mod tests;
mod transport;
