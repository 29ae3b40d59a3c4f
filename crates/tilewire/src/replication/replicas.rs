//! Which entities one client has, and how well it knows each.

use std::ops::Range;

use tilewire_collide::TilePos;

use super::aged::Span;
use super::in_flight::InFlight;
use super::sight::Sight;
use super::snapshot::{Entry, Snapshot};
use crate::game::Game;
use crate::game_world::Entity;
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
    /// Whether any of those is new, is gone, or has had to wait.
    has_urgent: bool,
    /// Stand-ins for the snapshot's entries of the entities that came into sight in mid-flight. The
    /// flight that others were told would give away where such an entity has been.
    own_flights: Vec<Entry>,
    /// The sum of all weights.
    weight: usize,
    round: u64,
    own: Option<EntityId>,
}

#[derive(Clone, Copy)]
struct Replica {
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
    /// Its index in `own_flights`, or `SHARED`.
    own_flight: u32,
    /// The client's count of its teleports, and how far that is behind the true one. A return into
    /// sight counts as one, whatever it did meanwhile.
    teleports: u8,
    unseen_teleports: u8,
    is_told: bool,
}

const GONE: u32 = u32::MAX;
/// Stands for no index in [`Replicas::own_flights`].
const SHARED: u32 = u32::MAX;

/// Buffers for [`Replicas::track`].
#[derive(Default)]
pub(super) struct Scratch {
    list: Vec<Replica>,
    own_flights: Vec<Entry>,
    in_sight: Vec<u32>,
}

impl Replicas {
    /// Adds the entities that have come into sight, marks those that have gone, and lists what is due.
    pub(super) fn track<'a, G: Game>(&mut self, sight: &Sight<'a, G>, scratch: &'a mut Scratch) {
        scratch.list.clone_from(&self.list);
        scratch.own_flights.clear();
        scratch.own_flights.append(&mut self.own_flights);
        self.list.clear();
        self.due.clear();
        self.has_urgent = false;
        (self.round, self.own) = (sight.frame.round, sight.own.map(Entity::id));
        let (mut old, entries) = (&scratch.list[..], &sight.frame.snapshot.entries[..]);
        for index in sight.entities(&mut scratch.in_sight) {
            let entry = &entries[index as usize];
            while let [passed, rest @ ..] = old
                && passed.id < entry.id
            {
                self.keep_gone(*passed);
                old = rest;
            }
            let same = old.first().filter(|same| same.id == entry.id);
            old = &old[usize::from(same.is_some())..];
            match same {
                Some(same) if same.is_steady(entry) => {
                    let span = Span::since(same.baseline, self.round);
                    self.push_in_sight(same, index, entry, entry.has_changed_within(span));
                }
                _ => {
                    let replica = same.copied().unwrap_or(Replica::unknown(entry.id));
                    self.keep_in_sight(replica, index, entry, sight, &scratch.own_flights);
                }
            }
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

    /// The indices in the snapshot of the entities that are in sight, among some that are of none.
    #[inline]
    pub(super) fn entries(&self) -> impl Iterator<Item = u32> {
        self.list.iter().map(|replica| replica.entry)
    }

    /// Moves the entities that the client may not have to the front of `due`, since notices wait for
    /// them. It returns false instead if they need [sorting](Self::sort_due): when a change was lost
    /// or left out, so that the link may be full, or when the client's own entity is new.
    pub(super) fn put_newcomers_first(&mut self, newcomers: &mut Vec<u32>) -> bool {
        if !self.has_urgent {
            return true;
        }
        newcomers.clear();
        for &index in &self.due {
            let replica = &self.list[index as usize];
            let is_new = replica.baseline == 0;
            if replica.waited(self.round) > 1 || is_new && self.own == Some(replica.id) {
                return false;
            } else if is_new {
                newcomers.push(index);
            }
        }
        if !newcomers.is_empty() {
            (self.due).retain(|&index| self.list[index as usize].baseline > 0);
            self.due.splice(..0, newcomers.iter().copied());
        }
        true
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
            let waited = replica.waited(self.round);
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
        *last = replica.id;
        let own_flight = self.own_flights.get(replica.own_flight as usize);
        match own_flight.or(snapshot.entries.get(replica.entry as usize)) {
            Some(entry) => {
                let span = Span::since(replica.baseline, self.round);
                snapshot.write_change(entry, step, span, replica.teleports, out);
            }
            None => Fields::NONE.write_head(step, out),
        }
    }

    /// The round in which the first entity came that the client may lack, if it gets only the first
    /// `count` of `due`.
    pub(super) fn first_arrival_after(&self, count: usize) -> Option<u64> {
        if !self.has_urgent {
            return None;
        }
        let left = self.due[count..]
            .iter()
            .map(|&index| &self.list[index as usize]);
        let unknown = left.filter(|replica| replica.baseline == 0 && replica.entry != GONE);
        unknown.map(|replica| replica.since).min()
    }

    /// Notes that these of `due` were sent, and adds the ids of those that may be lost to `in_flight`.
    pub(super) fn on_sent(
        &mut self,
        due: Range<usize>,
        is_reliable: bool,
        in_flight: &mut InFlight,
    ) {
        let (due, list, round) = (&self.due[due], &mut self.list[..], self.round);
        for &index in due {
            let replica = &mut list[index as usize];
            (replica.sent, replica.is_told) = (round, true);
            if is_reliable {
                replica.baseline = round;
            }
        }
        if !is_reliable {
            in_flight.push_entities(due.iter().map(|&index| list[index as usize].id));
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

    #[inline(never)]
    fn keep_in_sight<G: Game>(
        &mut self,
        mut replica: Replica,
        index: u32,
        entry: &Entry,
        sight: &Sight<'_, G>,
        old_flights: &[Entry],
    ) {
        let mut has_own_flight = replica.own_flight != SHARED;
        let weight = entity_weight(entry.view_bytes());
        if replica.entry == GONE || weight > replica.weight as usize {
            let growth = weight.saturating_sub(replica.weight as usize);
            let spare = if self.own == Some(entry.id) {
                0
            } else {
                OWN_WEIGHT
            };
            let is_outside = replica.entry == GONE && !sight.takes_in(entry);
            if is_outside || self.weight + growth + spare > MAX_ENTITY_WEIGHT {
                return self.keep_gone(replica);
            }
            self.weight += growth;
            replica.weight += growth as u32;
            if replica.entry == GONE {
                (replica.since, replica.baseline) = (self.round, 0);
                let count = replica.teleports.wrapping_add(1);
                replica.unseen_teleports = entry.pose.teleports.wrapping_sub(count);
                has_own_flight = entry.pose.is_in_flight();
            }
        }
        let span = Span::since(replica.baseline, self.round);
        let mut is_due = entry.has_changed_within(span);
        if has_own_flight {
            let old = old_flights.get(replica.own_flight as usize);
            (replica.own_flight, is_due) = self.keep_own_flight(index, old, span, sight);
        }
        self.push_in_sight(&replica, index, entry, is_due);
    }

    /// It changes the replica in its new place, since copying one that was just changed stalls a CPU.
    #[inline(always)]
    fn push_in_sight(&mut self, replica: &Replica, index: u32, entry: &Entry, is_due: bool) {
        let place = self.list.len();
        self.list.push(*replica);
        let kept = &mut self.list[place];
        kept.entry = index;
        if is_due {
            kept.teleports = entry.pose.teleports.wrapping_sub(replica.unseen_teleports);
            self.has_urgent |= (replica.baseline == 0) | (replica.sent + 1 < self.round);
            self.due.push(place as u32);
        } else {
            (kept.baseline, kept.sent) = (self.round, self.round);
        }
    }

    /// Returns the stand-in's index, unless the shared entry will do from now on, and whether it has
    /// changed within `span`.
    #[inline(never)]
    fn keep_own_flight<G: Game>(
        &mut self,
        index: u32,
        old: Option<&Entry>,
        span: Span,
        sight: &Sight<'_, G>,
    ) -> (u32, bool) {
        let snapshot = sight.frame.snapshot;
        let shared = &snapshot.entries[index as usize];
        let own = snapshot.with_own_flight(shared, sight.body(index), old);
        let is_due = own.has_changed_within(span);
        // Their ages may differ, which matters only while the client needs some fields and not all.
        if own.pose == shared.pose && (old.is_none() || !is_due) {
            return (SHARED, is_due);
        }
        self.own_flights.push(own);
        (self.own_flights.len() as u32 - 1, is_due)
    }

    fn keep_gone(&mut self, mut replica: Replica) {
        if replica.entry != GONE {
            replica.own_flight = SHARED;
            (replica.entry, replica.since, replica.baseline) = (GONE, self.round, 0);
        }
        if replica.is_told && replica.baseline == 0 {
            self.has_urgent = true;
            self.due.push(self.list.len() as u32);
            self.list.push(replica);
        } else {
            self.weight -= replica.weight as usize;
        }
    }
}

impl Replica {
    /// Whether it stays in sight as it was, with the shared entry and no more weight.
    #[inline]
    fn is_steady(&self, entry: &Entry) -> bool {
        self.entry != GONE
            && self.own_flight == SHARED
            && entity_weight(entry.view_bytes()) <= self.weight as usize
    }

    /// The rounds since the client may last have had news of it.
    #[inline]
    fn waited(&self, round: u64) -> u64 {
        round - self.sent.max(self.since - 1)
    }

    fn unknown(id: EntityId) -> Self {
        Self {
            id,
            entry: GONE,
            weight: 0,
            since: 0,
            baseline: 0,
            sent: 0,
            own_flight: SHARED,
            teleports: 0,
            unseen_teleports: 0,
            is_told: false,
        }
    }
}
