use tilewire_world::TileMap;

use super::contents::Contents;
use super::format::{CAUSE, Entries, TICK, decode_tick};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::World;
use crate::old_value::StateKind;
use crate::simulation::{Cause, Simulation};
use crate::state::StateHash;

/// A simulation that follows a replay. Where other rules have led it astray, the next keyframe
/// puts it right.
pub(super) struct Cursor<G: Game> {
    pub(super) simulation: Simulation<G>,
    entries: Entries,
    /// The index of the keyframe that was last passed, and its tiles.
    keyframe: (usize, TileMap<G::Tile>),
}

/// What a cursor has just passed.
pub(super) enum Passed<'a> {
    Cause(Cause<'a>),
    /// With the hash that was recorded after it, if one was.
    Tick(Option<StateHash>),
    /// With the state in which the world differed from it. If in any, the world was replaced.
    Keyframe(Vec<StateKind>),
}

/// What was passed, and the world with the events that it caused.
type Step<'a, G> = Option<(Passed<'a>, &'a mut World<G>)>;

impl<G: Game> Cursor<G> {
    /// A cursor at the keyframe that has this index.
    pub(super) fn at_keyframe(replay: &Contents<G>, index: usize) -> Result<Self, FileError> {
        let tiles = replay.tiles_at(index.saturating_sub(1));
        let loaded = tiles.and_then(|tiles| replay.keyframe(index, tiles));
        let (world, entries) = loaded.map_err(|error| replay.error(error))?;
        Ok(Self {
            keyframe: (index, world.terrain.map.clone()),
            simulation: Simulation::new(world),
            entries,
        })
    }

    /// A cursor at the start of `tick`, or as near to it as the replay allows.
    pub(super) fn at(replay: &Contents<G>, tick: u64) -> Result<Self, FileError> {
        let passed = (replay.keyframes).partition_point(|(_, clock)| clock.tick() <= tick);
        let mut cursor = Self::at_keyframe(replay, passed.saturating_sub(1))?;
        let goal = tick.min(replay.end.tick());
        while replay.obstacle.is_none()
            && cursor.tick() < goal
            && let Some((_, world)) = cursor.next(replay)?
        {
            world.events.queue.clear();
        }
        Ok(cursor)
    }

    pub(super) fn tick(&self) -> u64 {
        self.simulation.world.clock.tick()
    }

    pub(super) fn is_before_keyframe(&self, replay: &Contents<G>) -> bool {
        let next = replay.keyframes.get(self.keyframe.0 + 1);
        next.is_some_and(|&(offset, _)| self.entries.offset() == Some(offset))
    }

    /// Carries out the next entry, if there is one.
    pub(super) fn next<'a>(
        &'a mut self,
        replay: &'a Contents<G>,
    ) -> Result<Step<'a, G>, FileError> {
        self.step(replay).map_err(|error| replay.error(error))
    }

    fn step<'a>(&'a mut self, replay: &'a Contents<G>) -> Result<Step<'a, G>, FileErrorKind> {
        let passed = if self.is_before_keyframe(replay) {
            Passed::Keyframe(self.pass_keyframe(replay)?)
        } else {
            match self.entries.next(&replay.bytes)? {
                Some(entry) if entry.kind == CAUSE => {
                    let cause = entry.decode()?;
                    self.simulation.happen(cause);
                    Passed::Cause(cause)
                }
                Some(entry) if entry.kind == TICK => {
                    let tick = decode_tick::<G>(entry.payload, replay.version);
                    let (orders, hash) = tick.map_err(|error| entry.unreadable(error))?;
                    self.simulation.tick(&orders, |_| {});
                    Passed::Tick(hash)
                }
                _ => return Ok(None),
            }
        };
        Ok(Some((passed, &mut self.simulation.world)))
    }

    fn pass_keyframe(&mut self, replay: &Contents<G>) -> Result<Vec<StateKind>, FileErrorKind> {
        let index = self.keyframe.0 + 1;
        let (world, entries) = replay.keyframe(index, self.keyframe.1.clone())?;
        (self.keyframe, self.entries) = ((index, world.terrain.map.clone()), entries);
        let differences = (self.simulation.world.state_hash()?).differences(&world.state_hash()?);
        if !differences.is_empty() {
            self.simulation = Simulation::new(world);
        }
        Ok(differences)
    }
}
