//! Which entities one client has, and how well it knows each.

use std::hint::select_unpredictable;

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

#[derive(Default)]
pub(super) struct Replicas {
    /// Sorted by id. One that is gone stays until the client has acked that.
    pub(super) list: Vec<Replica>,
    /// Stand-ins for the snapshot's entries of the entities that came into sight in mid-flight. The
    /// flight that others were told would give away where such an entity has been.
    own_flights: Vec<Entry>,
    /// The sum of all weights.
    weight: usize,
    pub(super) round: u64,
    pub(super) own: Option<EntityId>,
}

#[derive(Clone, Copy)]
pub(super) struct Replica {
    pub(super) id: EntityId,
    /// Its index in the snapshot, or `GONE`.
    pub(super) entry: u32,
    /// The most that it has weighed.
    weight: u32,
    /// The round in which it came or went. Acks of earlier rounds say nothing of it.
    pub(super) since: u64,
    /// The newest round in which the client is known to have had it, or 0.
    pub(super) baseline: u64,
    /// The newest round in which the client may have had it, or 0.
    pub(super) sent: u64,
    /// Its index in `own_flights`, or `SHARED`.
    own_flight: u32,
    /// The client's count of its teleports, and how far that is behind the true one. A return into
    /// sight counts as one, whatever it did meanwhile.
    teleports: u8,
    unseen_teleports: u8,
    is_told: bool,
}

pub(super) const GONE: u32 = u32::MAX;
/// Stands for no index in [`Replicas::own_flights`].
const SHARED: u32 = u32::MAX;

/// Buffers for [`Replicas::track`].
#[derive(Default)]
pub(super) struct Scratch {
    /// Empty between calls.
    newcomers: Vec<Replica>,
    own_flights: Vec<Entry>,
    in_sight: Vec<u32>,
}

impl Replicas {
    /// Adds the entities that have come into sight, and marks those that have gone.
    pub(super) fn track<'a, G: Game>(&mut self, sight: &Sight<'a, G>, scratch: &'a mut Scratch) {
        scratch.own_flights.clear();
        scratch.own_flights.append(&mut self.own_flights);
        (self.round, self.own) = (sight.frame.round, sight.own.map(Entity::id));
        let (mut list, round) = (std::mem::take(&mut self.list), self.round);
        let (mut rest, mut has_gone) = (&mut list[..], false);
        let entries = &sight.frame.snapshot.entries[..];
        for index in sight.entities(&mut scratch.in_sight) {
            let entry = &entries[index as usize];
            while let Some(passed) = take_first_if(&mut rest, |it| it.id < entry.id) {
                passed.go(round);
                has_gone = true;
            }
            match take_first_if(&mut rest, |it| it.id == entry.id) {
                Some(same) if same.is_steady(entry) => {
                    let is_due = entry.has_changed_within(Span::since(same.baseline, round));
                    same.stay(index, entry, is_due, round);
                }
                Some(same) => has_gone |= !self.keep(same, index, sight, &scratch.own_flights),
                None if sight.takes_in(entry) => {
                    let mut new = Replica::unknown(entry.id);
                    let fits = self.keep(&mut new, index, sight, &[]);
                    scratch.newcomers.extend(fits.then_some(new));
                }
                None => {}
            }
        }
        rest.iter_mut().for_each(|passed| passed.go(round));
        if has_gone || !rest.is_empty() {
            let forgotten = list.extract_if(.., |it| it.is_forgotten());
            self.weight -= forgotten.map(|it| it.weight as usize).sum::<usize>();
        }
        merge_into(&mut list, &mut scratch.newcomers);
        self.list = list;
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

    /// Notes that those at these indices were sent, and adds the ids of those that may be lost to `in_flight`.
    pub(super) fn on_sent(&mut self, due: &[u32], is_reliable: bool, in_flight: &mut InFlight) {
        let (list, round) = (&mut self.list[..], self.round);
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

    /// Deals with an entity in sight that is not [steady](Replica::is_steady), and says whether the
    /// client is to have it.
    #[inline(never)]
    fn keep<G: Game>(
        &mut self,
        replica: &mut Replica,
        index: u32,
        sight: &Sight<'_, G>,
        old_flights: &[Entry],
    ) -> bool {
        let entry = &sight.frame.snapshot.entries[index as usize];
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
                replica.go(self.round);
                return false;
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
        replica.stay(index, entry, is_due, self.round);
        true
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
}

#[inline(always)]
fn take_first_if<'a>(
    rest: &mut &'a mut [Replica],
    is_wanted: impl Fn(&Replica) -> bool,
) -> Option<&'a mut Replica> {
    rest.first().filter(|first| is_wanted(first))?;
    rest.split_off_first_mut()
}

/// Moves `newcomers` into `list`. Both are sorted by id.
fn merge_into(list: &mut Vec<Replica>, newcomers: &mut Vec<Replica>) {
    let mut end = list.len();
    list.extend_from_slice(newcomers);
    while let Some(last) = newcomers.pop() {
        let place = list[..end].partition_point(|it| it.id < last.id);
        list.copy_within(place..end, place + newcomers.len() + 1);
        list[place + newcomers.len()] = last;
        end = place;
    }
}

impl Replica {
    /// Notes that it is in sight in this round, with this index in the snapshot.
    #[inline(always)]
    fn stay(&mut self, index: u32, entry: &Entry, is_due: bool, round: u64) {
        self.entry = index;
        self.teleports = entry.pose.teleports.wrapping_sub(self.unseen_teleports);
        // Which entities have changed cannot be foreseen, so nothing branches on it.
        self.baseline = select_unpredictable(is_due, self.baseline, round);
        self.sent = select_unpredictable(is_due, self.sent, round);
    }

    /// Notes that it is out of sight in this round.
    fn go(&mut self, round: u64) {
        if self.entry != GONE {
            self.own_flight = SHARED;
            (self.entry, self.since, self.baseline) = (GONE, round, 0);
        }
    }

    /// Whether it is gone, and the client knows that or has never heard of it.
    fn is_forgotten(&self) -> bool {
        self.entry == GONE && (self.baseline > 0 || !self.is_told)
    }

    /// Whether it stays in sight as it was, with the shared entry and no more weight.
    #[inline]
    fn is_steady(&self, entry: &Entry) -> bool {
        self.entry != GONE
            && self.own_flight == SHARED
            && entity_weight(entry.view_bytes()) <= self.weight as usize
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

#[test]
fn newcomers_are_merged_in_wherever_they_belong() {
    for are_new in 0..1_u32 << 6 {
        let all = (0..6).map(|id| Replica::unknown(EntityId(id)));
        let (mut newcomers, mut list) = all.partition(|it| are_new >> it.id.0 & 1 == 1);
        merge_into(&mut list, &mut newcomers);
        assert!(list.iter().map(|it| it.id.0).eq(0..6) && newcomers.is_empty());
    }
}
