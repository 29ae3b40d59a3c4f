use super::contents::Contents;
use super::format::{CAUSE, Entries, TICK, decode_tick};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::{MAIN_ROOM, Rooms};
use crate::old_value::StateKind;
use crate::simulation::{Cause, Simulation};
use crate::state::{Maps, StateHash, maps_of};
use crate::workers::Workers;

/// A simulation that follows a replay. Where other rules have led it astray, the next keyframe
/// puts it right.
pub(super) struct Cursor<G: Game> {
    pub(super) simulation: Simulation<G>,
    entries: Entries,
    /// The index of the keyframe that was last passed, and its maps.
    keyframe: (usize, Maps<G::Tile>),
    /// Whether the next keyframe is the record of an edit.
    is_edited: bool,
}

/// What a cursor has just passed.
pub(super) enum Passed {
    Cause,
    /// With the hash that was recorded after it, if one was.
    Tick(Option<StateHash>),
    /// With the state in which the rooms differed from it. If in any, they were replaced.
    Keyframe(Vec<StateKind>),
    /// The same, of a keyframe that is meant to differ.
    Edit(Vec<StateKind>),
}

impl<G: Game> Cursor<G> {
    /// A cursor at the keyframe that has this index.
    pub(super) fn at_keyframe(replay: &Contents<G>, index: usize) -> Result<Self, FileError> {
        let maps = replay.maps_at(index.saturating_sub(1));
        let loaded = maps.and_then(|maps| replay.keyframe(index, maps));
        let (rooms, entries) = loaded.map_err(|error| replay.error(error))?;
        Ok(Self {
            keyframe: (index, maps_of(&rooms)),
            is_edited: false,
            simulation: Simulation::resume(rooms),
            entries,
        })
    }

    /// A cursor at the start of `tick`, or as near to it as the replay allows.
    pub(super) fn at(replay: &Contents<G>, tick: u64) -> Result<Self, FileError> {
        let passed = (replay.keyframes).partition_point(|(_, clock)| clock.tick() <= tick);
        let mut cursor = Self::at_keyframe(replay, passed.saturating_sub(1))?;
        let goal = tick.min(replay.end.tick());
        while replay.obstacle.is_none() && cursor.tick() < goal && cursor.skip(replay)?.is_some() {}
        Ok(cursor)
    }

    pub(super) fn tick(&self) -> u64 {
        self.rooms().clock().tick()
    }

    pub(super) fn rooms(&self) -> &Rooms<G> {
        &self.simulation.rooms
    }

    pub(super) fn is_before_keyframe(&self, replay: &Contents<G>) -> bool {
        let next = replay.keyframes.get(self.keyframe.0 + 1);
        next.is_some_and(|&(offset, _)| self.entries.offset() == Some(offset))
    }

    /// Carries out the next entry, if there is one. The rooms keep its news.
    pub(super) fn next(&mut self, replay: &Contents<G>) -> Result<Option<Passed>, FileError> {
        self.step(replay).map_err(|error| replay.error(error))
    }

    /// The same, for when nobody watches.
    pub(super) fn skip(&mut self, replay: &Contents<G>) -> Result<Option<Passed>, FileError> {
        let passed = self.next(replay);
        self.simulation.rooms.take_news().for_each(drop);
        passed
    }

    fn step(&mut self, replay: &Contents<G>) -> Result<Option<Passed>, FileErrorKind> {
        if self.is_before_keyframe(replay) {
            let differences = self.pass_keyframe(replay)?;
            return Ok(Some(match std::mem::take(&mut self.is_edited) {
                true => Passed::Edit(differences),
                false => Passed::Keyframe(differences),
            }));
        }
        Ok(match self.entries.next(&replay.bytes)? {
            Some(entry) if entry.kind == CAUSE => {
                let cause = entry.decode()?;
                self.is_edited = matches!(cause, Cause::Edit);
                self.simulation.happen(cause);
                Some(Passed::Cause)
            }
            Some(entry) if entry.kind == TICK => {
                let tick = decode_tick::<G>(entry.payload, replay.version);
                let (input, hash) = tick.map_err(|error| entry.unreadable(error))?;
                self.simulation.tick(&input, &mut Workers::one(), |_| {});
                Some(Passed::Tick(hash))
            }
            _ => None,
        })
    }

    fn pass_keyframe(&mut self, replay: &Contents<G>) -> Result<Vec<StateKind>, FileErrorKind> {
        let index = self.keyframe.0 + 1;
        let (rooms, entries) = replay.keyframe(index, self.keyframe.1.clone())?;
        (self.keyframe, self.entries) = ((index, maps_of(&rooms)), entries);
        let differences = (self.rooms().state_hash()?).differences(&rooms.state_hash()?);
        // No hash covers this, and an edit may have changed it.
        let [was_awake, is_awake] = [self.rooms(), &rooms].map(|it| it.is_awake(MAIN_ROOM));
        if !differences.is_empty() || was_awake != is_awake {
            self.simulation = Simulation::resume(rooms);
        }
        Ok(differences)
    }
}
