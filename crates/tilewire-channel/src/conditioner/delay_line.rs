use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use tilewire_codec::{Frame, PacketId};

use super::conditions::Conditions;
use super::loss_model::LossModel;
use crate::disconnect::Disconnect;
use crate::protocol::wire_bytes;
use crate::queue::MessageQueue;
use crate::send::SendOptions;
use crate::stats::Loss;

const SEGMENT_BYTES: usize = 1400;
/// A datagram that would wait longer than this for bandwidth, or for a stall to end, is dropped.
const MAX_DATAGRAM_WAIT: Duration = Duration::from_millis(100);

/// One direction of a bad link: what is in flight, and when each thing arrives.
#[derive(Debug)]
pub(super) struct DelayLine {
    loss_model: LossModel,
    messages: MessageQueue,
    /// One time for each message, in order, and then one for `end`.
    arrivals: VecDeque<Duration>,
    end: Option<Disconnect>,
    /// When the last message has been put on the wire.
    free_at: Duration,
    /// Whether a message has been waiting for `free_at`, so that it starts then and not at a poll.
    is_backlogged: bool,
    stalled_until: Duration,
    segment: Segment,
    /// By the time of arrival, and then by the order of sending.
    datagrams: BTreeMap<(Duration, u64), (PacketId, Vec<u8>)>,
    datagrams_sent: u64,
    /// When the last datagram has been put on the wire. They go ahead of reliable messages.
    datagrams_free_at: Duration,
    /// The payload of the datagram that was taken last.
    lent: Vec<u8>,
}

/// Bytes that travel together, and so share their delay.
#[derive(Debug, Default)]
struct Segment {
    left_at: Duration,
    room: usize,
    delay: Duration,
}

impl DelayLine {
    pub(super) fn new(rng: Rng) -> Self {
        Self {
            loss_model: LossModel::new(rng),
            messages: MessageQueue::default(),
            arrivals: VecDeque::new(),
            end: None,
            free_at: Duration::ZERO,
            is_backlogged: false,
            stalled_until: Duration::ZERO,
            segment: Segment::default(),
            datagrams: BTreeMap::new(),
            datagrams_sent: 0,
            datagrams_free_at: Duration::ZERO,
            lent: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.messages.bytes()
    }

    pub(super) fn loss(&self) -> Loss {
        self.loss_model.loss
    }

    pub(super) fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    pub(super) fn stall_until(&mut self, until: Duration) {
        self.stalled_until = self.stalled_until.max(until);
        self.free_at = self.free_at.max(until);
    }

    /// Whether another message may be pushed.
    pub(super) fn has_room(&mut self, now: Duration) -> bool {
        self.is_backlogged |= self.free_at > now;
        self.free_at <= now && self.end.is_none()
    }

    /// Reports that there was room and nothing to push.
    pub(super) fn idle(&mut self) {
        self.is_backlogged = false;
    }

    pub(super) fn push(&mut self, message: Frame<'_>, now: Duration, conditions: &Conditions) {
        self.messages.push(message);
        self.schedule(wire_bytes(message), now, conditions);
    }

    pub(super) fn push_datagram(
        &mut self,
        message: Frame<'_>,
        now: Duration,
        conditions: &Conditions,
    ) {
        let start = now.max(self.datagrams_free_at).max(self.stalled_until);
        if start - now > MAX_DATAGRAM_WAIT {
            return self.loss_model.loss.record(true);
        }
        let transmission = transmission(wire_bytes(message), conditions);
        self.datagrams_free_at = start.saturating_add(transmission);
        self.free_at = self.free_at.max(now).saturating_add(transmission);
        for delay in self
            .loss_model
            .datagram_delays(now, conditions)
            .into_iter()
            .flatten()
        {
            self.datagrams_sent += 1;
            let key = (
                self.datagrams_free_at.saturating_add(delay),
                self.datagrams_sent,
            );
            self.datagrams
                .insert(key, (message.id, message.payload.to_vec()));
        }
    }

    pub(super) fn push_end(&mut self, reason: Disconnect, now: Duration, conditions: &Conditions) {
        self.end = Some(reason);
        self.schedule(Frame::HEADER_BYTES, now, conditions);
    }

    /// Takes what has arrived by `now`: a message, or the end after the last one.
    pub(super) fn pop(
        &mut self,
        now: Duration,
    ) -> Option<Result<(Frame<'_>, SendOptions), Disconnect>> {
        self.messages.trim();
        if let Some(arrival) = self.next_datagram().filter(|&arrival| arrival <= now)
            && self
                .next_arrival()
                .is_none_or(|reliable| arrival < reliable)
        {
            let (_, (id, payload)) = self.datagrams.pop_first()?;
            self.lent = payload;
            return Some(Ok((Frame::new(id, &self.lent), SendOptions::UNRELIABLE)));
        }
        self.next_arrival().filter(|&arrival| arrival <= now)?;
        self.arrivals.pop_front();
        let message = self.messages.pop().map(|m| Ok((m, SendOptions::RELIABLE)));
        message.or_else(|| self.end.clone().map(Err))
    }

    pub(super) fn next_deadline(&self, now: Duration) -> Option<Duration> {
        let free_at = Some(self.free_at).filter(|&free_at| free_at > now);
        [self.next_arrival(), self.next_datagram(), free_at]
            .into_iter()
            .flatten()
            .min()
    }

    fn next_datagram(&self) -> Option<Duration> {
        let (&(arrival, _), _) = self.datagrams.first_key_value()?;
        Some(self.stalled_until.max(arrival))
    }

    fn next_arrival(&self) -> Option<Duration> {
        Some(self.stalled_until.max(*self.arrivals.front()?))
    }

    fn schedule(&mut self, bytes: usize, now: Duration, conditions: &Conditions) {
        let start = if self.is_backlogged {
            self.free_at
        } else {
            now
        };
        self.free_at = start.saturating_add(transmission(bytes, conditions));
        self.is_backlogged = true;
        let delay = self.worst_delay(bytes, now, conditions);
        self.arrivals
            .push_back(self.free_at.max(now).saturating_add(delay));
    }

    /// The longest delay among the segments that carry these bytes.
    fn worst_delay(
        &mut self,
        mut bytes: usize,
        now: Duration,
        conditions: &Conditions,
    ) -> Duration {
        let mut worst = Duration::ZERO;
        while bytes > 0 {
            if self.segment.room == 0 || self.segment.left_at != now {
                self.segment = Segment {
                    left_at: now,
                    room: SEGMENT_BYTES,
                    delay: self.loss_model.segment_delay(now, conditions),
                };
            }
            let carried = bytes.min(self.segment.room);
            self.segment.room -= carried;
            bytes -= carried;
            worst = worst.max(self.segment.delay);
        }
        worst
    }
}

fn transmission(bytes: usize, conditions: &Conditions) -> Duration {
    let rate = conditions.bytes_per_second;
    rate.map_or(Duration::ZERO, |rate| {
        Duration::from_secs(bytes as u64) / rate
    })
}
