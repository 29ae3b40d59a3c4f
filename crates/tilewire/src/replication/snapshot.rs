use std::ops::Range;
use std::time::Duration;

use tilewire_codec::encode;
use tilewire_collide::{Aabb, Body};

use super::aged::{Aged, Span};
use super::grid::InterestGrid;
use crate::game::Game;
use crate::game_world::{Entity, World};
use crate::ids::EntityId;
use crate::protocol::{Fields, Pose};

/// What clients may know of the entities near them, in one round.
#[derive(Default)]
pub(super) struct Snapshot {
    time: Duration,
    /// Sorted by id.
    pub(super) entries: Vec<Entry>,
    /// For each entity, its index in the world's list.
    pub(super) sources: Vec<u32>,
    /// For each entity, the bytes of its view and then their ages.
    views: Vec<u8>,
}

/// What the viewers need in a snapshot.
#[derive(Default)]
pub(super) struct Wanted {
    /// One for each viewer.
    pub(super) regions: Vec<Aabb>,
    /// Entities that may be in no region, in order.
    pub(super) distant: Vec<EntityId>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) id: EntityId,
    pub(super) aabb: Aabb,
    /// For each of its fields.
    ages: [u8; Fields::COUNT],
    /// The least of them, but for those of a [plain move](Fields::MOVE_COUNT).
    youngest_other: u8,
    view: Range<u32>,
    pub(super) pose: Pose,
}

impl Snapshot {
    /// Takes in the entities that may be wanted, and sorts them into `grid`.
    pub(super) fn take<G: Game>(
        &mut self,
        world: &World<G>,
        time: Duration,
        previous: &Self,
        wanted: &Wanted,
        grid: &mut InterestGrid,
    ) {
        self.time = time;
        self.entries.clear();
        self.sources.clear();
        self.views.clear();
        let mut older = &previous.entries[..];
        let entities = world
            .entities
            .list
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.despawned);
        let boxes = entities.map(|(source, it)| (it.body.aabb(), (source, it)));
        let distant = &wanted.distant[..];
        grid.watch(&wanted.regions, world.terrain.map.size());
        grid.fill(boxes, |(source, entity), is_near| {
            if !is_near && distant.binary_search(&entity.id).is_err() {
                return false;
            }
            while let [passed, rest @ ..] = older
                && passed.id < entity.id
            {
                older = rest;
            }
            let old = older.first().filter(|old| old.id == entity.id);
            self.add(
                world.game(),
                source,
                entity,
                old.map(|old| (old, previous.view(old))),
            )
        });
    }

    /// Writes the fields of an entity that have changed within `span`. There must be one. Its
    /// id is `step` above the one before, and its count of teleports is given as `teleports`.
    #[inline]
    pub(super) fn write_change(
        &self,
        entry: &Entry,
        step: i64,
        span: Span,
        teleports: u8,
        out: &mut Vec<u8>,
    ) {
        if span.covers(entry.youngest_other) {
            return self.write_any_change(entry, step, span, teleports, out);
        }
        let fields = entry.changed_fields(Fields::MOVE_COUNT, span);
        fields.write_head(step, out);
        entry.pose.write_move(fields, out);
    }

    /// It stands apart so that the loop over plain moves stays small.
    #[inline(never)]
    fn write_any_change(
        &self,
        entry: &Entry,
        step: i64,
        span: Span,
        teleports: u8,
        out: &mut Vec<u8>,
    ) {
        let fields = entry.changed_fields(Fields::COUNT, span);
        fields.write_head(step, out);
        entry.pose.write(fields, self.time, teleports, out);
        if fields.has_view() {
            self.view(entry).write(span, out);
        }
    }

    /// An entry for a client that is not told the same flight as the others, since that began
    /// before it saw the entity. `old` is the one that it had in the round before.
    pub(super) fn with_own_flight(
        &self,
        shared: &Entry,
        body: &Body,
        old: Option<&Entry>,
    ) -> Entry {
        let mut entry = shared.clone();
        if shared.pose.is_in_flight() {
            let earlier = old.map(|old| &old.pose);
            entry.pose = Pose::of(body, shared.pose.teleports).in_flight(body, self.time, earlier);
        }
        let is_view_new = shared.ages[Fields::VIEW_INDEX] == 0;
        (entry.ages, entry.youngest_other) = ages_after(old, &entry.pose, is_view_new);
        entry
    }

    #[inline]
    fn add<G: Game>(
        &mut self,
        game: &G,
        source: usize,
        entity: &Entity<G>,
        old: Option<(&Entry, Aged<'_>)>,
    ) -> bool {
        let (id, start) = (entity.id, self.views.len());
        if let Err(error) = encode(&game.view(entity), &mut self.views) {
            log::error!("entity {id} is hidden, as its view cannot be sent: {error}");
            return false;
        }
        let end = self.views.len();
        let old_view = old.map(|(_, view)| view).unwrap_or_default();
        let is_view_new = !old_view.bytes.iter().eq(&self.views[start..]);
        if is_view_new {
            self.views.resize(2 * end - start, 0);
            let (view, ages) = self.views[start..].split_at_mut(end - start);
            for (age, new) in ages.iter_mut().zip(old_view.ages_of(view)) {
                *age = new;
            }
        } else {
            self.views.extend_from_slice(old_view.byte_ages);
        }

        let mut pose = Pose::of(&entity.body, entity.teleports);
        if game.is_ballistic(entity) {
            pose = pose.in_flight(&entity.body, self.time, old.map(|(old, _)| &old.pose));
        }
        let (ages, youngest_other) = ages_after(old.map(|(old, _)| old), &pose, is_view_new);
        self.sources.push(source as u32);
        self.entries.push(Entry {
            id,
            aabb: entity.body.aabb(),
            ages,
            youngest_other,
            view: start as u32..end as u32,
            pose,
        });
        true
    }

    #[inline]
    fn view(&self, entry: &Entry) -> Aged<'_> {
        let (bytes, rest) = self.views[entry.view.start as usize..].split_at(entry.view_bytes());
        Aged {
            bytes,
            byte_ages: &rest[..bytes.len()],
            age: entry.ages[Fields::VIEW_INDEX],
        }
    }
}

/// The ages of an entity's fields in the round after `old`, and its `youngest_other`.
#[inline(always)]
fn ages_after(old: Option<&Entry>, pose: &Pose, is_view_new: bool) -> ([u8; Fields::COUNT], u8) {
    old.map_or_else(Default::default, |old| {
        let Fields(changed) = pose.differences(&old.pose, is_view_new);
        let older = |age: u8, is_same: bool| age.saturating_add(1) * u8::from(is_same);
        let ages = std::array::from_fn(|bit| older(old.ages[bit], changed >> bit & 1 == 0));
        (
            ages,
            older(old.youngest_other, changed >> Fields::MOVE_COUNT == 0),
        )
    })
}

impl Entry {
    #[inline]
    pub(super) fn has_changed_within(&self, span: Span) -> bool {
        span.covers(self.youngest_other.min(self.ages[0]).min(self.ages[1]))
    }

    /// Those among the first `count` fields that have changed within `span`.
    #[inline(always)]
    fn changed_fields(&self, count: usize, span: Span) -> Fields {
        let bits = (0..count).map(|bit| u8::from(span.covers(self.ages[bit])) << bit);
        Fields(bits.sum())
    }

    #[inline]
    pub(super) fn view_bytes(&self) -> usize {
        (self.view.end - self.view.start) as usize
    }
}
