//! The sizes of a packet and of the flow control windows, in bytes.

/// Every packet fits the smallest path that QUIC allows, so none is lost for its size.
pub(super) const PACKET_BYTES: u64 = 1200;
/// How much of the stream may be on its way to a client, to a server, and to a server that has not
/// admitted its sender yet. It is held in memory if it comes out of order.
pub(super) const CLIENT_WINDOW: u32 = 1024 * 1024;
pub(super) const SERVER_WINDOW: u32 = 64 * 1024;
pub(super) const STRANGER_WINDOW: u32 = 8 * 1024;
