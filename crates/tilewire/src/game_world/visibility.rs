//! What the game keeps from a player.

use super::entity::Entity;
use super::events::Audience;
use super::world::World;
use crate::game::Game;
use crate::ids::PlayerId;

/// Whether the player `viewer` may be told of an entity. It always may of its own.
#[inline]
pub(crate) fn can_see<G: Game>(world: &World<G>, viewer: &Entity<G>, entity: &Entity<G>) -> bool {
    viewer.id == entity.id || world.game().can_see(world, viewer, entity)
}

/// Adds the players who must not be told of an event to `withheld`.
///
/// Updates are rarer than ticks. If they alone decided, an entity that comes into sight would bring
/// along what it did since the last of them.
#[inline]
pub(super) fn withhold<G: Game>(
    world: &World<G>,
    audience: Audience,
    event: &G::Event,
    withheld: &mut Vec<PlayerId>,
) {
    let subject = match audience {
        Audience::Player(_) => return,
        Audience::Everyone | Audience::Near(_) => None,
        Audience::Seeing(id) | Audience::SeeingPredicted(id) => {
            (world.entities.get(id)).or_else(|| world.entities.despawned(id))
        }
    };
    for listener in world.entities.players() {
        let is_told = subject.is_none_or(|subject| can_see(world, listener, subject))
            && world.game().can_hear(world, listener, event);
        if !is_told {
            withheld.extend(listener.player().map(|player| player.id));
        }
    }
}
