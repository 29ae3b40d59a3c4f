use std::collections::VecDeque;
use std::time::Duration;

use tilewire_codec::{DecodeError, Reader, decode};

use super::places::{Drawn, Place, Places};
use super::seen::Seen;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, find_near};
use crate::protocol::limits::{MAX_ENTITY_WEIGHT, entity_weight};
use crate::protocol::{Change, Fields, Pose};

/// Up to this many new entities are moved to their places one by one, and more are sorted.
const FEW_NEWCOMERS: usize = 8;
/// Past this, what has yet to be drawn is dropped, and drawing goes on from the latest update.
const MAX_HISTORY_BYTES: usize = 48 << 20;

/// The entities that the server has told of, with their recent past.
pub(super) struct RemoteEntities<G: Game> {
    /// Sorted by id.
    list: Vec<Remote<G>>,
    /// That of those which are present.
    weight: usize,
    places: Places,
    /// The weight of the views that have been replaced, and are kept until they have been drawn.
    old_views: usize,
    /// No earlier time can be drawn.
    start: Duration,

    /// The newest update, which `serial` counts.
    clock: Clock,
    serial: u64,
    /// Whether it is known to have left no change out.
    is_whole: bool,
    /// Whether `places` lacks some of it.
    is_pending: bool,
}

struct Remote<G: Game> {
    id: EntityId,
    is_present: bool,
    /// Whether it came at once to where the latest update has it.
    has_jumped: bool,
    /// The last update that named it.
    serial: u64,
    pose: Pose,
    view: Vec<u8>,
    looks: VecDeque<Look<G>>,
}

struct Look<G: Game> {
    since: Duration,
    /// The size and the view, or `None` for one that is gone.
    shown: Option<([f64; 2], G::View)>,
    /// That of the look before.
    replaced_weight: usize,
}

impl<G: Game> RemoteEntities<G> {
    pub(super) fn new() -> Self {
        Self {
            list: Vec::new(),
            weight: 0,
            places: Places::default(),
            old_views: 0,
            start: Duration::ZERO,
            clock: Clock::default(),
            serial: 0,
            is_whole: false,
            is_pending: false,
        }
    }

    pub(super) fn begin_update(&mut self, clock: Clock) {
        self.place();
        if self.serial == 0 {
            self.start = clock.time();
        }
        (self.clock, self.serial) = (clock, self.serial + 1);
    }

    /// Takes the changes in a part of that update, and whether the client now has them all.
    pub(super) fn apply(&mut self, changes: &[u8], is_whole: bool) -> Result<(), DecodeError> {
        (self.is_whole, self.is_pending) = (is_whole, true);
        let known = self.list.len();
        let outcome = self.read_changes(Reader::new(changes));
        if !self.sort_in(known) {
            return Err(DecodeError::invalid("an update adds an entity twice"));
        }
        outcome
    }

    /// Makes what has been applied ready to be drawn.
    pub(super) fn place(&mut self) {
        if !std::mem::take(&mut self.is_pending) {
            return;
        }
        let time = self.clock.time();
        let present = self.list.iter_mut().filter(|remote| remote.is_present);
        let places = present.map(|remote| Place {
            id: remote.id,
            position: remote.pose.position_at(time),
            has_jumped: std::mem::take(&mut remote.has_jumped),
            is_guess: !self.is_whole && remote.serial != self.serial,
        });
        self.places.push(self.clock, !self.is_whole, places);
        if self.places.bytes() + self.old_views > MAX_HISTORY_BYTES {
            self.start = time;
            self.forget_before(Duration::MAX);
        }
    }

    /// Forgets what drawing at `time` or later does not need.
    pub(super) fn forget_before(&mut self, time: Duration) {
        self.places.forget_before(time);
        self.list.retain_mut(|remote| {
            let looks = &mut remote.looks;
            while let Some(next) = looks.get(1).filter(|next| next.since <= time) {
                self.old_views -= next.replaced_weight;
                looks.pop_front();
                if looks.capacity() > 64 + 4 * looks.len() {
                    looks.shrink_to_fit();
                }
            }
            remote.is_present || looks.len() > 1
        });
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// An entity's count of teleports in the latest update.
    pub(super) fn teleports(&self, id: EntityId) -> Option<u8> {
        let index = self.list.binary_search_by_key(&id, |remote| remote.id);
        Some(self.list[index.ok()?].pose.teleports)
    }

    /// Whether an entity is there at any moment that may yet be drawn.
    pub(super) fn has(&self, id: EntityId) -> bool {
        self.list.binary_search_by_key(&id, |it| it.id).is_ok()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.list.iter().map(|remote| remote.id)
    }

    /// What is on the screen at `time` or, without one, if the latest update is drawn.
    pub(super) fn drawn_at(&self, time: Option<Duration>) -> Drawn {
        (self.places).drawn_at(time.unwrap_or(self.clock.time()).max(self.start))
    }

    /// An entity at `time` or, without one, as the latest update has it.
    pub(super) fn get(&self, id: EntityId, time: Option<Duration>) -> Option<Seen<'_, G>> {
        let index = self.list.binary_search_by_key(&id, |remote| remote.id);
        let looks = &self.list[index.ok()?].looks;
        let time = time.map(|time| time.max(self.start));
        let (look, position) = match time {
            Some(time) => (
                looks.iter().rfind(|look| look.since <= time),
                self.places.at(id, time),
            ),
            None => (looks.back(), self.places.latest(id)),
        };
        let (size, view) = look?.shown.as_ref()?;
        let mut seen = Seen::new(id, position?, *size, view);
        seen.timeline = time.map(|time| (self, time));
        Some(seen)
    }

    /// An entity's view in the update after `time`, if that is new, and how far `time` is towards it.
    pub(super) fn next_view(&self, id: EntityId, time: Duration) -> Option<(&G::View, f32)> {
        let index = self.list.binary_search_by_key(&id, |remote| remote.id);
        let (later, fraction) = self.places.progress(id, time)?;
        let looks = &self.list[index.ok()?].looks;
        let (_, view) = looks.iter().rfind(|it| it.since == later)?.shown.as_ref()?;
        Some((view, fraction))
    }

    /// Puts new entities at the end of the list.
    fn read_changes(&mut self, mut reader: Reader<'_>) -> Result<(), DecodeError> {
        let (known, time) = (self.list.len(), self.clock.time());
        let (mut hint, mut id) = (0, EntityId(0));
        while !reader.rest().is_empty() {
            let (step, fields) = Fields::read_head(&mut reader)?;
            id.0 = id.0.wrapping_add_signed(step);
            let index = find_near(&self.list[..known], &mut hint, id, |remote| remote.id);
            let mut newcomer = None;
            let remote = match index {
                Some(index) => &mut self.list[index],
                None => newcomer.insert(Remote::new(id)),
            };
            remote.serial = self.serial;
            self.weight -= remote.weight();
            let replaced_weight = remote.change(fields, &mut reader, time);
            self.weight += remote.weight();
            self.old_views += replaced_weight?;
            self.list
                .extend(newcomer.filter(|remote| remote.is_present));
            if self.weight > MAX_ENTITY_WEIGHT {
                return Err(DecodeError::invalid(
                    "more entities were sent than a client holds",
                ));
            }
            if self.old_views > 2 * MAX_HISTORY_BYTES {
                return Err(DecodeError::invalid(
                    "an update changes entities over and over",
                ));
            }
        }
        Ok(())
    }

    /// Restores the order of a list in which only the first `known` have it, and says whether the
    /// others are all different.
    fn sort_in(&mut self, known: usize) -> bool {
        let newcomers = &mut self.list[known..];
        newcomers.sort_unstable_by_key(|remote| remote.id);
        let are_distinct = newcomers.is_sorted_by(|a, b| a.id < b.id);
        if newcomers.len() > FEW_NEWCOMERS {
            self.list.sort_unstable_by_key(|remote| remote.id);
            return are_distinct;
        }
        for index in known..self.list.len() {
            let id = self.list[index].id;
            let place = self.list[..index].partition_point(|remote| remote.id < id);
            self.list[place..=index].rotate_right(1);
        }
        are_distinct
    }
}

impl<G: Game> Remote<G> {
    fn new(id: EntityId) -> Self {
        Self {
            id,
            is_present: false,
            has_jumped: false,
            serial: 0,
            pose: Pose::default(),
            view: Vec::new(),
            looks: VecDeque::new(),
        }
    }

    fn weight(&self) -> usize {
        usize::from(self.is_present) * entity_weight(self.view.len())
    }

    /// Returns the weight of the look that it has replaced, or 0.
    fn change(
        &mut self,
        fields: Fields,
        reader: &mut Reader<'_>,
        time: Duration,
    ) -> Result<usize, DecodeError> {
        let (teleports, old_weight) = (self.pose.teleports, entity_weight(self.view.len()));
        let shown = match self
            .pose
            .read_change(fields, &mut self.view, time, reader)?
        {
            // It is said until it is acked.
            Change::Gone if !self.is_present => return Ok(0),
            Change::Gone => {
                self.view = Vec::new();
                None
            }
            Change::Present {
                is_whole: false, ..
            } if !self.is_present => {
                let problem = format_args!("entity {} has changed before it came", self.id);
                return Err(DecodeError::invalid(problem));
            }
            Change::Present { has_look, .. } => {
                self.has_jumped |= !self.is_present || self.pose.teleports != teleports;
                if !has_look {
                    return Ok(0);
                }
                self.view.shrink_to(64 + 2 * self.view.len());
                Some((self.pose.size(), decode(&self.view)?))
            }
        };
        self.is_present = shown.is_some();
        let replaced_weight = if self.looks.is_empty() { 0 } else { old_weight };
        self.looks.push_back(Look {
            since: time,
            shown,
            replaced_weight,
        });
        Ok(replaced_weight)
    }
}
