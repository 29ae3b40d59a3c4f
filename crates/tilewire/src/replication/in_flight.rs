//! The parts of updates whose fate is not known yet.

use std::collections::VecDeque;
use std::time::Duration;

use crate::ids::EntityId;

/// Past this many, the oldest counts as lost.
const MAX_IN_FLIGHT: usize = 1024;

#[derive(Default)]
pub(super) struct InFlight {
    parts: VecDeque<(SentPart, usize)>,
    /// The entities of all parts, one part after another.
    ids: VecDeque<EntityId>,
    /// How many of them belong to a part.
    claimed: usize,
}

#[derive(Clone, Copy)]
pub(super) struct SentPart {
    pub(super) number: u64,
    pub(super) round: u64,
    pub(super) sent_at: Duration,
    pub(super) is_on_stream: bool,
    /// All that was sent up to its end.
    pub(super) bytes_so_far: u64,
    /// If it was a head.
    pub(super) head: Option<HeadMark>,
}

/// What a client has once it has applied a head.
#[derive(Clone, Copy, Default)]
pub(super) struct HeadMark {
    pub(super) round: u64,
    pub(super) notices: u64,
    pub(super) edits: u64,
}

impl InFlight {
    /// Adds entities to the part that is pushed next.
    #[inline]
    pub(super) fn push_entities(&mut self, ids: impl Iterator<Item = EntityId>) {
        self.ids.extend(ids);
    }

    pub(super) fn push(&mut self, part: SentPart) {
        self.parts.push_back((part, self.ids.len() - self.claimed));
        self.claimed = self.ids.len();
    }

    /// When the oldest part that took the stream was sent.
    pub(super) fn oldest_on_stream(&self) -> Option<Duration> {
        let mut parts = self.parts.iter();
        parts.find_map(|(part, _)| part.is_on_stream.then_some(part.sent_at))
    }

    /// Takes out the oldest part and its entities, if an ack of `newest` decides its fate.
    pub(super) fn pop(
        &mut self,
        newest: u64,
    ) -> Option<(SentPart, impl Iterator<Item = EntityId>)> {
        let &(part, count) = self.parts.front()?;
        if part.number > newest && self.parts.len() <= MAX_IN_FLIGHT {
            return None;
        }
        self.parts.pop_front();
        self.claimed -= count;
        Some((part, self.ids.drain(..count)))
    }
}
