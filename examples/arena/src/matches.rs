//! Several matches on one server, each in a room of its own.

use tilewire::codec::{DecodeError, EncodeError, Reader, Writer};
use tilewire::{Aabb, Body, Decode, Encode, Entity, MAIN_ROOM, RoomError, Rooms, World};

use crate::fighter::Wound;
use crate::game::{Arena, Thing};

/// The players in a full match.
pub const MATCH_SIZE: usize = 8;

/// What only the server knows of a match.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Where players may start.
    pub spawns: Vec<Aabb>,
    /// The most matches that run side by side. With `None`, all play in one.
    pub max_matches: Option<u16>,
    /// What this step's bullets have hit. It is empty between steps.
    pub(crate) wounds: Vec<Wound>,
}

/// The fullest match that has a place, so that nobody fights alone; or else a new one.
pub(crate) fn choose(rooms: &mut Rooms<Arena>) -> String {
    let Some(max_matches) = rooms.main().server_only.max_matches else {
        return MAIN_ROOM.into();
    };
    let size = |world: &&World<Arena>| world.entities.players().count();
    let open = rooms.iter().filter(|world| size(world) < MATCH_SIZE);
    if let Some(fullest) = open.max_by_key(size) {
        return fullest.room().into();
    }
    let mut names = (2..=max_matches).map(|number| format!("match-{number}"));
    match names.find(|name| !rooms.contains(name)) {
        Some(name) => {
            let added = rooms.add(&name, fresh_copy(rooms.main()));
            added.map_or(MAIN_ROOM.into(), |()| name)
        }
        // The operator has let in more players than the matches hold.
        None => (rooms.iter().min_by_key(size))
            .map_or(MAIN_ROOM, World::room)
            .into(),
    }
}

/// Ends a match once its last player has left.
pub(crate) fn close_if_empty(world: &mut World<Arena>) {
    let name = world.room().to_owned();
    world.with_rooms(move |rooms| {
        let is_over = name != MAIN_ROOM && rooms.get(&name)?.entities.players().next().is_none();
        if is_over { rooms.remove(&name) } else { Ok(()) }
    });
}

/// Starts every match afresh, on the level of `new`.
pub fn change_level(rooms: &mut Rooms<Arena>, mut new: World<Arena>) -> Result<(), RoomError> {
    new.server_only.max_matches = rooms.main().server_only.max_matches;
    let names: Vec<_> = rooms.iter().map(|world| world.room().to_owned()).collect();
    for name in names {
        let world = rooms.get_mut(&name)?;
        // Players keep their state in a new world, so have them all come back to life in it.
        for player in world.entities.iter_mut().filter_map(Entity::player_mut) {
            player.owned.respawn_at = Some(0);
        }
        *world = fresh_copy(&new);
    }
    Ok(())
}

/// The same level, with no fight in it.
fn fresh_copy(old: &World<Arena>) -> World<Arena> {
    let mut world = World::new(Arena, old.terrain.tiles().clone());
    world.server_only = old.server_only.clone();
    world.global.lift = old.global.lift;
    for entity in old.entities.iter() {
        if let Thing::Pickup(supply) | Thing::Restocking { supply, .. } = entity.state {
            let body = Body::new(entity.body.aabb());
            world.entities.spawn(body, Thing::Pickup(supply));
        }
    }
    world
}

/// The limit is left out unless it is set, so a recording from before there was one has the same
/// bytes and hashes, and verifies tick by tick.
impl Encode for Setup {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        self.spawns.encode(writer)?;
        self.max_matches.map_or(Ok(()), |it| it.encode(writer))
    }
}

impl<'de> Decode<'de> for Setup {
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let spawns = reader.read()?;
        let max_matches = (!reader.rest().is_empty()).then(|| reader.read());
        Ok(Self {
            spawns,
            max_matches: max_matches.transpose()?,
            wounds: Vec::new(),
        })
    }
}
