//! Chooses the entities whose exact state a player's client gets, from those that it is told of.

use tilewire_collide::Aabb;

use crate::game::Game;
use crate::game_world::Entity;
use crate::predicted::Predictor;
use crate::protocol::exact::{Exact, Role};
use crate::protocol::limits::MAX_PREDICTED_ENTITIES;

/// Solids that are not predicted are sent from this many tiles further out than those that are, so
/// that a client which has a crate also has whoever pushes it.
const PUSHER_MARGIN: f64 = 4.0;

/// In the order of their ids. For a game with no such entities, nothing is left of the loop.
#[inline]
pub(super) fn choose<'a, G: Game>(
    game: &G,
    own: &'a Entity<G>,
    told_of: impl Iterator<Item = &'a Entity<G>>,
) -> Vec<Exact<G::Entity>> {
    let Some(player) = own.player() else {
        return Vec::new();
    };
    let by = |is_own| Predictor {
        player: player.id,
        is_own,
    };
    let is_within = |entity: &Entity<G>, margin: f64| {
        let tiles = f64::from(G::SOLID_DISTANCE) + margin;
        (own.body.aabb().grown(tiles, tiles)).overlaps(entity.body.aabb())
    };
    let mut chosen = Vec::new();
    // A `for` over filters is a loop within a loop, which the compiler does not remove.
    told_of
        .filter(|entity| entity.id != own.id)
        .for_each(|entity| {
            let origin = entity.origin.as_ref().filter(|it| it.player == own.id);
            let number = origin.and_then(|origin| origin.number);
            let (role, state) = match entity.player() {
                Some(_) => (Role::Player, None),
                None => (
                    number.map_or(Role::Other, Role::Spawned),
                    game.predict(entity, by(origin.is_some())),
                ),
            };
            let collider = game.collider(entity);
            let is_solid = collider.is_some_and(|it| it.is_solid());
            let state = state.filter(|_| !is_solid || origin.is_some() || is_within(entity, 0.0));
            if state.is_some() || collider.is_some() && is_within(entity, PUSHER_MARGIN) {
                chosen.push(Exact {
                    id: entity.id,
                    role,
                    // The client works a predicted entity's out for itself.
                    collider: collider.filter(|_| state.is_none()),
                    state,
                    body: Some(entity.body),
                });
            }
        });
    if chosen.len() > MAX_PREDICTED_ENTITIES {
        chosen.sort_by_key(|it| it.body.map(|body| distance(body.aabb(), own.body.aabb())));
        chosen.truncate(MAX_PREDICTED_ENTITIES);
    }
    let (collider, state) = (game.collider(own), game.predict(own, by(true)));
    if collider.is_some() || state.is_some() || player.spawns > 0 {
        chosen.push(Exact {
            id: own.id,
            role: Role::Own(player.spawns),
            collider,
            state,
            body: None,
        });
    }
    chosen.sort_by_key(|it| it.id);
    chosen
}

fn distance(a: Aabb, b: Aabb) -> i64 {
    let [x, y] = (a.center() - b.center()).to_units();
    x.abs().max(y.abs())
}
