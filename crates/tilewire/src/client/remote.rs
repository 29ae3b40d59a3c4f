use std::fmt;
use std::time::Duration;

use tilewire_codec::{DecodeError, Reader, decode};
use tilewire_sync::Track;

use super::places::{Place, Places};
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};
use crate::protocol::{Change, Pose};

/// An entity as it is to be drawn.
#[non_exhaustive]
pub struct Seen<'a, G: Game> {
    /// Its id.
    pub id: EntityId,
    /// The player that it is, if it is one.
    pub player: Option<PlayerId>,
    /// The least corner of its box, in tiles.
    pub position: [f64; 2],
    /// Its box's width and height, in tiles.
    pub size: [f64; 2],
    /// What the game shows of it.
    pub view: &'a G::View,
}

impl<G: Game> Seen<'_, G> {
    /// The middle of its box, in tiles.
    pub fn center(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.position[axis] + self.size[axis] / 2.0)
    }
}

// Derives would ask the same of the game.
impl<G: Game> Copy for Seen<'_, G> {}

impl<G: Game> Clone for Seen<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game<View: fmt::Debug>> fmt::Debug for Seen<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seen")
            .field("id", &self.id)
            .field("player", &self.player)
            .field("position", &self.position)
            .field("size", &self.size)
            .field("view", self.view)
            .finish()
    }
}

/// Up to this many new entities are moved to their places one by one, and more are sorted.
const FEW_NEWCOMERS: usize = 8;

/// The entities that the server has told of, with their recent past.
pub(super) struct RemoteEntities<G: Game> {
    /// Sorted by id.
    list: Vec<Remote<G>>,
    places: Places,
}

struct Remote<G: Game> {
    id: EntityId,
    is_present: bool,
    /// Whether it came at once to where the latest update has it.
    has_jumped: bool,
    /// The baseline of the next change.
    pose: Pose,
    view: Vec<u8>,
    /// Its size and view, or `None` from when it is gone.
    looks: Track<Option<([f64; 2], G::View)>>,
}

impl<G: Game> RemoteEntities<G> {
    pub(super) fn new() -> Self {
        Self {
            list: Vec::new(),
            places: Places::default(),
        }
    }

    /// Takes the changes in the update for `time`.
    pub(super) fn update(&mut self, changes: &[u8], time: Duration) -> Result<(), DecodeError> {
        let known = self.list.len();
        let outcome = self.read_changes(Reader::new(changes), time);
        self.sort_in(known);
        let present = self.list.iter_mut().filter(|remote| remote.is_present);
        let places = present.map(|remote| Place {
            id: remote.id,
            position: remote.pose.position_at(time),
            has_jumped: std::mem::take(&mut remote.has_jumped),
        });
        self.places.push(time, places);
        outcome
    }

    /// Walks the changes and the list in step, and puts new entities at its end.
    fn read_changes(&mut self, mut reader: Reader<'_>, time: Duration) -> Result<(), DecodeError> {
        let (known, mut next, mut id) = (self.list.len(), 0, EntityId(0));
        while !reader.rest().is_empty() {
            let later =
                id.0.checked_add(reader.read_varint()?)
                    .filter(|&later| later > id.0);
            id.0 = later.ok_or_else(|| DecodeError::invalid("entity ids must rise"))?;
            while next < known && self.list[next].id < id {
                next += 1;
            }
            let index = if next < known && self.list[next].id == id {
                next
            } else {
                self.list.push(Remote::new(id));
                self.list.len() - 1
            };
            self.list[index].change(&mut reader, time)?;
        }
        Ok(())
    }

    /// Restores the order of a list in which only the first `known` have it.
    fn sort_in(&mut self, known: usize) {
        if self.list.len() - known > FEW_NEWCOMERS {
            return self.list.sort_unstable_by_key(|remote| remote.id);
        }
        for index in known..self.list.len() {
            let id = self.list[index].id;
            let place = self.list[..index].partition_point(|remote| remote.id < id);
            self.list[place..=index].rotate_right(1);
        }
    }

    /// Forgets what drawing at `time` or later does not need.
    pub(super) fn forget_before(&mut self, time: Duration) {
        self.places.forget_before(time);
        self.list.retain_mut(|remote| {
            remote.looks.forget_before(time);
            remote.is_present || remote.looks.is_ahead_of(time)
        });
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.list.iter().map(|remote| remote.id)
    }

    /// An entity at `time` or, without one, as the latest update has it.
    pub(super) fn get(&self, id: EntityId, time: Option<Duration>) -> Option<Seen<'_, G>> {
        let index = self.list.binary_search_by_key(&id, |remote| remote.id);
        let looks = &self.list[index.ok()?].looks;
        let (look, position) = match time {
            Some(time) => (looks.at(time), self.places.at(id, time)),
            None => (looks.latest(), self.places.latest(id)),
        };
        let (size, view) = look?.as_ref()?;
        Some(Seen {
            id,
            player: None,
            position: position?,
            size: *size,
            view,
        })
    }
}

impl<G: Game> Remote<G> {
    fn new(id: EntityId) -> Self {
        Self {
            id,
            is_present: false,
            has_jumped: false,
            pose: Pose::default(),
            view: Vec::new(),
            looks: Track::default(),
        }
    }

    fn change(&mut self, reader: &mut Reader<'_>, time: Duration) -> Result<(), DecodeError> {
        let is_new = !self.is_present;
        match self.pose.read_change(&mut self.view, time, reader)? {
            Change::Gone => {
                self.is_present = false;
                self.pose = Pose::default();
                self.view.clear();
                self.looks.push(time, None);
            }
            Change::Present {
                teleported,
                new_look,
            } => {
                self.has_jumped = teleported || is_new;
                if is_new || new_look {
                    self.looks
                        .push(time, Some((self.pose.size(), decode(&self.view)?)));
                }
                self.is_present = true;
            }
        }
        Ok(())
    }
}
