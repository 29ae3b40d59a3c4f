//! Which entities one client has, and how well it knows each.

use tilewire_codec::Writer;
use tilewire_collide::{Aabb, TilePos};

use super::aged::Span;
use super::snapshot::{Entry, Snapshot};
use crate::ids::{EntityId, find_near};
use crate::protocol::Fields;
use crate::protocol::limits::{MAX_ENTITY_WEIGHT, entity_weight};

/// The others leave this much weight for the client's own entity.
const OWN_WEIGHT: usize = 1 << 20;
/// Added to each distance in tiles, so that the nearest entity does not get all of a narrow link.
const NEAR_TILES: f32 = 8.0;
/// How much more urgent an entity is until the client has it, since notices wait for that.
const NEWCOMER_URGENCY: f32 = 4.0;

#[derive(Default)]
pub(super) struct Replicas {
    /// Sorted by id. One that is gone stays until the client has acked that.
    list: Vec<Replica>,
    /// The indices of those of which the client may lack a change.
    pub(super) due: Vec<u32>,
    /// The sum of their weights.
    weight: usize,
    round: u64,
    own: Option<EntityId>,
}

#[derive(Clone, Copy)]
pub(super) struct Replica {
    id: EntityId,
    /// Its index in the snapshot, or `GONE`.
    entry: u32,
    /// The most that it has weighed.
    weight: u32,
    /// The round in which it came or went. Acks of earlier rounds say nothing of it.
    since: u64,
    /// The newest round in which the client is known to have had it, or 0.
    baseline: u64,
    /// The newest round in which the client may have had it, or 0.
    sent: u64,
    is_told: bool,
}

const GONE: u32 = u32::MAX;

/// What is around a client in one round.
pub(super) struct Surroundings<'a> {
    pub(super) round: u64,
    pub(super) snapshot: &'a Snapshot,
    /// The indices in the snapshot of the entities that it may keep, in order.
    pub(super) nearby: &'a [u32],
    /// Where an entity must be to be added.
    pub(super) inner: Aabb,
    pub(super) own: Option<EntityId>,
}

impl Replicas {
    /// Adds the entities that have come near, marks those that have gone, and lists what is due.
    pub(super) fn track(&mut self, around: &Surroundings<'_>, old: &mut Vec<Replica>) {
        old.clone_from(&self.list);
        self.list.clear();
        self.due.clear();
        (self.round, self.own) = (around.round, around.own);
        let mut old = &old[..];
        for &index in around.nearby {
            let entry = &around.snapshot.entries[index as usize];
            while let [passed, rest @ ..] = old
                && passed.id < entry.id
            {
                self.keep_gone(*passed);
                old = rest;
            }
            let replica = match old {
                [same, rest @ ..] if same.id == entry.id => {
                    old = rest;
                    *same
                }
                _ => Replica::unknown(entry.id),
            };
            self.keep_near(replica, index, entry, around);
        }
        old.iter().for_each(|&passed| self.keep_gone(passed));
    }

    /// Whether the client has an entity, or had it until this round.
    pub(super) fn sees(&self, id: EntityId) -> bool {
        let index = self.list.binary_search_by_key(&id, |replica| replica.id);
        index.is_ok_and(|index| {
            self.list[index].entry != GONE || self.list[index].since == self.round
        })
    }

    /// Sorts `due` by urgency, which grows with the wait and falls with the distance.
    pub(super) fn sort_due(&mut self, snapshot: &Snapshot, centre: TilePos, keys: &mut Vec<u64>) {
        keys.clear();
        keys.extend(self.due.iter().map(|&index| {
            let replica = &self.list[index as usize];
            let distance = snapshot
                .entries
                .get(replica.entry as usize)
                .map_or(0, |entry| {
                    let tile = entry.aabb.center().tile();
                    tile.x.abs_diff(centre.x).max(tile.y.abs_diff(centre.y))
                });
            let waited = self.round - replica.sent.max(replica.since - 1);
            let weight = if replica.baseline == 0 {
                NEWCOMER_URGENCY
            } else {
                1.0
            };
            let urgency = match self.own == Some(replica.id) && replica.baseline == 0 {
                true => f32::MAX,
                false => weight * waited as f32 / (distance as f32 + NEAR_TILES),
            };
            // In steps of half a doubling, so that many stay in the order of their ids.
            u64::from(!urgency.to_bits() >> 22) << 32 | u64::from(index)
        }));
        keys.sort_unstable();
        self.due.clear();
        self.due.extend(keys.iter().map(|&key| key as u32));
    }

    /// Writes the change to the one at `index`, after the entity `last`, which it then is.
    #[inline]
    pub(super) fn write(
        &self,
        index: u32,
        snapshot: &Snapshot,
        last: &mut EntityId,
        out: &mut Vec<u8>,
    ) {
        let replica = &self.list[index as usize];
        let step = replica.id.0.wrapping_sub(last.0).cast_signed();
        Writer::new(out).write_varint((step << 1 ^ step >> 63).cast_unsigned());
        *last = replica.id;
        match snapshot.entries.get(replica.entry as usize) {
            Some(entry) => {
                snapshot.write_change(entry, Span::since(replica.baseline, self.round), out)
            }
            None => out.push(Fields::NONE.0),
        }
    }

    /// The round in which the first entity came that the client may lack, if it gets only the first
    /// `count` of `due`.
    pub(super) fn first_arrival_after(&self, count: usize) -> Option<u64> {
        let left = self.due[count..]
            .iter()
            .map(|&index| &self.list[index as usize]);
        let unknown = left.filter(|replica| replica.baseline == 0 && replica.entry != GONE);
        unknown.map(|replica| replica.since).min()
    }

    /// Notes that these of `due` were sent, and gives their ids.
    #[inline]
    pub(super) fn on_sent(
        &mut self,
        due: std::ops::Range<usize>,
        is_reliable: bool,
        mut on_id: impl FnMut(EntityId),
    ) {
        for &index in &self.due[due] {
            let replica = &mut self.list[index as usize];
            (replica.sent, replica.is_told) = (self.round, true);
            match is_reliable {
                true => replica.baseline = self.round,
                false => on_id(replica.id),
            }
        }
    }

    /// Notes what became of a part that held these entities.
    pub(super) fn on_fate(
        &mut self,
        round: u64,
        is_acked: bool,
        ids: impl Iterator<Item = EntityId>,
    ) {
        let mut hint = 0;
        for id in ids {
            let Some(index) = find_near(&self.list, &mut hint, id, |replica| replica.id) else {
                continue;
            };
            let replica = &mut self.list[index];
            if is_acked && round >= replica.since {
                replica.baseline = replica.baseline.max(round);
            } else if replica.sent == round {
                replica.sent = replica.baseline;
            }
        }
    }

    #[inline(always)]
    fn keep_near(
        &mut self,
        mut replica: Replica,
        index: u32,
        entry: &Entry,
        around: &Surroundings<'_>,
    ) {
        let weight = entity_weight(entry.view_bytes());
        if replica.entry == GONE || weight > replica.weight as usize {
            let growth = weight.saturating_sub(replica.weight as usize);
            let spare = if around.own == Some(entry.id) {
                0
            } else {
                OWN_WEIGHT
            };
            let is_outside = replica.entry == GONE && !entry.aabb.overlaps(around.inner);
            if is_outside || self.weight + growth + spare > MAX_ENTITY_WEIGHT {
                return self.keep_gone(replica);
            }
            self.weight += growth;
            replica.weight += growth as u32;
            if replica.entry == GONE {
                (replica.since, replica.baseline) = (self.round, 0);
            }
        }
        replica.entry = index;
        if entry.has_changed_within(Span::since(replica.baseline, self.round)) {
            self.due.push(self.list.len() as u32);
        } else {
            (replica.baseline, replica.sent) = (self.round, self.round);
        }
        self.list.push(replica);
    }

    fn keep_gone(&mut self, mut replica: Replica) {
        if replica.entry != GONE {
            (replica.entry, replica.since, replica.baseline) = (GONE, self.round, 0);
        }
        if replica.is_told && replica.baseline == 0 {
            self.due.push(self.list.len() as u32);
            self.list.push(replica);
        } else {
            self.weight -= replica.weight as usize;
        }
    }
}

impl Replica {
    fn unknown(id: EntityId) -> Self {
        Self {
            id,
            entry: GONE,
            weight: 0,
            since: 0,
            baseline: 0,
            sent: 0,
            is_told: false,
        }
    }
}
