use tilewire_world::TileMap;

use super::{CAUSE, KEYFRAME, Replay, TICK};
use crate::file::{Record, Records};
use crate::simulation::{Cause, OrdersOf, Simulation};
use crate::state::Keyframe;
use crate::{FileError, FileErrorKind, Game, StateHash, World};

/// A simulation that follows a replay.
pub(super) struct Cursor<G: Game> {
    pub(super) simulation: Simulation<G>,
    /// Where the next record begins.
    offset: usize,
}

/// The record that a cursor has just passed.
pub(super) enum Passed<'a> {
    Cause(Cause<'a>),
    /// With the hash that was recorded after it, if one was.
    Tick(Option<StateHash>),
    Keyframe(Record<'a>),
}

impl<G: Game> Cursor<G> {
    /// A cursor at the keyframe that has this index.
    pub(super) fn at_keyframe(replay: &Replay<G>, index: usize) -> Result<Self, FileError> {
        let load = || -> Result<Self, FileErrorKind> {
            let keyframes = &replay.0.index.keyframes;
            let records = |index: usize| Records::resume(&replay.0.bytes, keyframes[index].0);
            let mut tiles = replay.0.first_tiles.clone();
            for earlier in 1..=index {
                tiles = tiles_after(records(earlier).expect(KEYFRAME)?, tiles, replay)?;
            }
            let mut records = records(index);
            Ok(Self {
                simulation: Simulation::new(world_in(records.expect(KEYFRAME)?, tiles, replay)?),
                offset: records.offset,
            })
        };
        load().map_err(|error| replay.error(error))
    }

    /// A cursor at the start of `tick`, or as near to it as the replay allows.
    pub(super) fn at(replay: &Replay<G>, tick: u64) -> Result<Self, FileError> {
        let passed = replay
            .keyframes()
            .take_while(|&keyframe| keyframe <= tick)
            .count();
        let mut cursor = Self::at_keyframe(replay, passed.saturating_sub(1))?;
        let goal = tick.min(replay.ticks().end);
        while replay.can_simulate() && cursor.tick() < goal && cursor.next(replay)?.is_some() {
            cursor.simulation.world.events.queue.clear();
        }
        Ok(cursor)
    }

    pub(super) fn tick(&self) -> u64 {
        self.simulation.world.clock.tick()
    }

    /// Carries out the next record, if there is one. Its events are left in the world.
    pub(super) fn next<'a>(
        &mut self,
        replay: &'a Replay<G>,
    ) -> Result<Option<Passed<'a>>, FileError> {
        let mut records = Records::resume(&replay.0.bytes, self.offset);
        let passed = records
            .next()
            .and_then(|record| record.map_or(Ok(None), |record| self.carry_out(record)));
        self.offset = records.offset;
        passed.map_err(|error| replay.error(error))
    }

    fn carry_out<'a>(&mut self, record: Record<'a>) -> Result<Option<Passed<'a>>, FileErrorKind> {
        Ok(match record.kind {
            CAUSE => {
                let cause = record.decode()?;
                self.simulation.happen(cause);
                Some(Passed::Cause(cause))
            }
            TICK => {
                let (orders, hash): (OrdersOf<G>, _) = record.decode()?;
                self.simulation.tick(&orders, |_| {});
                Some(Passed::Tick(hash))
            }
            KEYFRAME => Some(Passed::Keyframe(record)),
            _ => None,
        })
    }
}

/// The tiles in a keyframe, given those in the one before it.
pub(super) fn tiles_after<G: Game>(
    keyframe: Record<'_>,
    before: TileMap<G::Tile>,
    replay: &Replay<G>,
) -> Result<TileMap<G::Tile>, FileErrorKind> {
    let tiles = keyframe
        .decode::<Keyframe<'_>>()?
        .tiles(&replay.loader(), Some(before));
    tiles.map_err(|error| keyframe.unreadable(error))
}

pub(super) fn world_in<G: Game>(
    keyframe: Record<'_>,
    tiles: TileMap<G::Tile>,
    replay: &Replay<G>,
) -> Result<World<G>, FileErrorKind> {
    let world = keyframe
        .decode::<Keyframe<'_>>()?
        .world(&replay.loader(), tiles);
    world.map_err(|error| keyframe.unreadable(error))
}
