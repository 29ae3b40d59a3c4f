//! Lays the changes to a client's entities into the parts of an update.

use std::ops::Range;

use tilewire_collide::TilePos;

use super::due::Due;
use super::replicas::Replicas;
use super::snapshot::Snapshot;
use crate::ids::EntityId;
use crate::protocol::limits::MAX_PARTS;

/// What an entity that moves takes at least.
const MOVE_BYTES: usize = 3;

/// The bytes that entities may take.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub(super) first_part: usize,
    pub(super) later_parts: usize,
    /// In all parts together. One entity is written even past this, so that none starves.
    pub(super) total: usize,
}

/// One entity's change does not fit a part.
pub(super) struct TooLarge;

#[derive(Default)]
pub(super) struct Parts {
    bytes: Vec<u8>,
    /// For each part, its bytes and its share of the replicas that are due.
    parts: Vec<(Range<usize>, Range<usize>)>,
    due: Due,
}

impl Parts {
    /// Writes as many of the changes that are due as there is space for. If some must
    /// wait, or had to, the most urgent go first.
    pub(super) fn fill(
        &mut self,
        replicas: &Replicas,
        snapshot: &Snapshot,
        centre: TilePos,
        space: Space,
    ) -> Result<(), TooLarge> {
        self.due.list(replicas);
        // Most often all fit one part, and their order does not matter.
        let write_all = |parts: &mut Self, max_parts| {
            parts.write(replicas, snapshot, space, max_parts).is_ok() && !parts.is_cut()
        };
        if self.due.indices.len() <= space.first_part / MOVE_BYTES && write_all(self, 1) {
            return Ok(());
        }
        if self.due.put_newcomers_first(replicas) && write_all(self, MAX_PARTS) {
            return Ok(());
        }
        self.due.sort(replicas, snapshot, centre);
        self.write(replicas, snapshot, space, MAX_PARTS)
    }

    /// Each part's bytes, and the indices of the replicas that it holds. There is at least one.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &[u32])> {
        let parts = self.parts.iter().cloned();
        parts.map(|(bytes, due)| (&self.bytes[bytes], &self.due.indices[due]))
    }

    /// The round in which the first entity came that the client may lack, if it gets only the first part.
    pub(super) fn first_later_arrival(&self, replicas: &Replicas) -> Option<u64> {
        let count = self.parts.first().map_or(0, |(_, due)| due.end);
        self.due.first_arrival_after(count, replicas)
    }

    /// Whether changes were left out.
    pub(super) fn is_cut(&self) -> bool {
        (self.parts.last()).is_none_or(|(_, due)| due.end < self.due.indices.len())
    }

    fn write(
        &mut self,
        replicas: &Replicas,
        snapshot: &Snapshot,
        space: Space,
        max_parts: usize,
    ) -> Result<(), TooLarge> {
        self.bytes.clear();
        self.parts.clear();
        let (mut next, mut room) = (0, space.first_part);
        loop {
            let (start, first, mut last) = (self.bytes.len(), next, EntityId(0));
            let mut is_full = false;
            while let Some(&index) = self.due.indices.get(next) {
                let end = self.bytes.len();
                replicas.write(index, snapshot, &mut last, &mut self.bytes);
                let is_spent = self.bytes.len() > space.total && next > 0;
                if is_spent || self.bytes.len() - start > room {
                    self.bytes.truncate(end);
                    is_full = !is_spent;
                    break;
                }
                next += 1;
            }
            if self.parts.is_empty() || next > first {
                self.parts.push((start..self.bytes.len(), first..next));
            } else if is_full {
                return Err(TooLarge);
            }
            if !is_full || self.parts.len() == max_parts {
                return Ok(());
            }
            room = space.later_parts;
        }
    }
}
