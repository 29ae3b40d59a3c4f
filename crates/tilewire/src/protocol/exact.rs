//! The exact states that a client predicts from, beside its own body, as one value of an update.
//!
//! The value is a row of slots: a varint for the size, a byte that says whether it is in use, and
//! that many bytes. An entity keeps its slot, and what it does not fill stays as it was. So an entity
//! that comes, goes or grows moves no other, and a delta holds little but what has really changed.

use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Varint, Writer, encode};
use tilewire_collide::Body;

use super::limits::MAX_PREDICTED_ENTITIES;
use crate::game::{Data, Game};
use crate::game_world::{Entity, Origin};
use crate::ids::EntityId;
use crate::predicted::{Coasting, Predicted};
use crate::solids::{Collider, Solid};

/// A slot's size is a multiple of this, which leaves room for a contact or so.
const GRAIN: usize = 32;
/// The row is laid out afresh when it is past this, and mostly unused.
const COMPACT_BYTES: usize = 4096;

/// What one slot holds.
pub(crate) struct Exact<State> {
    pub(crate) id: EntityId,
    pub(crate) role: Role,
    pub(crate) collider: Option<Collider>,
    /// What [`Game::predict`] has shared.
    pub(crate) state: Option<State>,
    /// The own player's is a value of its own.
    pub(crate) body: Option<Body>,
}

#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(crate) enum Role {
    /// The own player, with its count of spawns.
    Own(#[wire(with = Varint)] u32),
    /// One of those spawns, with its number.
    Spawned(#[wire(with = Varint)] u32),
    Player,
    Other,
}

/// One client's row.
#[derive(Default)]
pub(crate) struct Slots {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
}

struct Slot {
    user: Option<EntityId>,
    /// Where its bytes begin, after the one that says whether it is in use.
    start: usize,
    size: usize,
}

impl Slots {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes it hold these entities, which are in the order of their ids.
    pub(crate) fn set<State: Data>(
        &mut self,
        entities: &[Exact<State>],
        buffer: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        let is_wanted = |id| entities.binary_search_by_key(&id, |it| it.id).is_ok();
        let mut used_bytes = 0;
        for slot in &mut self.slots {
            slot.user = slot.user.filter(|&id| is_wanted(id));
            used_bytes += slot.user.map_or(0, |_| slot.size);
        }
        if self.bytes.len() > COMPACT_BYTES.max(4 * used_bytes) {
            *self = Self::default();
        }
        for it in entities {
            buffer.clear();
            encode(&(it.id, it.role, it.collider, &it.state, &it.body), buffer)?;
            let start = self.place(it.id, buffer.len());
            self.bytes[start..][..buffer.len()].copy_from_slice(buffer);
        }
        for slot in &self.slots {
            self.bytes[slot.start - 1] = slot.user.is_some().into();
        }
        Ok(())
    }

    /// Gives an entity a slot that is large enough, and returns where its bytes begin.
    fn place(&mut self, id: EntityId, length: usize) -> usize {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.user == Some(id)) {
            if length <= slot.size {
                return slot.start;
            }
            slot.user = None;
        }
        let is_free = |slot: &&mut Slot| slot.user.is_none() && length <= slot.size;
        if let Some(slot) = self.slots.iter_mut().find(is_free) {
            slot.user = Some(id);
            return slot.start;
        }
        let (user, size) = (Some(id), length.next_multiple_of(GRAIN));
        Writer::new(&mut self.bytes).write_varint(size as u64);
        let start = self.bytes.len() + 1;
        self.bytes.resize(start + size, 0);
        self.slots.push(Slot { user, start, size });
        start
    }
}

/// Adds what a row holds to a player who is alone.
pub(crate) fn read_into<G: Game>(row: &[u8], to: &mut Predicted<G>) -> Result<(), DecodeError> {
    let mut ids = Vec::new();
    each_in_use(row, |slot| {
        let (id, role, collider, state, body) = slot.read()?;
        let exact = Exact {
            id,
            role,
            collider,
            state,
            body,
        };
        if ids.len() > MAX_PREDICTED_ENTITIES || ids.contains(&id) || id.is_provisional() {
            return Err(DecodeError::invalid(
                "the entities to predict are too many, or their ids are wrong",
            ));
        }
        ids.push(id);
        exact.add_to(to)
    })?;
    to.entities.sort_unstable_by_key(Entity::id);
    to.coasting.sort_unstable_by_key(|it| it.solid.id);
    Ok(())
}

/// Gives the provisional and the true id of each of the own player's spawns in a row.
pub(crate) fn own_spawns(
    row: &[u8],
    mut on_spawn: impl FnMut(EntityId, EntityId),
) -> Result<(), DecodeError> {
    each_in_use(row, |slot| {
        if let (id, Role::Spawned(number)) = slot.read()? {
            on_spawn(EntityId::provisional(number), id);
        }
        Ok(())
    })
}

fn each_in_use(
    row: &[u8],
    mut on_slot: impl FnMut(&mut Reader<'_>) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    let mut row = Reader::new(row);
    while !row.rest().is_empty() {
        let size = usize::try_from(row.read_varint()?).map_err(DecodeError::invalid)?;
        let (is_used, slot): (bool, _) = (row.read()?, row.read_bytes(size)?);
        if is_used {
            on_slot(&mut Reader::new(slot))?;
        }
    }
    Ok(())
}

impl<State> Exact<State> {
    fn add_to<G: Game<Entity = State>>(self, to: &mut Predicted<G>) -> Result<(), DecodeError> {
        let id = self.id;
        let number = match self.role {
            Role::Spawned(number) => Some(number),
            _ => None,
        };
        match (self.role, self.body, self.state, self.collider) {
            (Role::Own(spawns), _, state, collider) => {
                (to.spawns, to.state, to.collider) = (spawns, state, collider);
            }
            (_, Some(body), Some(state), _) if id != to.id => {
                let mut entity = Entity::new(id, body, state);
                let player = to.id;
                entity.origin = number.map(|_| Box::new(Origin { player, number }));
                to.entities.push(entity);
            }
            (role, Some(body), None, Some(collider)) if id != to.id => to.coasting.push(Coasting {
                solid: Solid { id, body, collider },
                first_id: number.map_or(id, EntityId::provisional),
                is_player: role == Role::Player,
            }),
            _ => return Err(DecodeError::invalid("an entity to predict is incomplete")),
        }
        Ok(())
    }
}

#[test]
fn an_entity_that_goes_or_grows_moves_no_other() {
    let entity = |id, length| Exact {
        id: EntityId(id),
        role: Role::Other,
        collider: None,
        state: Some(vec![id as u8; length]),
        body: None,
    };
    let mut slots = Slots::default();
    let mut set = |entities: &[Exact<Vec<u8>>]| {
        slots.set(entities, &mut Vec::new()).unwrap();
        slots.bytes().to_vec()
    };
    let before = set(&[entity(1, 9), entity(2, 9), entity(3, 9)]);
    let after = set(&[entity(2, 90), entity(3, 9)]);
    let changed = before.iter().zip(&after).filter(|(a, b)| a != b);
    assert_eq!((changed.count(), after.len() - before.len()), (2, 98));
    assert_eq!(
        set(&[entity(2, 90), entity(3, 9), entity(4, 9)]).len(),
        after.len()
    );
}
