use std::ops::Range;

use tilewire_codec::EncodeError;

use super::contents::Contents;
use super::cursor::{Cursor, Passed};
use super::verify_error::{RuleChange, VerifyError};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::old_value::StateKind;
use crate::simulation::Simulation;
use crate::state::{ENGINE_REVISION, Loader, Maps, Origin, Snapshot, StateHash, maps_of};

pub(super) fn verify<G: Game>(replay: &Contents<G>) -> Result<StateHash, VerifyError> {
    let mut cursor = first_cursor(replay)?;
    // A hash is of a value's bytes, which a migration changes.
    let compares_hashes = replay.origin.data_version == G::DATA_VERSION;
    if !compares_hashes && replay.keyframes.len() == 1 {
        return Err(other_data_version(replay));
    }
    let mut spans = Spans::starting_at(cursor.tick());
    let mut last = None;
    loop {
        if last.is_none() && cursor.tick() == replay.end.tick() {
            last = Some(hash(replay, cursor.rooms())?);
        }
        let Some(passed) = cursor.skip(replay)? else {
            break;
        };
        let (kinds, is_keyframe) = match passed {
            Passed::Tick(Some(recorded)) if compares_hashes => {
                (hash(replay, cursor.rooms())?.differences(&recorded), false)
            }
            Passed::Keyframe(kinds) => (kinds, true),
            _ => continue,
        };
        let ticks_run = cursor.tick();
        if !kinds.is_empty() {
            if replay.is_current() {
                let tick = ticks_run.saturating_sub(1);
                return Err(VerifyError::Diverged { tick, kinds });
            }
            spans.differs_at(ticks_run);
        }
        if kinds.is_empty() || is_keyframe {
            spans.exact_at = ticks_run;
        }
    }
    if spans.list.is_empty() {
        return Ok(last.expect("the index counted the same ticks"));
    }
    Err(VerifyError::OtherRules {
        spans: spans.list,
        change: change_since(replay),
    })
}

pub(super) fn check_determinism<G: Game>(replay: &Contents<G>) -> Result<(), VerifyError> {
    if replay.origin.revision != G::REVISION {
        let (recorded, current) = (replay.origin.revision, G::REVISION);
        return Err(VerifyError::Revision { recorded, current });
    }
    if replay.origin.data_version != G::DATA_VERSION {
        return Err(other_data_version(replay));
    }
    let start = || first_cursor(replay);
    let [mut first, mut second, mut reloaded] = [start()?, start()?, start()?];
    let loader = Loader::new(replay.loader.game.clone(), &Origin::of::<G>());
    let mut saved_maps = replay.first_maps.clone();
    while let Some(passed) = first.skip(replay)? {
        second.skip(replay)?;
        reloaded.skip(replay)?;
        if let Passed::Tick(_) = passed {
            let (expected, tick) = (hash(replay, first.rooms())?, first.tick().saturating_sub(1));
            let differences = |cursor: &Cursor<G>| -> Result<Vec<StateKind>, FileError> {
                Ok(hash(replay, cursor.rooms())?.differences(&expected))
            };
            let kinds = differences(&second)?;
            if !kinds.is_empty() {
                return Err(VerifyError::NotRepeatable { tick, kinds });
            }
            let rooms = reload(reloaded.rooms(), saved_maps, &loader);
            reloaded.simulation = Simulation::resume(rooms.map_err(|it| unencodable(replay, it))?);
            saved_maps = maps_of(reloaded.rooms());
            let kinds = differences(&reloaded)?;
            if !kinds.is_empty() {
                return Err(VerifyError::LostInSave { tick, kinds });
            }
        }
    }
    verify(replay).map(drop)
}

/// The ticks that may differ from the recording.
struct Spans {
    list: Vec<Range<u64>>,
    /// The world was as recorded when this many ticks had run.
    exact_at: u64,
}

impl Spans {
    fn starting_at(exact_at: u64) -> Self {
        let list = Vec::new();
        Self { list, exact_at }
    }

    fn differs_at(&mut self, ticks_run: u64) {
        match self.list.last_mut() {
            Some(last) if last.end >= self.exact_at => last.end = ticks_run,
            _ => (self.list).push(self.exact_at.min(ticks_run.saturating_sub(1))..ticks_run),
        }
    }
}

fn first_cursor<G: Game>(replay: &Contents<G>) -> Result<Cursor<G>, VerifyError> {
    match &replay.obstacle {
        Some(obstacle) => Err(VerifyError::CannotSimulate(obstacle.clone())),
        None => Ok(Cursor::at_keyframe(replay, 0)?),
    }
}

fn change_since<G: Game>(replay: &Contents<G>) -> RuleChange {
    let origin = &replay.origin;
    if origin.revision != G::REVISION {
        RuleChange::Revision(origin.revision, G::REVISION)
    } else if origin.data_version != G::DATA_VERSION {
        RuleChange::DataVersion(origin.data_version, G::DATA_VERSION)
    } else {
        RuleChange::EngineRevision(origin.engine_revision, ENGINE_REVISION)
    }
}

fn other_data_version<G: Game>(replay: &Contents<G>) -> VerifyError {
    let (recorded, current) = (replay.origin.data_version, G::DATA_VERSION);
    VerifyError::DataVersion { recorded, current }
}

/// The rooms after a save and a load. Chunks that are still as in `saved` have been through one.
fn reload<G: Game>(
    rooms: &Rooms<G>,
    saved: Maps<G::Tile>,
    loader: &Loader<G>,
) -> Result<Rooms<G>, EncodeError> {
    let snapshot = Snapshot::of(rooms)?;
    let rooms = snapshot.keyframe(&saved).rooms(loader, saved.clone());
    rooms.map_err(|error| EncodeError::invalid(format_args!("it does not decode again: {error}")))
}

fn hash<G: Game>(replay: &Contents<G>, rooms: &Rooms<G>) -> Result<StateHash, FileError> {
    (rooms.state_hash()).map_err(|error| unencodable(replay, error))
}

fn unencodable<G: Game>(replay: &Contents<G>, error: EncodeError) -> FileError {
    replay.error(FileErrorKind::Encode(error))
}
