use std::net::SocketAddr;
use std::task::Waker;
use std::time::Duration;

use tilewire_codec::{EncodePacket, Frame};

use crate::disconnect::Disconnect;
use crate::limits::Limits;
use crate::privacy::Privacy;
use crate::send::{SendError, SendOptions, with_encoded};
use crate::stats::Stats;

/// One end of a link that carries messages, reliably and in order unless the sender says otherwise.
/// No method blocks.
///
/// Once a frame or a tick: [`poll`](Self::poll), [`receive`](Self::receive) until there is nothing
/// left, [`send`](Self::send), and [`flush`](Self::flush). Dropping a channel closes it with
/// [`Disconnect::Quit`].
pub trait Channel {
    /// Queues a message until the next flush, with [`SendOptions`].
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError>;

    /// Queues a message until the next flush. One that outgrows a frame is fragmented.
    fn send(&mut self, message: Frame<'_>) -> Result<(), SendError> {
        self.send_with(message, SendOptions::default())
    }

    /// Queues a message that may be lost, repeated or overtaken, and so never waits for another.
    ///
    /// One that is larger than [`max_unreliable_bytes`](Self::max_unreliable_bytes) goes reliably,
    /// and so do all on a link without datagrams.
    fn send_unreliable(&mut self, message: Frame<'_>) -> Result<(), SendError> {
        self.send_with(message, SendOptions::UNRELIABLE)
    }

    /// The largest payload that fits a datagram, or `None` while the link has no datagrams.
    fn max_unreliable_bytes(&self) -> Option<usize> {
        None
    }

    /// Encodes a packet and [sends](Self::send) it.
    fn send_packet(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        with_encoded(packet, |message| self.send(message))
    }

    /// Starts all that was sent on its way, in one write.
    fn flush(&mut self);

    /// Tells the channel the time, as a duration since any origin, for its pings and delays.
    fn poll(&mut self, now: Duration);

    /// Lends the next message, or gives `None` if none has arrived.
    ///
    /// After the last message it gives the reason why the link ended, and the same one from then on.
    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect>;

    /// Like [`receive`](Self::receive), and says whether the message came as a datagram.
    fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        Ok(self
            .receive()?
            .map(|message| (message, SendOptions::RELIABLE)))
    }

    /// How many bytes were sent and have not left yet. A sender with much to say paces itself by it.
    fn queued_bytes(&self) -> usize;

    /// Ends the link. The peer receives all that was sent, flushed or not, and then `reason`.
    ///
    /// This end receives no more messages, only the reason. If the link had ended already, the
    /// first reason stands.
    fn close(&mut self, reason: Disconnect);

    /// Whether the link has ended and nothing is left to deliver, so that the process may exit.
    fn is_finished(&self) -> bool;

    /// The round trip and the counters.
    fn stats(&self) -> Stats;

    /// The limits that this end keeps.
    fn limits(&self) -> Limits;

    /// Hands the pings to a wrapper that delays messages, so that they measure its delay too.
    ///
    /// From now on the channel neither pings nor answers. `receive` gives ping and pong frames as
    /// messages with id 0, and `send` takes them.
    fn relay_pings(&mut self);

    /// Asks for `waker` to be woken each time that there is something new to receive, and when the
    /// link is finished. It replaces any earlier waker, and may be woken for nothing.
    fn set_waker(&mut self, waker: &Waker);

    /// When [`poll`](Self::poll) next has work to do, on the caller's clock. It may have passed.
    fn next_deadline(&self) -> Option<Duration> {
        None
    }

    /// The peer's network address, if it has one. Its port is 0 if it is unknown, as behind a proxy.
    fn peer_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// Who can read the link. A wrapper passes on the answer of the channel inside it.
    fn privacy(&self) -> Privacy {
        Privacy::Open
    }

    /// Ends the probation that a listener may have put the connection on: the peer has logged in.
    fn admit(&mut self) {}
}

impl<C: Channel + ?Sized> Channel for Box<C> {
    crate::forward_channel!(self => **self);
}
