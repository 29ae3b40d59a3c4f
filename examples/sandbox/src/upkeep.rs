//! What happens once in a tick, after everything has moved.

use std::mem;

use tilewire::{EntityId, World};

use crate::moment::Moment;
use crate::neighbours::Neighbours;
use crate::{Backstage, Sandbox, Thing, combat, drops, spawning};

/// Kept between ticks only for its allocations.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    neighbours: Neighbours,
    /// A player, and a drop near it.
    finds: Vec<[EntityId; 2]>,
    /// A player, and an enemy near it.
    fights: Vec<[EntityId; 2]>,
}

pub(crate) fn tick(world: &mut World<Sandbox>) {
    let mut scratch = mem::take(&mut world.server_only.scratch);
    scratch.neighbours.rebuild(world);
    let mut enemies = tick_things(world, &mut scratch);
    for [player, drop] in scratch.finds.drain(..) {
        drops::gather(world, player, drop);
    }
    for [player, enemy] in scratch.fights.drain(..) {
        enemies -= u32::from(combat::fight(world, player, enemy));
    }
    let players = &scratch.neighbours.players;
    for player in players.iter().filter(|player| !player.is_alive) {
        combat::respawn_if_due(world, player.id);
    }
    match world.server_only.options.enemies {
        Some(wanted) => spawning::populate(world, wanted - enemies),
        None => {
            for player in players {
                spawning::haunt(world, player);
            }
        }
    }
    world.server_only.scratch = scratch;
}

/// Lets enemies think, notes what is near a player, and returns how many enemies are left.
fn tick_things(world: &mut World<Sandbox>, scratch: &mut Scratch) -> u32 {
    let now = Moment::now(world.clock());
    let Backstage { options, dice, .. } = &mut world.server_only;
    let neighbours = &mut scratch.neighbours;
    let mut enemies = 0;
    for entity in world.entities.iter_mut() {
        let id = entity.id();
        let (meetings, range) = match &mut entity.state {
            Thing::Drop(drop) if !drop.has_expired(now) => {
                (&mut scratch.finds, [drops::PULL_TILES; 2])
            }
            Thing::Enemy(enemy) if !spawning::is_surplus(enemy, enemies, options.enemies, now) => {
                match options.enemies {
                    Some(_) => enemy.met_at = now,
                    None => spawning::roll_call(enemy, &entity.body, neighbours, now),
                }
                enemy.think(&mut entity.body, neighbours, dice, now);
                enemies += 1;
                (&mut scratch.fights, combat::SWING_TILES)
            }
            Thing::Drop(_) | Thing::Enemy(_) => {
                entity.despawn();
                continue;
            }
            Thing::Miner => continue,
        };
        let near = neighbours.around(&entity.body, range);
        meetings.extend(near.map(|(player, _)| [player.id, id]));
    }
    enemies
}
