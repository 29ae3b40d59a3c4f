//! A replay's bytes, and what one pass over them finds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flate2::write::DeflateDecoder;

use super::format::{
    CAUSE, END, Entries, FORMAT, KEYFRAME, PLAIN_KEYFRAME, TICK, decode_tick, unpack,
};
use crate::clock::Clock;
use crate::file::{FileError, FileErrorKind, Record, Records};
use crate::game::Game;
use crate::game_world::{Entity, Rooms};
use crate::names::printable;
use crate::simulation::Cause;
use crate::state::{ENGINE_REVISION, Keyframe, Loader, Maps, Origin, maps_of};

pub(super) struct Contents<G: Game> {
    pub(super) bytes: Vec<u8>,
    /// Of the format.
    pub(super) version: u32,
    pub(super) origin: Origin,
    pub(super) loader: Loader<G>,
    path: Option<PathBuf>,
    pub(super) first_maps: Maps<G::Tile>,
    /// Each keyframe's offset and clock. There is at least one.
    pub(super) keyframes: Vec<(usize, Clock)>,
    pub(super) end: Clock,
    pub(super) players: BTreeSet<String>,
    pub(super) is_complete: bool,
    /// Why this game cannot read the inputs or the actions, if it cannot.
    pub(super) obstacle: Option<String>,
}

impl<G: Game> Contents<G> {
    pub(super) fn read(
        game: G,
        bytes: Vec<u8>,
        path: Option<&Path>,
    ) -> Result<Self, FileErrorKind> {
        let mut records = Records::open(&bytes, &FORMAT)?;
        let origin = Origin::read::<G>(&mut records)?;
        let loader = Loader::new(game, &origin);
        let first = records.expect(match records.version() {
            1 => PLAIN_KEYFRAME,
            _ => KEYFRAME,
        })?;
        let rooms = rooms_in(first, &loader, Maps::new())?;
        let entries = Entries::at(records.offset);
        let present = rooms.iter().flat_map(|world| world.entities.players());
        let present = present.filter_map(Entity::player);
        let change = origin.check_controls::<G>().err();
        let mut contents = Self {
            path: path.map(Path::to_owned),
            keyframes: vec![(first.offset, rooms.clock())],
            end: rooms.clock(),
            players: present.map(|player| player.name.clone()).collect(),
            is_complete: false,
            obstacle: change.map(|change| format!("its inputs or actions have changed: {change}")),
            first_maps: maps_of(&rooms),
            bytes: Vec::new(),
            version: records.version(),
            origin,
            loader,
        };
        contents.index(entries, &bytes)?;
        Ok(Self { bytes, ..contents })
    }

    /// Whether the rules, the data and the engine are all those that recorded it.
    pub(super) fn is_current(&self) -> bool {
        let origin = &self.origin;
        (origin.revision, origin.data_version, origin.engine_revision)
            == (G::REVISION, G::DATA_VERSION, ENGINE_REVISION)
    }

    /// The maps in the keyframe that has this index.
    pub(super) fn maps_at(&self, index: usize) -> Result<Maps<G::Tile>, FileErrorKind> {
        (1..=index).try_fold(self.first_maps.clone(), |bases, index| {
            let record = self.keyframe_record(index)?.0;
            let maps = keyframe_in(record)?.maps(&self.loader, bases);
            maps.map_err(|error| record.unreadable(error))
        })
    }

    /// The rooms in the keyframe that has this index, given the maps of the one before it, and the
    /// entries that follow.
    pub(super) fn keyframe(
        &self,
        index: usize,
        bases: Maps<G::Tile>,
    ) -> Result<(Rooms<G>, Entries), FileErrorKind> {
        let (record, end) = self.keyframe_record(index)?;
        let rooms = rooms_in(record, &self.loader, bases)?;
        if rooms.clock() != self.keyframes[index].1 {
            return Err(record.unreadable("the keyframe is of another tick"));
        }
        Ok((rooms, Entries::at(end)))
    }

    pub(super) fn error(&self, kind: FileErrorKind) -> FileError {
        kind.at(self.path.as_deref())
    }

    fn keyframe_record(&self, index: usize) -> Result<(Record<'_>, usize), FileErrorKind> {
        let mut records = Records::resume(&self.bytes, self.keyframes[index].0);
        let record = records.next()?.expect("the index has found it");
        Ok((record, records.offset))
    }

    fn index(&mut self, mut entries: Entries, bytes: &[u8]) -> Result<(), FileErrorKind> {
        while !self.is_complete
            && let Some(record) = entries.next(bytes)?
        {
            match record.kind {
                KEYFRAME | PLAIN_KEYFRAME => self.keyframes.push((record.offset, self.end)),
                CAUSE => match record.decode()? {
                    Cause::Join { name, .. } => drop(self.players.insert(printable(name))),
                    Cause::Rates(rates) => self.end.set_rates(rates),
                    _ => {}
                },
                TICK => {
                    self.check_tick(record);
                    self.end.finish_tick();
                }
                END => self.is_complete = true,
                kind => return Err(record.unreadable(format_args!("there is no kind {kind}"))),
            }
        }
        match entries.offset() {
            Some(offset) if self.is_complete => Records::resume(bytes, offset).expect_end(),
            _ => Ok(()),
        }
    }

    fn check_tick(&mut self, record: Record<'_>) {
        if self.obstacle.is_none()
            && let Err(error) = decode_tick::<G>(record.payload, self.version)
        {
            let tick = self.end.tick();
            self.obstacle = Some(format!(
                "an input or an action of tick {tick} no longer decodes: {error}"
            ));
        }
    }
}

fn keyframe_in(record: Record<'_>) -> Result<Keyframe<'_>, FileErrorKind> {
    match record.kind {
        PLAIN_KEYFRAME => {
            Keyframe::from_format_1(record.payload).map_err(|it| record.unreadable(it))
        }
        _ => record.decode(),
    }
}

fn rooms_in<G: Game>(
    record: Record<'_>,
    loader: &Loader<G>,
    bases: Maps<G::Tile>,
) -> Result<Rooms<G>, FileErrorKind> {
    let mut stream = DeflateDecoder::new(Vec::new());
    let mut keyframe = keyframe_in(record)?;
    if record.kind == KEYFRAME {
        let payload = keyframe.state;
        unpack(&mut stream, Record { payload, ..record })?;
        keyframe.state = stream.get_ref();
    }
    (keyframe.rooms(loader, bases)).map_err(|error| record.unreadable(error))
}
