//! Which of a client's entities an update must tell of, and which of them first.

use tilewire_collide::TilePos;

use super::replicas::{GONE, Replica, Replicas};
use super::snapshot::Snapshot;

/// Added to each distance in tiles, so that the nearest entity does not get all of a narrow link.
const NEAR_TILES: f32 = 8.0;
/// How much more urgent an entity is until the client has it, since notices wait for that.
const NEWCOMER_URGENCY: f32 = 4.0;

/// The replicas of which a client may lack a change.
#[derive(Default)]
pub(super) struct Due {
    pub(super) indices: Vec<u32>,
    /// Whether any of them is new, is gone, or has had to wait.
    has_urgent: bool,
    newcomers: Vec<u32>,
    sort_keys: Vec<u64>,
}

impl Due {
    /// Lists them in the order of their ids. Each other replica has this round as its baseline.
    pub(super) fn list(&mut self, replicas: &Replicas) {
        self.indices.resize(replicas.list.len(), 0);
        let (indices, mut count, mut has_urgent) = (&mut self.indices[..], 0, false);
        for (replica, index) in replicas.list.iter().zip(0..) {
            indices[count] = index;
            count += usize::from(replica.baseline < replicas.round);
            has_urgent |= (replica.baseline == 0) | (replica.sent + 1 < replicas.round);
        }
        self.indices.truncate(count);
        self.has_urgent = has_urgent;
    }

    /// Moves the entities that the client may not have to the front, since notices wait for them. It
    /// returns false instead if they need [sorting](Self::sort): when a change was lost or left out,
    /// so that the link may be full, or when the client's own entity is new.
    pub(super) fn put_newcomers_first(&mut self, replicas: &Replicas) -> bool {
        if !self.has_urgent {
            return true;
        }
        self.newcomers.clear();
        for &index in &self.indices {
            let replica = &replicas.list[index as usize];
            let is_new = replica.baseline == 0;
            if waited(replica, replicas.round) > 1 || is_new && replicas.own == Some(replica.id) {
                return false;
            } else if is_new {
                self.newcomers.push(index);
            }
        }
        if !self.newcomers.is_empty() {
            (self.indices).retain(|&index| replicas.list[index as usize].baseline > 0);
            self.indices.splice(..0, self.newcomers.iter().copied());
        }
        true
    }

    /// Sorts them by urgency, which grows with the wait and falls with the distance.
    pub(super) fn sort(&mut self, replicas: &Replicas, snapshot: &Snapshot, centre: TilePos) {
        self.sort_keys.clear();
        self.sort_keys.extend(self.indices.iter().map(|&index| {
            let replica = &replicas.list[index as usize];
            let distance = (snapshot.entries.get(replica.entry as usize)).map_or(0, |entry| {
                let tile = entry.aabb.center().tile();
                tile.x.abs_diff(centre.x).max(tile.y.abs_diff(centre.y))
            });
            let urgency = waited(replica, replicas.round) as f32 / (distance as f32 + NEAR_TILES);
            let urgency = match replica.baseline {
                0 if replicas.own == Some(replica.id) => f32::MAX,
                0 => NEWCOMER_URGENCY * urgency,
                _ => urgency,
            };
            // In steps of half a doubling, so that many stay in the order of their ids.
            u64::from(!urgency.to_bits() >> 22) << 32 | u64::from(index)
        }));
        self.sort_keys.sort_unstable();
        self.indices.clear();
        (self.indices).extend(self.sort_keys.iter().map(|&key| key as u32));
    }

    /// The round in which the first entity came that the client may lack, if it gets only the first
    /// `count`.
    pub(super) fn first_arrival_after(&self, count: usize, replicas: &Replicas) -> Option<u64> {
        if !self.has_urgent {
            return None;
        }
        let left = (self.indices[count..].iter()).map(|&index| &replicas.list[index as usize]);
        let unknown = left.filter(|replica| replica.baseline == 0 && replica.entry != GONE);
        unknown.map(|replica| replica.since).min()
    }
}

/// The rounds since the client may last have had news of it.
#[inline]
fn waited(replica: &Replica, round: u64) -> u64 {
    round - replica.sent.max(replica.since - 1)
}
