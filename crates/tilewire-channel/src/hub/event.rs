use std::fmt;

use tilewire_codec::Frame;

use crate::disconnect::Disconnect;

/// Names a connection of a hub. Ids count up from 1, and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(super) u64);

impl ConnectionId {
    /// The id's number.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names a listener of a hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ListenerId(pub(super) u64);

/// What happened to a connection: `Connected`, any number of `Message`s, and one `Disconnected`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A channel joined the hub.
    Connected(ConnectionId),
    /// A message arrived.
    Message(ConnectionId, Frame<'a>),
    /// The link ended, at either end. The id is stale.
    Disconnected(ConnectionId, Disconnect),
}

/// The id is stale: its connection has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("connection {0} has ended")]
pub struct UnknownConnection(pub ConnectionId);
