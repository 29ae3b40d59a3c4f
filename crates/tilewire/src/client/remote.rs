use std::fmt;
use std::time::Duration;

use tilewire_codec::{DecodeError, Reader, decode};
use tilewire_sync::Track;

use crate::protocol::{Change, Pose};
use crate::{EntityId, Game, PlayerId};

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

/// The entities that the server has told of, with their recent past.
pub(super) struct RemoteEntities<G: Game> {
    /// Sorted by id.
    list: Vec<Remote<G>>,
}

struct Remote<G: Game> {
    id: EntityId,
    is_present: bool,
    /// The baseline of the next change.
    pose: Pose,
    view: Vec<u8>,
    teleported: bool,
    positions: Track<[f64; 2]>,
    /// Its size and view, or `None` from when it is gone.
    looks: Track<Option<([f64; 2], G::View)>>,
}

impl<G: Game> RemoteEntities<G> {
    pub(super) fn new() -> Self {
        Self { list: Vec::new() }
    }

    /// Takes the changes in the update for `time`.
    pub(super) fn update(&mut self, changes: &[u8], time: Duration) -> Result<(), DecodeError> {
        let known = self.list.len();
        let outcome = self.read_changes(Reader::new(changes), time);
        if self.list.len() > known {
            self.list.sort_unstable_by_key(|remote| remote.id);
        }
        for remote in &mut self.list {
            remote.add_position(time);
        }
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

    /// Forgets what drawing at `time` or later does not need.
    pub(super) fn forget_before(&mut self, time: Duration) {
        self.list.retain_mut(|remote| {
            remote.positions.forget_before(time);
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
        self.list[index.ok()?].seen(time)
    }
}

impl<G: Game> Remote<G> {
    fn new(id: EntityId) -> Self {
        Self {
            id,
            is_present: false,
            pose: Pose::default(),
            view: Vec::new(),
            teleported: false,
            positions: Track::default(),
            looks: Track::default(),
        }
    }

    fn change(&mut self, reader: &mut Reader<'_>, time: Duration) -> Result<(), DecodeError> {
        let (is_new, old_size) = (!self.is_present, self.pose.size());
        match self.pose.read_change(&mut self.view, time, reader)? {
            Change::Gone => {
                self.is_present = false;
                self.pose = Pose::default();
                self.view.clear();
                self.looks.push(time, None);
                // Or it would be extrapolated until it vanishes, through the wall that it hit.
                if let Some(&last) = self.positions.latest() {
                    self.positions.push(time, last);
                }
            }
            Change::Present {
                teleported,
                new_view,
            } => {
                self.teleported = teleported || is_new;
                if is_new || new_view || self.pose.size() != old_size {
                    self.looks
                        .push(time, Some((self.pose.size(), decode(&self.view)?)));
                }
                self.is_present = true;
            }
        }
        Ok(())
    }

    fn add_position(&mut self, time: Duration) {
        if !self.is_present {
            return;
        }
        let position = self.pose.position_at(time);
        if std::mem::take(&mut self.teleported) {
            self.positions.push_jump(time, position);
        } else {
            self.positions.push(time, position);
        }
    }

    fn seen(&self, time: Option<Duration>) -> Option<Seen<'_, G>> {
        let (look, position) = match time {
            Some(time) => (self.looks.at(time), self.positions.sample(time, lerp)),
            None => (self.looks.latest(), self.positions.latest().copied()),
        };
        let (size, view) = look?.as_ref()?;
        Some(Seen {
            id: self.id,
            player: None,
            position: position?,
            size: *size,
            view,
        })
    }
}

pub(super) fn lerp(from: &[f64; 2], to: &[f64; 2], t: f64) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * t)
}
