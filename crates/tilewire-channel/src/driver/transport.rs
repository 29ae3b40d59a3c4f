use std::fmt::Debug;
use std::io;
use std::net::SocketAddr;
use std::time::Instant;

use mio::Registry;

use super::mailbox::Notifier;
use super::turn::{Next, Turn};
use crate::privacy::Privacy;
use crate::protocol::Protocol;
use crate::stats::{LinkKind, Loss};

/// Carries the bytes of one [`Protocol`].
///
/// A turn is a [`read`](Self::read) and then a [`write`](Self::write). An error from either ends
/// the link as lost. The transport is dropped when the protocol is finished.
pub trait Transport: Send + Debug {
    /// Called once, before the first turn. The socket's token is the notifier's.
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()>;

    /// What the link is, or `None` until the handshake is done. A listener hands it out only then.
    fn link(&self) -> Option<Link>;

    /// Whether anything at all has come from the peer. A silent one is the first to make room.
    fn has_heard_peer(&self) -> bool;

    /// Goes on with the handshake, and feeds the protocol up to its [room](Protocol::input_room).
    fn read(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next>;

    /// Sends what the protocol has to send.
    fn write(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next>;

    /// The same between turns, on any thread. What it cannot do is left to the turn that it asks for.
    fn write_now(&mut self, protocol: &mut Protocol, now: Instant) -> Next;

    /// The socket has reported its end or an error, which the next read must not miss.
    fn expect_end(&mut self) {}

    /// Feeds the protocol what arrived before the link broke, since the peer's reason may be in it.
    fn salvage(&mut self, _protocol: &mut Protocol, _buffer: &mut [u8]) {}
}

/// What a channel reports about its transport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// For [`Stats::link`](crate::Stats::link).
    pub kind: LinkKind,
    /// For [`Channel::privacy`](crate::Channel::privacy).
    pub privacy: Privacy,
    /// For [`Stats::loss`](crate::Stats::loss).
    pub loss: Loss,
    /// For [`Channel::peer_addr`](crate::Channel::peer_addr).
    pub peer_addr: Option<SocketAddr>,
}

impl Link {
    /// A link with no loss.
    pub fn new(kind: LinkKind, privacy: Privacy, peer_addr: Option<SocketAddr>) -> Self {
        Self {
            kind,
            privacy,
            loss: Loss::default(),
            peer_addr,
        }
    }
}
