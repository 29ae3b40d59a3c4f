mod conditions;
mod delay_line;
mod handle;
mod loss_model;

use std::net::SocketAddr;
use std::task::Waker;
use std::time::Duration;

use fastrand::Rng;
use tilewire_codec::{Frame, PacketId};

pub use self::conditions::Conditions;
use self::delay_line::DelayLine;
pub use self::handle::ConditionerHandle;
use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::inbox::Inbox;
use crate::limits::Limits;
use crate::privacy::Privacy;
use crate::protocol::{Datagrams, PING, PONG, Pinger, check_send};
use crate::queue::MessageQueue;
use crate::send::{SendError, SendOptions};
use crate::stats::Stats;

/// Makes any channel slow and lossy, in both directions, on the time that `poll` is given.
///
/// Wrap one end only. Pings cross the delay too, so the round trip shows it at both ends.
/// Unreliable messages are lost, repeated and reordered only if the channel has datagrams, as a
/// local one has [on request](crate::LocalChannel::with_datagrams).
///
/// ```
/// use std::time::Duration;
/// use tilewire_channel::{Channel, Conditioned, Conditions, local_pair};
///
/// let (mut server, client) = local_pair();
/// let mut client = Conditioned::new(client, Conditions::new().latency(Duration::from_millis(40)));
/// for now in (0..100).map(Duration::from_millis) {
///     server.poll(now);
///     client.poll(now);
/// }
/// assert_eq!(client.stats().round_trip, Some(Duration::from_millis(80)));
/// ```
#[derive(Debug)]
pub struct Conditioned<C: Channel> {
    inner: C,
    limits: Limits,
    handle: ConditionerHandle,
    /// Sent and not flushed.
    staged: MessageQueue,
    /// Flushed, and waiting for room on the wire.
    waiting: MessageQueue,
    datagrams: Datagrams,
    outbound: DelayLine,
    inbound: DelayLine,
    /// Reliable messages that were taken to get at the datagrams behind them, and wait for room.
    overtaken: MessageQueue,
    inbox: Inbox,
    /// `None` when pings are relayed.
    pinger: Option<Pinger>,
    /// The caller's time at the first poll. All other times here count from it.
    origin: Option<Duration>,
    now: Duration,
    closed: Option<Disconnect>,
}

impl<C: Channel> Conditioned<C> {
    /// Puts `conditions` between the caller and `channel`.
    pub fn new(mut channel: C, conditions: Conditions) -> Self {
        channel.relay_pings();
        let limits = channel.limits();
        let mut rng = Rng::with_seed(conditions.seed);
        Self {
            inner: channel,
            limits,
            handle: ConditionerHandle::new(conditions),
            staged: MessageQueue::default(),
            waiting: MessageQueue::default(),
            outbound: DelayLine::new(rng.fork()),
            inbound: DelayLine::new(rng.fork()),
            datagrams: Datagrams::default(),
            overtaken: MessageQueue::default(),
            inbox: Inbox::default(),
            pinger: Some(Pinger::new(limits.ping_interval)),
            origin: None,
            now: Duration::ZERO,
            closed: None,
        }
    }

    /// A handle that stalls or changes the link, also after the channel was moved or boxed.
    pub fn handle(&self) -> ConditionerHandle {
        self.handle.clone()
    }

    fn take_controls(&mut self) -> Conditions {
        let (conditions, stall) = self.handle.take_controls();
        if !stall.is_zero() {
            self.outbound.stall_until(self.now.saturating_add(stall));
            self.inbound.stall_until(self.now.saturating_add(stall));
        }
        conditions
    }

    fn advance_outbound(&mut self, conditions: &Conditions) {
        // As a TCP window does, this makes a sender's excess show in its queued bytes.
        let window = self.limits.get_max_queued_bytes() / 4;
        loop {
            self.deliver_outbound(self.now);
            if !self.outbound.has_room(self.now) || self.outbound.bytes() > window {
                break;
            }
            match (self.waiting.pop(), &self.closed) {
                (Some(message), _) => self.outbound.push(message, self.now, conditions),
                (None, Some(reason)) => {
                    self.outbound.push_end(reason.clone(), self.now, conditions)
                }
                (None, None) => break self.outbound.idle(),
            }
        }
        while let Some(message) = self.datagrams.pop() {
            self.outbound.push_datagram(message, self.now, conditions);
        }
        self.deliver_outbound(self.now);
        self.waiting.trim();
        self.inner.flush();
    }

    fn deliver_outbound(&mut self, now: Duration) {
        while let Some(arrived) = self.outbound.pop(now) {
            match arrived {
                // It passed the same checks here, so it fails only if the link has ended.
                Ok((message, options)) => drop(self.inner.send_with(message, options)),
                Err(reason) => self.inner.close(reason),
            }
        }
    }

    /// Puts what the inner channel has received on the wire, as far as there is room.
    fn take_inbound(&mut self, conditions: &Conditions) {
        let has_datagrams = self.inner.max_unreliable_bytes().is_some();
        while !self.inbound.has_ended() {
            let has_room = self.inbound.has_room(self.now);
            if has_room && let Some(message) = self.overtaken.pop() {
                self.inbound.push(message, self.now, conditions);
                continue;
            }
            if !self.wants_input() || !(has_room || has_datagrams) {
                break;
            }
            match self.inner.receive_with() {
                Ok(Some((message, options))) if options.is_unreliable() => {
                    self.inbound.push_datagram(message, self.now, conditions);
                }
                Ok(Some((message, _))) if has_room => {
                    self.inbound.push(message, self.now, conditions)
                }
                Ok(Some((message, _))) => self.overtaken.push(message),
                Err(reason) if has_room => self.inbound.push_end(reason, self.now, conditions),
                Err(_) | Ok(None) => break,
            }
        }
        self.overtaken.trim();
    }

    fn advance_inbound(&mut self, conditions: &Conditions) {
        self.take_inbound(conditions);
        if self.inbound.has_room(self.now) {
            self.inbound.idle();
        }
        while let Some(arrived) = self.inbound.pop(self.now) {
            match (arrived, &mut self.pinger) {
                _ if self.closed.is_some() => {}
                (Ok((message, _)), Some(pinger)) if message.id == PacketId::CONTROL => {
                    handle_ping_or_pong(message, pinger, &mut self.waiting);
                }
                (Ok((message, options)), _) => self.inbox.push(message, options),
                (Err(reason), _) => self.closed = Some(reason),
            }
        }
    }

    fn wants_input(&self) -> bool {
        self.overtaken.bytes() + self.inbound.bytes() + self.inbox.bytes()
            <= self.limits.max_received_bytes
    }

    fn ping(&mut self) {
        if self.closed.is_none()
            && let Some(token) = self.pinger.as_mut().and_then(|p| p.poll(self.now))
        {
            self.waiting.push_control(PING, &token);
        }
    }

    fn end(&mut self, reason: Disconnect) {
        if self.closed.is_some() {
            return;
        }
        if reason == Disconnect::TooSlow {
            self.staged = MessageQueue::default();
            self.waiting = MessageQueue::default();
            self.inner.close(Disconnect::TooSlow);
        }
        self.closed = Some(reason);
        self.flush();
    }
}

fn handle_ping_or_pong(message: Frame<'_>, pinger: &mut Pinger, answers: &mut MessageQueue) {
    match message.payload {
        [PING, token @ ..] => answers.push_control(PONG, token),
        [PONG, token @ ..] => pinger.handle_pong(token),
        _ => {}
    }
}

impl<C: Channel> Channel for Conditioned<C> {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        if self.closed.is_some() {
            return Err(SendError::Closed);
        }
        if options.is_datagram(message, self.inner.max_unreliable_bytes()) {
            self.datagrams.stage(message);
            return Ok(());
        }
        let relays_pings = self.pinger.is_none();
        let held_bytes = self.queued_bytes() + self.outbound.bytes();
        let checked = check_send(message, held_bytes, relays_pings, &self.limits);
        match checked {
            Ok(()) => self.staged.push(message),
            Err(SendError::QueueFull { .. }) => self.end(Disconnect::TooSlow),
            Err(_) => {}
        }
        checked
    }

    fn flush(&mut self) {
        self.waiting.append(&mut self.staged);
        self.datagrams.flush();
        let conditions = self.take_controls();
        self.advance_outbound(&conditions);
    }

    fn poll(&mut self, now: Duration) {
        let origin = *self.origin.get_or_insert(now);
        self.now = self.now.max(now.saturating_sub(origin));
        self.inner.poll(now);
        let conditions = self.take_controls();
        // Twice, since a ping that leaves with no delay may be answered at once.
        for _ in 0..2 {
            self.advance_inbound(&conditions);
            self.ping();
            self.advance_outbound(&conditions);
        }
        if self.waiting.bytes() > self.limits.get_max_queued_bytes() {
            self.end(Disconnect::TooSlow);
        }
    }

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        Ok(self.receive_with()?.map(|(message, _)| message))
    }

    fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        if !self.wants_input() && !self.inbox.is_empty() {
            // There is about to be room for what the inner channel has already announced.
            self.handle.wake();
        }
        self.inbox.trim();
        match (self.inbox.pop(), &self.closed) {
            (None, Some(reason)) => Err(reason.clone()),
            (message, _) => Ok(message),
        }
    }

    /// Counts what waits for bandwidth or for a stall to end, but not what is in flight.
    fn queued_bytes(&self) -> usize {
        self.staged.bytes() + self.waiting.bytes() + self.inner.queued_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        self.inbox = Inbox::default();
        self.end(reason);
    }

    fn is_finished(&self) -> bool {
        self.closed.is_some() && self.inner.is_finished()
    }

    fn stats(&self) -> Stats {
        let mut counters = self.inner.stats();
        counters.loss = counters.loss.max(self.outbound.loss());
        let pinger = self.pinger.as_ref();
        pinger.map_or(counters, |pinger| pinger.report(counters))
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn relay_pings(&mut self) {
        self.pinger = None;
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.inner.set_waker(waker);
        self.handle.set_waker(waker);
    }

    fn next_deadline(&self) -> Option<Duration> {
        let Some(origin) = self.origin else {
            return Some(Duration::ZERO);
        };
        let pinger = self.pinger.as_ref().filter(|_| self.closed.is_none());
        let own = [
            self.outbound.next_deadline(self.now),
            self.inbound.next_deadline(self.now),
            pinger.map(Pinger::next_ping),
        ];
        let own = own.into_iter().flatten().map(|d| d.saturating_add(origin));
        own.chain(self.inner.next_deadline()).min()
    }

    fn peer_addr(&self) -> Option<SocketAddr> {
        self.inner.peer_addr()
    }

    fn max_unreliable_bytes(&self) -> Option<usize> {
        self.inner.max_unreliable_bytes()
    }

    fn privacy(&self) -> Privacy {
        self.inner.privacy()
    }

    fn admit(&mut self) {
        self.inner.admit();
    }
}

/// Nobody will poll again, so all that is still on its way arrives at once.
impl<C: Channel> Drop for Conditioned<C> {
    fn drop(&mut self) {
        self.end(Disconnect::Quit);
        self.deliver_outbound(Duration::MAX);
        while let Some(message) = self.waiting.pop() {
            drop(self.inner.send(message));
        }
        if let Some(reason) = self.closed.take() {
            self.inner.close(reason);
        }
    }
}
