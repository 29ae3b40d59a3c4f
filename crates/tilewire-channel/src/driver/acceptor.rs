use std::io;
use std::net::IpAddr;
use std::time::Instant;

use mio::Registry;

use super::mailbox::Notifier;
use super::transport::Transport;
use super::turn::{Next, Turn};
use crate::options::MAX_STRANGERS;

/// A socket on which newcomers arrive. A listener may have several, under one set of caps.
pub trait Acceptor: Send {
    /// Called once, before the first turn. The socket's token is the notifier's.
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()>;

    /// Reads a socket that the connections share, and [schedules](Turn::schedule) those it has
    /// something for.
    fn receive(&mut self, _turn: &mut Turn<'_>) -> Next {
        Next::Wait
    }

    /// When a newcomer can be accepted: [`Next::Again`] if one can be now. It may be left waiting.
    fn poll_newcomer(&mut self, now: Instant) -> Next;

    /// Takes that newcomer, with an address that it has proved to have. `None` if it came to nothing.
    fn accept(&mut self, now: Instant) -> Option<(Box<dyn Transport>, IpAddr)>;

    /// Whether many clients come through this address, each with its own in its
    /// [link](Transport::link). Their handshakes are then not counted as one client's.
    fn is_proxy(&self, _address: IpAddr) -> bool {
        false
    }

    /// Set while the thread writes for many connections in a row. A socket that they share may hold
    /// their packets back until it is cleared.
    fn set_corked(&mut self, _is_corked: bool) {}

    /// How many of its connections may be in their handshake or on probation at once.
    fn max_strangers(&self) -> usize {
        MAX_STRANGERS
    }

    /// Whether the newcomer has to wait for a descriptor to be freed, as by a stranger's eviction.
    fn is_short_of_descriptors(&mut self) -> bool {
        false
    }

    /// Called once, when the listener is dropped. Nothing is accepted after that.
    fn unbind(&mut self) {}

    /// Whether connections still use the socket. An unbound acceptor is dropped when none does.
    fn is_in_use(&mut self) -> bool {
        false
    }
}
