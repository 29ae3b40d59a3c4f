use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;
use tilewire_codec::Frame;

use super::Conditions;
use crate::Disconnect;
use crate::protocol::wire_bytes;
use crate::queue::MessageQueue;

const SEGMENT_BYTES: usize = 1400;

/// One direction of a bad link: what is in flight, and when each thing arrives.
#[derive(Debug)]
pub(super) struct Lane {
    rng: Rng,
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
}

/// Bytes that travel together, and so share their luck.
#[derive(Debug, Default)]
struct Segment {
    left_at: Duration,
    room: usize,
    delay: Duration,
}

impl Lane {
    pub(super) fn new(rng: Rng) -> Self {
        Self {
            rng,
            messages: MessageQueue::default(),
            arrivals: VecDeque::new(),
            end: None,
            free_at: Duration::ZERO,
            is_backlogged: false,
            stalled_until: Duration::ZERO,
            segment: Segment::default(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.messages.bytes()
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

    pub(super) fn push_end(&mut self, reason: Disconnect, now: Duration, conditions: &Conditions) {
        self.end = Some(reason);
        self.schedule(Frame::HEADER_BYTES, now, conditions);
    }

    /// Takes what has arrived by `now`: a message, or the end after the last one.
    pub(super) fn pop(&mut self, now: Duration) -> Option<Result<Frame<'_>, Disconnect>> {
        self.messages.trim();
        self.next_arrival().filter(|&arrival| arrival <= now)?;
        self.arrivals.pop_front();
        let message = self.messages.pop().map(Ok);
        message.or_else(|| self.end.clone().map(Err))
    }

    pub(super) fn next_deadline(&self, now: Duration) -> Option<Duration> {
        let free_at = Some(self.free_at).filter(|&free_at| free_at > now);
        self.next_arrival().into_iter().chain(free_at).min()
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
        let transmission = conditions.bytes_per_second.map_or(Duration::ZERO, |rate| {
            Duration::from_secs(bytes as u64) / rate
        });
        self.free_at = start.saturating_add(transmission);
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
                    delay: self.draw_delay(conditions),
                };
            }
            let carried = bytes.min(self.segment.room);
            self.segment.room -= carried;
            bytes -= carried;
            worst = worst.max(self.segment.delay);
        }
        worst
    }

    fn draw_delay(&mut self, conditions: &Conditions) -> Duration {
        let max_jitter = conditions.jitter.as_nanos().try_into().unwrap_or(u64::MAX);
        let jitter = Duration::from_nanos(self.rng.u64(..=max_jitter));
        let delay = conditions.latency.saturating_add(jitter);
        if conditions.stall_one_in > 0 && self.rng.u32(..conditions.stall_one_in) == 0 {
            return delay.saturating_add(conditions.stall);
        }
        delay
    }
}
