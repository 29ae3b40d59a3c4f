use std::collections::BTreeMap;
use std::io::Write;

use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Varint, decode, encode};
use tilewire_world::{Chunk, ChunkPos, Tile, TileMap};

use super::migration::Loader;
use super::sections;
use crate::file::FileErrorKind;
use crate::game::Game;
use crate::game_world::{MAIN_ROOM, RoomName, Rooms, World};

/// Each room's tiles.
pub(crate) type Maps<T> = BTreeMap<RoomName, TileMap<T>>;

pub(crate) fn maps_of<G: Game>(rooms: &Rooms<G>) -> Maps<G::Tile> {
    let entry = |world: &World<G>| (world.room.clone(), world.terrain.map.clone());
    rooms.iter().map(entry).collect()
}

/// The tick's part in a [`Snapshot`]: cheap to take, and safe to hand to another thread.
pub(crate) struct Capture<T> {
    /// Its state lacks the absent players.
    snapshot: Snapshot<T>,
    /// Each room's, with their place in that state.
    absent: Vec<(usize, WriteAbsent)>,
}

type WriteAbsent = Box<dyn FnOnce(&mut Vec<u8>) -> Result<(), EncodeError> + Send>;

impl<T: Tile> Capture<T> {
    pub(crate) fn of<G: Game<Tile = T>>(all: &Rooms<G>) -> Result<Self, EncodeError> {
        let (mut state, mut rooms, mut absent) = (Vec::new(), Vec::new(), Vec::new());
        let others = all.iter().filter(|world| world.room() != MAIN_ROOM);
        for world in std::iter::once(all.main()).chain(others) {
            let players = world.absent.clone();
            let write: WriteAbsent = Box::new(move |out| sections::write_absent(&players, out));
            absent.push((sections::write(world, &mut state)?, write));
            rooms.push((world.room.clone(), !all.is_awake(world.room())));
        }
        let maps = maps_of(all);
        let snapshot = Snapshot { state, rooms, maps };
        Ok(Self { snapshot, absent })
    }

    /// Encodes the absent players, who may be many more than those who play.
    pub(crate) fn finish(self) -> Result<Snapshot<T>, EncodeError> {
        let (rest, mut copied) = (&self.snapshot.state, 0);
        let mut state = Vec::with_capacity(rest.len());
        for (place, write_absent) in self.absent {
            state.extend_from_slice(&rest[std::mem::replace(&mut copied, place)..place]);
            write_absent(&mut state)?;
        }
        state.extend_from_slice(&rest[copied..]);
        Ok(Snapshot {
            state,
            ..self.snapshot
        })
    }
}

/// All rooms at one moment.
pub(crate) struct Snapshot<T> {
    state: Vec<u8>,
    /// In the order of `state`, each with whether it sleeps.
    rooms: Vec<(RoomName, bool)>,
    pub(crate) maps: Maps<T>,
}

impl<T: Tile> Snapshot<T> {
    pub(crate) fn of<G: Game<Tile = T>>(all: &Rooms<G>) -> Result<Self, EncodeError> {
        Capture::of(all)?.finish()
    }

    /// Compresses the chunks that `bases` lack.
    pub(crate) fn keyframe<'a>(&'a self, bases: &'a Maps<T>) -> Keyframe<'a> {
        let store = |(pos, chunk): (ChunkPos, &'a Chunk<T>)| StoredChunk {
            position: [pos.x, pos.y],
            bytes: chunk.compressed(),
        };
        let rooms = self.rooms.iter().map(|(name, is_asleep)| {
            let tiles = &self.maps[name];
            let (size, layers) = (tiles.size(), tiles.layers());
            let chunks = match bases.get(name).filter(|base| fits(base, size, layers)) {
                Some(base) => tiles.chunks_changed_since(base).map(store).collect(),
                None => tiles.chunks().map(store).collect(),
            };
            let map = StoredMap {
                size,
                layers,
                chunks,
            };
            (&**name, *is_asleep, map)
        });
        Keyframe {
            state: &self.state,
            rooms: rooms.collect(),
        }
    }
}

/// The rooms as they stand in a file: all their state, and some or all of their chunks.
#[derive(Decode)]
pub(crate) struct Keyframe<'a> {
    pub(crate) state: &'a [u8],
    /// Each with its name, and whether it sleeps. The main room is first.
    rooms: Vec<(&'a str, bool, StoredMap<'a>)>,
}

#[derive(Decode)]
struct StoredMap<'a> {
    size: [i32; 2],
    layers: u8,
    chunks: Vec<StoredChunk<'a>>,
}

#[derive(Encode, Decode)]
struct StoredChunk<'a> {
    #[wire(with = [Varint; 2])]
    position: [i32; 2],
    bytes: &'a [u8],
}

/// What stands before a list.
#[derive(Encode)]
struct Length(#[wire(with = Varint)] u64);

impl<'a> Keyframe<'a> {
    /// Encodes it a chunk at a time.
    ///
    /// A buffer for the whole would be as large as the save. The allocator keeps such a block when it
    /// is freed, and puts small things in it, so that a later save needs another.
    pub(crate) fn write_to(&self, out: &mut dyn Write) -> Result<(), FileErrorKind> {
        fn put(
            value: &impl Encode,
            scratch: &mut Vec<u8>,
            out: &mut dyn Write,
        ) -> Result<(), FileErrorKind> {
            scratch.clear();
            encode(value, scratch)?;
            Ok(out.write_all(scratch)?)
        }
        let scratch = &mut Vec::new();
        put(&Length(self.state.len() as u64), scratch, out)?;
        out.write_all(self.state)?;
        put(&Length(self.rooms.len() as u64), scratch, out)?;
        for (name, is_asleep, map) in &self.rooms {
            let chunks = Length(map.chunks.len() as u64);
            put(
                &(name, is_asleep, map.size, map.layers, chunks),
                scratch,
                out,
            )?;
            map.chunks
                .iter()
                .try_for_each(|chunk| put(chunk, scratch, out))?;
        }
        Ok(())
    }

    /// Format 1 has one room.
    pub(crate) fn from_format_1(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let (state, map) = decode(bytes)?;
        let rooms = vec![(MAIN_ROOM, false, map)];
        Ok(Self { state, rooms })
    }

    /// The whole maps: this keyframe's chunks, over those of the one before it.
    pub(crate) fn maps<G: Game>(
        &self,
        loader: &Loader<G>,
        mut bases: Maps<G::Tile>,
    ) -> Result<Maps<G::Tile>, DecodeError> {
        let rooms = self.rooms.iter();
        rooms
            .map(|(name, _, map)| Ok(((*name).into(), map.load(loader, bases.remove(*name))?)))
            .collect()
    }

    /// The rooms, on the maps that [`maps`](Self::maps) gives.
    pub(crate) fn rooms<G: Game>(
        &self,
        loader: &Loader<G>,
        mut bases: Maps<G::Tile>,
    ) -> Result<Rooms<G>, DecodeError> {
        let mut state = Reader::new(self.state);
        let mut load = |name: &str, map: &StoredMap<'_>| {
            let mut world = World::new(loader.game.clone(), map.load(loader, bases.remove(name))?);
            sections::read(&mut state, loader, &mut world).map(|()| world)
        };
        let Some(((MAIN_ROOM, is_asleep, map), others)) = self.rooms.split_first() else {
            return Err(DecodeError::invalid("the main room is missing"));
        };
        let mut rooms = Rooms::new(load(MAIN_ROOM, map)?, *is_asleep);
        for (name, is_asleep, map) in others {
            let world = load(name, map)?;
            let last_player = rooms.main().entities.last_player;
            let is_misplaced = |&(id, _): &_| id > last_player || rooms.of_player(id).is_some();
            if world.entities.players.iter().any(is_misplaced) {
                return Err(DecodeError::invalid("a player's id is used twice"));
            }
            (rooms.insert(name, world, *is_asleep)).map_err(DecodeError::invalid)?;
        }
        state.finish().map(|()| rooms)
    }
}

impl StoredMap<'_> {
    fn load<G: Game>(
        &self,
        loader: &Loader<G>,
        base: Option<TileMap<G::Tile>>,
    ) -> Result<TileMap<G::Tile>, DecodeError> {
        let mut map = match base.filter(|base| fits(base, self.size, self.layers)) {
            Some(base) => base,
            None => TileMap::unloaded(self.size, self.layers).map_err(DecodeError::invalid)?,
        };
        let mut last: Option<(&[u8], Chunk<G::Tile>)> = None;
        for &StoredChunk {
            position: [x, y],
            bytes,
        } in &self.chunks
        {
            // A stretch of sky or of plain rock shares one chunk.
            let chunk = match last {
                Some((last_bytes, chunk)) if last_bytes == bytes => chunk,
                _ => decompress(bytes, self.layers, loader)?,
            };
            last = Some((bytes, chunk.clone()));
            if !map.load(ChunkPos { x, y }, Some(chunk)) {
                return Err(DecodeError::invalid("a chunk does not fit the map"));
            }
        }
        if !map.is_whole() {
            return Err(DecodeError::invalid("a chunk is missing"));
        }
        Ok(map)
    }
}

/// Whether a room's earlier map can be the base of one that has this size.
fn fits<T: Tile>(base: &TileMap<T>, size: [i32; 2], layers: u8) -> bool {
    (base.size(), base.layers()) == (size, layers)
}

fn decompress<G: Game>(
    bytes: &[u8],
    layers: u8,
    loader: &Loader<G>,
) -> Result<Chunk<G::Tile>, DecodeError> {
    let mut failure = None;
    let chunk = Chunk::decompress(bytes, layers, |id| {
        let id = loader.tile_id(id).map_err(|error| failure = Some(error));
        id.ok()?.try_into().ok()
    });
    chunk.map_err(|error| failure.unwrap_or_else(|| DecodeError::invalid(error)))
}
