//! What an action has done to entities, so that a refusal can take it back.

use tilewire_collide::{Aabb, Body};

use super::side::Side;
use crate::game::Game;
use crate::game_world::Entity;
use crate::ids::EntityId;
use crate::solids::{Bodies, Solid};

/// It takes notes only while an action runs.
pub(super) struct Journal<G: Game>(Option<Vec<Change<G>>>);

/// Each holds what was there before.
enum Change<G: Game> {
    Spawned(EntityId),
    Moved(EntityId, Body),
    Changed {
        id: EntityId,
        body: Body,
        state: G::Entity,
        owned: Option<G::Owned>,
        has_trail: bool,
    },
}

impl<G: Game> Journal<G> {
    pub(super) const OFF: Self = Self(None);
    pub(super) const ON: Self = Self(Some(Vec::new()));

    pub(super) fn note_spawn(&mut self, id: EntityId) {
        self.note(|| Change::Spawned(id));
    }

    /// Call it before the entity is changed.
    pub(super) fn note_entity(&mut self, entity: &Entity<G>) {
        self.note(|| Change::Changed {
            id: entity.id,
            body: entity.body,
            state: entity.state.clone(),
            owned: entity.player().map(|player| player.owned.clone()),
            has_trail: entity.trail.is_some(),
        });
    }

    pub(super) fn undo(&mut self, side: &mut Side<'_, G>) {
        for change in self.0.take().into_iter().flatten().rev() {
            match change {
                Change::Spawned(id) => side.unspawn(id),
                Change::Moved(id, before) => side.put_back(id, before),
                Change::Changed {
                    id,
                    body,
                    state,
                    owned,
                    has_trail,
                } => {
                    let Some(entity) = side.even_if_despawned(id) else {
                        continue;
                    };
                    (entity.body, entity.state, entity.despawned) = (body, state, false);
                    entity.trail.take_if(|_| !has_trail);
                    if let Some((player, owned)) = entity.player_mut().zip(owned) {
                        player.owned = owned;
                    }
                }
            }
        }
    }

    fn note(&mut self, change: impl FnOnce() -> Change<G>) {
        if let Some(changes) = &mut self.0 {
            changes.push(change());
        }
    }
}

/// Bodies whose moves are noted.
pub(super) struct Noted<'a, G: Game, B>(pub(super) &'a mut Journal<G>, pub(super) B);

impl<G: Game, B: Bodies> Bodies for Noted<'_, G, B> {
    fn solids_in(&self, region: Aabb) -> Vec<Solid> {
        self.1.solids_in(region)
    }

    fn body(&self, id: EntityId) -> Body {
        self.1.body(id)
    }

    fn set_body(&mut self, id: EntityId, body: Body) {
        self.0.note(|| Change::Moved(id, self.1.body(id)));
        self.1.set_body(id, body);
    }
}
