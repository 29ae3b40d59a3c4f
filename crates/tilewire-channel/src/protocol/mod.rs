mod control;
mod datagrams;
mod outbox;
mod ping;
mod reassembly;
mod violation;
mod watchdog;

use std::mem;
use std::time::Duration;

use tilewire_codec::{Frame, FrameDecoder, PacketId};

use self::control::Control;
pub(crate) use self::control::{PING, PONG, wire_bytes};
pub(crate) use self::datagrams::Datagrams;
use self::outbox::Outbox;
pub(crate) use self::outbox::check_send;
pub(crate) use self::ping::Pinger;
use self::reassembly::Reassembly;
use self::violation::Violation;
use self::watchdog::{RateLimiter, Watchdog};
use crate::disconnect::Disconnect;
use crate::ending::Ending;
use crate::inbox::Inbox;
use crate::limits::Limits;
use crate::send::{SendError, SendOptions};
use crate::stats::Stats;

/// One end of the wire protocol, with no socket and no clock: frames, fragments, pings, closing,
/// deadlines and limits. A [`Channel`](crate::Channel) over a byte stream is this and some I/O.
///
/// [Set the time](Self::set_time) and, while it [wants input](Self::wants_input),
/// [`feed`](Self::feed) it what was read. Then, and at its [deadline](Self::next_deadline),
/// [`poll`](Self::poll) it. Write what is [`outgoing`](Self::outgoing), and drop the stream when it
/// [is finished](Self::is_finished).
///
/// ```
/// use tilewire_channel::{Frame, Limits, PacketId, Protocol};
///
/// let mut protocol = Protocol::new(Limits::server());
/// protocol.feed(&[0, 4, 0, 9, b'h']);
/// assert_eq!(protocol.receive(), Ok(None));
/// protocol.feed(b"i");
/// assert_eq!(protocol.receive(), Ok(Some(Frame::new(PacketId::new(9), b"hi"))));
/// ```
#[derive(Debug)]
pub struct Protocol {
    limits: Limits,
    outbox: Outbox,
    decoder: FrameDecoder,
    reassembly: Reassembly,
    inbox: Inbox,
    datagrams: Datagrams,
    max_unreliable_bytes: Option<usize>,
    /// How much may wait in the inbox before reading pauses.
    inbox_bytes: usize,
    /// How many bytes are taken in all, while the link is on probation.
    allowance: Option<usize>,
    /// At least as much as the pongs in the outbox take.
    pong_bytes: usize,
    /// `None` when pings are relayed.
    pinger: Option<Pinger>,
    watchdog: Watchdog,
    rate: Option<RateLimiter>,
    now: Option<Duration>,
    counters: Stats,
    closed: Option<Closed>,
}

#[derive(Debug)]
struct Closed {
    reason: Disconnect,
    /// When to give up on delivering the reason; `None` until a poll gives the time.
    deadline: Option<Duration>,
    /// Whether nothing more will be read.
    is_drained: bool,
}

impl Protocol {
    /// An open link at the start of its stream. Its deadlines run from the first poll.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            outbox: Outbox::default(),
            decoder: FrameDecoder::new(),
            reassembly: Reassembly::default(),
            inbox: Inbox::default(),
            datagrams: Datagrams::default(),
            max_unreliable_bytes: None,
            inbox_bytes: limits.max_received_bytes,
            allowance: None,
            pong_bytes: 0,
            pinger: Some(Pinger::new(limits.ping_interval)),
            watchdog: Watchdog::default(),
            rate: limits.packet_rate.map(RateLimiter::new),
            now: None,
            counters: Stats::default(),
            closed: None,
        }
    }

    /// As [`Channel::send`](crate::Channel::send).
    pub fn send(&mut self, message: Frame<'_>) -> Result<(), SendError> {
        if self.is_closed() {
            return Err(SendError::Closed);
        }
        let relays_pings = self.pinger.is_none();
        check_send(message, self.outbox.len(), relays_pings, &self.limits).inspect_err(
            |error| {
                if let SendError::QueueFull { .. } = error {
                    self.end(Disconnect::TooSlow);
                }
            },
        )?;
        self.outbox.stage(message);
        self.counters.messages_sent += u64::from(message.id != PacketId::CONTROL);
        Ok(())
    }

    /// As [`Channel::send_with`](crate::Channel::send_with).
    pub fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        if self.is_closed() || !options.is_datagram(message, self.max_unreliable_bytes) {
            return self.send(message);
        }
        self.datagrams.stage(message);
        self.counters.messages_sent += 1;
        Ok(())
    }

    /// Says how large a payload the transport can carry as a datagram. Default: it has none.
    pub fn set_max_unreliable_bytes(&mut self, bytes: Option<usize>) {
        self.max_unreliable_bytes = bytes.map(|bytes| bytes.min(self.limits.max_message_bytes));
    }

    /// As [`Channel::max_unreliable_bytes`](crate::Channel::max_unreliable_bytes).
    pub fn max_unreliable_bytes(&self) -> Option<usize> {
        self.max_unreliable_bytes
    }

    /// Makes all that was sent [`outgoing`](Self::outgoing), or ready for
    /// [`take_datagram`](Self::take_datagram).
    pub fn flush(&mut self) {
        self.outbox.flush();
        self.datagrams.flush();
    }

    /// Whether there are bytes to write or datagrams to take.
    pub fn has_output(&self) -> bool {
        !self.outgoing().is_empty() || self.datagrams.has_ready()
    }

    /// The next message to send as a datagram.
    pub fn take_datagram(&mut self) -> Option<Frame<'_>> {
        let message = self.datagrams.pop()?;
        self.counters.bytes_sent += wire_bytes(message) as u64;
        Some(message)
    }

    /// Takes a message that came as a datagram. It is dropped if there is no room, or its id is 0.
    pub fn feed_datagram(&mut self, message: Frame<'_>) {
        if self.is_closed() || !self.wants_input() {
            return;
        }
        self.counters.bytes_received += wire_bytes(message) as u64;
        self.watchdog.saw_life();
        let admitted = self.rate.as_mut().map_or(Ok(()), RateLimiter::admit_frame);
        match admitted.and_then(|()| self.check_size(message.payload.len())) {
            Ok(()) if message.id == PacketId::CONTROL => {}
            Ok(()) => self.deliver(message, SendOptions::UNRELIABLE),
            Err(violation) => self.end(violation.into()),
        }
    }

    /// The bytes to write to the stream next.
    pub fn outgoing(&self) -> &[u8] {
        self.outbox.ready()
    }

    /// Reports that the first `count` outgoing bytes were written.
    ///
    /// # Panics
    /// If there are fewer.
    pub fn consume_outgoing(&mut self, count: usize) {
        self.outbox.consume(count);
        self.pong_bytes = self.pong_bytes.min(self.outgoing().len());
        self.counters.bytes_sent += count as u64;
        // A peer that is working through a backlog cannot answer the pings behind it.
        if count > 0 && !self.outgoing().is_empty() {
            self.watchdog.saw_life();
        }
    }

    /// Whether there is room for more input. While the inbox is full, the peer's deadlines stand still.
    pub fn wants_input(&self) -> bool {
        self.input_room() > 0
    }

    /// The most to feed next: nothing while it wants no input, and little while on probation.
    pub fn input_room(&self) -> usize {
        match self.is_closed() {
            true => usize::MAX,
            false if self.is_inbox_full() => 0,
            false => self.input_allowance(),
        }
    }

    /// How much more it takes before its probation ends, or `usize::MAX` if it is on none.
    pub fn input_allowance(&self) -> usize {
        let received = usize::try_from(self.counters.bytes_received).unwrap_or(usize::MAX);
        self.allowance
            .map_or(usize::MAX, |bytes| bytes.saturating_sub(received))
    }

    /// Puts the link on probation, on which it wants only so many bytes in all, or takes it off.
    pub fn allow_input(&mut self, bytes: Option<usize>) {
        self.allowance = bytes;
    }

    /// Keeps what waits to be received, and the buffers that are kept for it, to about `bytes`.
    pub fn set_memory_share(&mut self, bytes: usize) {
        self.inbox_bytes = self.limits.max_received_bytes.min(bytes);
        self.inbox.trim_to(bytes);
    }

    /// The memory that the peer has made this end hold: its messages, whole or begun, and pongs.
    pub fn bytes_held_for_peer(&self) -> usize {
        self.inbox.bytes() + self.begun_bytes() + self.pong_bytes.min(self.outgoing().len())
    }

    /// Takes the next bytes of the stream, cut anywhere. Bad ones close the link with a reason.
    pub fn feed(&mut self, bytes: &[u8]) {
        if self.is_closed() || bytes.is_empty() {
            return;
        }
        self.counters.bytes_received += bytes.len() as u64;
        self.watchdog.saw_life();
        let mut decoder = mem::take(&mut self.decoder);
        match self.handle_frames(&mut decoder, bytes) {
            // One that is between frames gives its memory back.
            Ok(()) if decoder.buffered_bytes() == 0 && self.is_sharing_memory() => {}
            Ok(()) => self.decoder = decoder,
            Err(violation) => self.end(violation.into()),
        }
    }

    /// Reports that the peer has ended its stream.
    pub fn feed_end(&mut self) {
        let lost = || Disconnect::from(Ending::LinkLost);
        self.end(self.truncation().map_or_else(lost, Disconnect::from));
        if let Some(closed) = &mut self.closed {
            closed.is_drained = true;
        }
    }

    /// Reports that the stream is broken, which finishes the link. `reason` is received after the
    /// messages that did arrive, unless there is an earlier reason or a message was cut short.
    pub fn abort(&mut self, reason: Disconnect) {
        self.end(self.truncation().map_or(reason, Disconnect::from));
        self.feed_end();
        self.outbox = Outbox::default();
    }

    /// Moves the clock and acts on no deadline, so that the packet rate judges what is fed next by
    /// the time that has really passed.
    pub fn set_time(&mut self, now: Duration) {
        let before = *self.now.get_or_insert(now);
        self.now = Some(now.max(before));
        if let Some(rate) = &mut self.rate {
            rate.refill(now.saturating_sub(before));
        }
    }

    /// Gives a time to what was fed since the last poll, pings, and checks the deadlines.
    pub fn poll(&mut self, now: Duration) {
        let now = now.max(self.now.unwrap_or_default());
        self.set_time(now);
        self.inbox.trim();
        if !self.is_closed() {
            self.poll_open(now);
        }
        if let Some(closed) = &mut self.closed {
            let deadline = now.saturating_add(self.limits.close_timeout);
            if now >= *closed.deadline.get_or_insert(deadline) {
                self.abort(Disconnect::TimedOut);
            }
        }
    }

    /// When to poll next if nothing is fed. It may have passed.
    pub fn next_deadline(&self) -> Option<Duration> {
        let deadline = match &self.closed {
            _ if self.is_finished() => Duration::MAX,
            Some(closed) => closed.deadline.unwrap_or_default(),
            None if self.now.is_none() => Duration::ZERO,
            None => {
                let ping = self.pinger.as_ref().map(Pinger::next_ping);
                self.watchdog.deadline().min(ping.unwrap_or(Duration::MAX))
            }
        };
        (deadline != Duration::MAX).then_some(deadline)
    }

    /// As [`Channel::receive`](crate::Channel::receive).
    pub fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        Ok(self.receive_with()?.map(|(message, _)| message))
    }

    /// As [`Channel::receive_with`](crate::Channel::receive_with).
    pub fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        self.inbox.trim();
        match (self.inbox.pop(), &self.closed) {
            (None, Some(closed)) => Err(closed.reason.clone()),
            (message, _) => Ok(message),
        }
    }

    /// Whether [`receive`](Self::receive) has a message or a reason to give.
    pub fn is_readable(&self) -> bool {
        !self.inbox.is_empty() || self.is_closed()
    }

    /// As [`Channel::close`](crate::Channel::close). Write the outgoing bytes, end the stream, and
    /// go on reading until the link is finished.
    pub fn close(&mut self, reason: Disconnect) {
        self.inbox = Inbox::default();
        self.end(reason);
    }

    /// Whether the link has ended, at either end. It may still have bytes to write.
    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    /// Whether the stream is of no more use. Messages may still wait to be received.
    pub fn is_finished(&self) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.is_drained) && self.outbox.len() == 0
    }

    /// As [`Channel::queued_bytes`](crate::Channel::queued_bytes).
    pub fn queued_bytes(&self) -> usize {
        self.outbox.len()
    }

    /// The memory held by messages that wait to be received.
    pub fn received_bytes(&self) -> usize {
        self.inbox.bytes()
    }

    /// As [`Channel::stats`](crate::Channel::stats).
    pub fn stats(&self) -> Stats {
        let pinger = self.pinger.as_ref();
        pinger.map_or(self.counters, |pinger| pinger.report(self.counters))
    }

    /// The limits that it was made with.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// As [`Channel::relay_pings`](crate::Channel::relay_pings).
    pub fn relay_pings(&mut self) {
        self.pinger = None;
    }

    fn poll_open(&mut self, now: Duration) {
        if !self.is_inbox_full() {
            self.watchdog.poll(now, self.begun_bytes(), &self.limits);
        } else {
            self.watchdog = Watchdog::default();
        }
        if now >= self.watchdog.deadline() {
            self.end(Disconnect::TimedOut);
        } else if let Some(token) = self.pinger.as_mut().and_then(|pinger| pinger.poll(now)) {
            self.send_control(PING, &token);
        }
    }

    fn handle_frames(
        &mut self,
        decoder: &mut FrameDecoder,
        mut bytes: &[u8],
    ) -> Result<(), Violation> {
        // Most reads hold whole frames, which need no copy.
        while decoder.buffered_bytes() == 0
            && !self.is_closed()
            && let Some(frame) = Frame::take(&mut bytes)?
        {
            self.handle_frame(frame)?;
        }
        decoder.push(bytes);
        while !self.is_closed()
            && let Some(frame) = decoder.next_frame()?
        {
            self.handle_frame(frame)?;
        }
        Ok(())
    }

    fn handle_frame(&mut self, frame: Frame<'_>) -> Result<(), Violation> {
        if let Some(rate) = &mut self.rate {
            rate.admit_frame()?;
        }
        if frame.id == PacketId::CONTROL {
            self.handle_control(frame)?;
        } else if self.reassembly.len() > 0 {
            return Err(Violation::Interleaved(frame.id));
        } else {
            self.check_size(frame.payload.len())?;
            self.deliver(frame, SendOptions::RELIABLE);
        }
        if self.reassembly.len() == 0 {
            self.watchdog.finished_message();
        }
        Ok(())
    }

    fn handle_control(&mut self, frame: Frame<'_>) -> Result<(), Violation> {
        match (Control::parse(frame.payload)?, &mut self.pinger) {
            (Control::Close(reason), _) => {
                self.reassembly = Reassembly::default();
                self.abort(reason);
            }
            (Control::Ping(_) | Control::Pong(_), None) => {
                self.inbox.push(frame, SendOptions::RELIABLE)
            }
            (Control::Ping(token), Some(_)) => {
                self.pong_bytes += wire_bytes(frame);
                self.send_control(PONG, token);
            }
            (Control::Pong(token), Some(pinger)) => pinger.handle_pong(token),
            (Control::Fragment(fragment), _) => {
                self.check_size(fragment.total_bytes)?;
                if let Some(payload) = self.reassembly.push(&fragment)? {
                    self.deliver(Frame::new(fragment.id, &payload), SendOptions::RELIABLE);
                }
            }
            (Control::Unknown, _) => {}
        }
        Ok(())
    }

    /// Pongs count against the cap, or a peer that pings and never reads would grow the queue.
    fn send_control(&mut self, kind: u8, token: &[u8]) {
        if self.outbox.len() > self.limits.max_queued_bytes {
            return self.end(Disconnect::TooSlow);
        }
        control::write_control(kind, &[token], self.outbox.urgent());
    }

    fn check_size(&self, bytes: usize) -> Result<(), Violation> {
        let max = self.limits.max_incoming_message_bytes;
        if bytes > max {
            return Err(Violation::TooLarge { bytes, max });
        }
        Ok(())
    }

    fn deliver(&mut self, message: Frame<'_>, options: SendOptions) {
        self.inbox.push(message, options);
        self.counters.messages_received += 1;
    }

    fn is_sharing_memory(&self) -> bool {
        self.inbox_bytes
            < self
                .limits
                .max_received_bytes
                .min(4 * Frame::MAX_PAYLOAD_BYTES)
    }

    fn is_inbox_full(&self) -> bool {
        self.inbox.bytes() > self.inbox_bytes
    }

    fn begun_bytes(&self) -> usize {
        self.decoder.buffered_bytes() + self.reassembly.len()
    }

    fn truncation(&self) -> Option<Violation> {
        match (self.decoder.finish(), self.reassembly.len()) {
            (Err(error), _) => Some(error.into()),
            (Ok(()), 0) => None,
            (Ok(()), bytes) => Some(Violation::Truncated(bytes)),
        }
    }

    /// Queues the close frame, unless the link has ended already.
    fn end(&mut self, reason: Disconnect) {
        if self.is_closed() {
            return;
        }
        if reason == Disconnect::TooSlow {
            self.outbox.discard_backlog();
        }
        self.flush();
        control::write_close(&reason, self.outbox.urgent());
        self.decoder = FrameDecoder::new();
        self.reassembly = Reassembly::default();
        self.closed = Some(Closed {
            reason,
            deadline: None,
            is_drained: false,
        });
    }
}
