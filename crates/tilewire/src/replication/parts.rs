//! Lays the changes to a client's entities into the parts of an update.

use std::ops::Range;

use tilewire_collide::TilePos;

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
    newcomers: Vec<u32>,
    sort_keys: Vec<u64>,
}

impl Parts {
    /// Writes as many of the changes that are due as there is space for. If some must
    /// wait, or had to, the most urgent go first.
    pub(super) fn fill(
        &mut self,
        replicas: &mut Replicas,
        snapshot: &Snapshot,
        centre: TilePos,
        space: Space,
    ) -> Result<(), TooLarge> {
        // Most often all fit one part, and their order does not matter.
        let write_all = |parts: &mut Self, replicas: &Replicas, max_parts| {
            parts.write(replicas, snapshot, space, max_parts).is_ok() && !parts.is_cut(replicas)
        };
        if replicas.due.len() <= space.first_part / MOVE_BYTES && write_all(self, replicas, 1) {
            return Ok(());
        }
        if replicas.put_newcomers_first(&mut self.newcomers) && write_all(self, replicas, MAX_PARTS)
        {
            return Ok(());
        }
        replicas.sort_due(snapshot, centre, &mut self.sort_keys);
        self.write(replicas, snapshot, space, MAX_PARTS)
    }

    /// Each part's bytes, and which of the replicas that are due it holds. There is at least one.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], Range<usize>)> {
        let parts = self.parts.iter().cloned();
        parts.map(|(bytes, due)| (&self.bytes[bytes], due))
    }

    /// How many changes the first part holds.
    pub(super) fn first_count(&self) -> usize {
        self.parts.first().map_or(0, |(_, due)| due.end)
    }

    /// Whether changes were left out.
    pub(super) fn is_cut(&self, replicas: &Replicas) -> bool {
        (self.parts.last()).is_none_or(|(_, due)| due.end < replicas.due.len())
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
            while let Some(&index) = replicas.due.get(next) {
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
