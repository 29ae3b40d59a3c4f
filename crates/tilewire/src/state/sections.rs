//! The layout of all state but the tiles. `docs/formats.md` gives the same in words.

use tilewire_codec::{DecodeError, Encode, EncodeError, Reader, Writer, encode};

use super::migration::Loader;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::{AbsentPlayers, Entity, Player, Trail, Viewpoint, World};
use crate::ids::{EntityId, PlayerId};
use crate::names::is_unprintable;
use crate::old_value::StateKind;

type Written = Result<(), EncodeError>;

/// Leaves out the absent players, and returns where in `out` [they](write_absent) belong.
pub(super) fn write<G: Game>(world: &World<G>, out: &mut Vec<u8>) -> Result<usize, EncodeError> {
    encode(&(world.clock.epoch, world.clock.tick()), out)?;
    write_entities(world, |trail, out| encode(&trail, out), out)?;
    write_players(world, out)?;
    let absent_at = out.len();
    write_value(&world.global, out)?;
    write_value(&world.server_only, out)?;
    Ok(absent_at)
}

/// Fills a new world.
pub(super) fn read<G: Game>(
    reader: &mut Reader<'_>,
    loader: &Loader<G>,
    world: &mut World<G>,
) -> Result<(), DecodeError> {
    world.clock = Clock::at(reader.read()?, reader.read()?);
    read_entities(reader, loader, world)?;
    read_players(reader, loader, world)?;
    read_absent(reader, loader, world)?;
    world.global = loader.load(StateKind::Global, read_value(reader)?)?;
    world.server_only = loader.load(StateKind::ServerOnly, read_value(reader)?)?;
    Ok(())
}

pub(super) fn write_entities<G: Game>(
    world: &World<G>,
    write_trail: impl Fn(Option<&Trail>, &mut Vec<u8>) -> Written,
    out: &mut Vec<u8>,
) -> Written {
    encode(&world.entities.last_entity, out)?;
    Writer::new(out).write_varint(world.entities.iter().count() as u64);
    world.entities.iter().try_for_each(|entity| {
        encode(&(entity.id, &entity.body), out)?;
        write_trail(entity.trail.as_deref(), out)?;
        write_value(&entity.state, out)
    })
}

fn read_entities<G: Game>(
    reader: &mut Reader<'_>,
    loader: &Loader<G>,
    world: &mut World<G>,
) -> Result<(), DecodeError> {
    let entities = &mut world.entities;
    entities.last_entity = reader.read()?;
    if entities.last_entity.0 > u64::MAX / 2 {
        return Err(DecodeError::invalid("the entity ids are used up"));
    }
    for _ in 0..reader.read_varint()? {
        let (id, body, trail) = reader.read()?;
        let previous = entities.list.last().map_or(EntityId(0), Entity::id);
        if id <= previous || id > entities.last_entity {
            return Err(DecodeError::invalid("the entities are out of order"));
        }
        let mut entity = Entity::new(
            id,
            body,
            loader.load(StateKind::Entities, read_value(reader)?)?,
        );
        entity.trail = trail;
        entities.push(entity);
    }
    Ok(())
}

pub(super) fn write_players<G: Game>(world: &World<G>, out: &mut Vec<u8>) -> Written {
    encode(&world.entities.last_player, out)?;
    Writer::new(out).write_varint(world.entities.players.len() as u64);
    for entity in world.entities.players() {
        if let Some(player) = entity.player() {
            let rewind_micros = player.viewpoint.rewind_micros;
            encode(&(player.id, entity.id, &player.name), out)?;
            encode(&(player.claimed, rewind_micros), out)?;
            write_value(&player.input, out)?;
            write_value(&player.owned, out)?;
        }
    }
    Ok(())
}

fn read_players<G: Game>(
    reader: &mut Reader<'_>,
    loader: &Loader<G>,
    world: &mut World<G>,
) -> Result<(), DecodeError> {
    let entities = &mut world.entities;
    entities.last_player = reader.read()?;
    for _ in 0..reader.read_varint()? {
        let (id, entity_id, name): (PlayerId, EntityId, String) = reader.read()?;
        if name.contains(is_unprintable) {
            return Err(DecodeError::invalid("a name holds control characters"));
        }
        let (claimed, rewind_micros): (bool, u32) = reader.read()?;
        // Only a replay goes on with the input, so a save outlives a change to that type.
        let input = tilewire_codec::decode(read_value(reader)?).unwrap_or_default();
        let owned = loader.load(StateKind::Owned, read_value(reader)?)?;

        let follows = |&(player, _): &(PlayerId, EntityId)| player < id;
        let in_order = id <= entities.last_player && entities.players.last().is_none_or(follows);
        let entity = entities
            .get_mut(entity_id)
            .filter(|it| in_order && it.player.is_none());
        let entity = entity.ok_or_else(|| DecodeError::invalid("a player has no entity"))?;
        entity.player = Some(Box::new(Player {
            owned,
            id,
            name,
            claimed,
            input,
            viewpoint: Viewpoint {
                rewind_micros,
                updates: [0; 2],
            },
            spawns: 0,
        }));
        entities.add_player(id, entity_id);
    }
    Ok(())
}

pub(super) fn write_absent<G: Game>(absent: &AbsentPlayers<G>, out: &mut Vec<u8>) -> Written {
    Writer::new(out).write_varint(absent.iter().len() as u64);
    absent.iter().try_for_each(|(name, (body, state, owned))| {
        encode(&(name, body), out)?;
        write_value(state, out)?;
        write_value(owned, out)
    })
}

fn read_absent<G: Game>(
    reader: &mut Reader<'_>,
    loader: &Loader<G>,
    world: &mut World<G>,
) -> Result<(), DecodeError> {
    for _ in 0..reader.read_varint()? {
        let (name, body) = reader.read()?;
        let state = loader.load(StateKind::Entities, read_value(reader)?)?;
        let owned = loader.load(StateKind::Owned, read_value(reader)?)?;
        world.absent.insert(name, (body, state, owned));
    }
    Ok(())
}

/// Writes a value of the game's after its length, so that it can be migrated on its own.
fn write_value(value: &impl Encode, out: &mut Vec<u8>) -> Written {
    let start = out.len() + size_of::<u32>();
    out.resize(start, 0);
    encode(value, out)?;
    let length = u32::try_from(out.len() - start).map_err(EncodeError::invalid)?;
    out[start - size_of::<u32>()..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}

fn read_value<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let length: u32 = reader.read()?;
    reader.read_bytes(length as usize)
}
