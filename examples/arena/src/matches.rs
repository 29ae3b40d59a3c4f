//! Several matches on one server, each in a room of its own.

use tilewire::codec::{DecodeError, EncodeError, Reader, Writer};
use tilewire::{Aabb, Body, Decode, Encode, MAIN_ROOM, RoomError, Rooms, World};

use crate::fighter::{self, Wound};
use crate::game::{Arena, Thing};

/// The players in a full match.
pub const MATCH_SIZE: usize = 8;
/// How the name of a room begins that only holds a map.
const MAP_ROOM: &str = "map-";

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
    let open = matches(rooms).filter(|world| size(world) < MATCH_SIZE);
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
        None => (matches(rooms).min_by_key(size))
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

/// The first of these maps, with the others to follow it round by round.
///
/// Each waits in a room that sleeps. So it costs no time, and a replay needs no map file.
pub fn take_turns(first: World<Arena>, others: Vec<World<Arena>>) -> World<Arena> {
    if others.is_empty() {
        return first;
    }
    let mut main = fresh_copy(&first);
    for (number, map) in (0..=u16::MAX).zip([first].into_iter().chain(others)) {
        main.with_rooms(move |rooms| rooms.add(&map_room(number), map));
    }
    main
}

/// Starts every match afresh, on the level of `new`.
pub fn change_level(rooms: &mut Rooms<Arena>, new: World<Arena>) -> Result<(), RoomError> {
    change_each(rooms, |world| restart(world, fresh_copy(&new)))
}

/// Starts a match afresh on the next map, or on its own if there are no others.
pub(crate) fn go_to_next_map(rooms: &mut Rooms<Arena>, name: &str) -> Result<(), RoomError> {
    let next = rooms.get(name)?.global.round.map.saturating_add(1);
    let next = if rooms.contains(&map_room(next)) {
        next
    } else {
        0
    };
    let new = fresh_copy(rooms.get(&map_room(next)).or(rooms.get(name))?);
    let world = rooms.get_mut(name)?;
    world.global.round.map = next;
    restart(world, new);
    Ok(())
}

pub(crate) fn change_each(
    rooms: &mut Rooms<Arena>,
    mut change: impl FnMut(&mut World<Arena>),
) -> Result<(), RoomError> {
    for name in Vec::from_iter(matches(rooms).map(|world| world.room().to_owned())) {
        change(rooms.get_mut(&name)?);
    }
    Ok(())
}

fn map_room(number: u16) -> String {
    format!("{MAP_ROOM}{number}")
}

fn matches(rooms: &Rooms<Arena>) -> impl Iterator<Item = &World<Arena>> {
    rooms.iter().filter(|it| !it.room().starts_with(MAP_ROOM))
}

/// Replaces a match's world, and keeps its settings.
fn restart(world: &mut World<Arena>, mut new: World<Arena>) {
    new.server_only.max_matches = world.server_only.max_matches;
    new.global.round = world.global.round;
    new.global.round.on_break = None;
    // Players keep their state in a new world, so give them that of a new life.
    let (_, alive) = fighter::fresh(world);
    for entity in world.entities.iter_mut() {
        if let Some(player) = entity.player_mut() {
            player.owned = player.owned.restocked();
            entity.state = alive;
        }
    }
    *world = new;
}

/// The same level, with no fight in it.
fn fresh_copy(old: &World<Arena>) -> World<Arena> {
    let mut world = World::new(Arena, old.terrain.tiles().clone());
    world.server_only = old.server_only.clone();
    world.global.lift = old.global.lift;
    world.global.round = old.global.round;
    world.global.round.on_break = None;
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
