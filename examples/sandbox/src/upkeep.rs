//! What happens once in a tick, after everything has moved.

use tilewire::{Aabb, EntityId, World};

use crate::moment::Moment;
use crate::neighbours::{around, precedence};
use crate::{Sandbox, Thing, combat, drops, enemy, spawning};

/// A player, as the tick found it.
struct Standing {
    id: EntityId,
    aabb: Aabb,
    is_alive: bool,
    /// How many enemies are in its area, if they were counted.
    crowd: usize,
}

/// A thing, and a player near it.
type Meeting = (EntityId, EntityId);

pub(crate) fn tick(world: &mut World<Sandbox>) {
    let mut enemies = tick_things(world);
    let mut players = standings(world);
    let wanted = world.server_only.options.enemies;
    if wanted.is_none() {
        for player in &mut players {
            player.crowd = spawning::roll_call(world, player.aabb);
        }
    }
    let [finds, fights] = meetings(world, &players);
    for (drop, player) in finds {
        drops::gather(world, player, drop);
    }
    for (enemy, player) in fights {
        enemies -= u32::from(combat::fight(world, player, enemy));
    }
    for player in players.iter().filter(|player| !player.is_alive) {
        combat::respawn_if_due(world, player.id);
    }
    match wanted {
        Some(wanted) => spawning::populate(world, wanted - enemies),
        None => {
            for player in players {
                spawning::haunt(world, player.id, player.crowd);
            }
        }
    }
}

/// Removes what has had its time, lets enemies think, and returns how many of them are left.
fn tick_things(world: &mut World<Sandbox>) -> u32 {
    let (now, wanted) = (
        Moment::now(world.clock()),
        world.server_only.options.enemies,
    );
    let (mut enemies, mut thinkers) = (0, Vec::new());
    for entity in world.entities.iter_mut() {
        let id = entity.id();
        match &mut entity.state {
            Thing::Miner => {}
            Thing::Drop(drop) if !drop.has_expired(now) => {}
            Thing::Enemy(enemy) if !spawning::is_surplus(enemy, enemies, wanted, now) => {
                if wanted.is_some() {
                    enemy.met_at = now;
                }
                match enemy.is_due_to_turn(now) {
                    true => thinkers.push(id),
                    false => enemy.keep_going(&mut entity.body),
                }
                enemies += 1;
            }
            Thing::Drop(_) | Thing::Enemy(_) => entity.despawn(),
        }
    }
    let hunting_rows = enemy::hunting_rows(world);
    for id in thinkers {
        enemy::think(world, id, &hunting_rows);
    }
    enemies
}

fn standings(world: &World<Sandbox>) -> Vec<Standing> {
    let players = world.entities.players().map(|entity| Standing {
        id: entity.id(),
        aabb: entity.body.aabb(),
        is_alive: entity.player().is_some_and(|it| it.owned.is_alive()),
        crowd: 0,
    });
    let mut players: Vec<_> = players.collect();
    players.sort_unstable_by_key(|player| precedence(player.id, player.aabb));
    players
}

/// The drops and the enemies that are within a player's reach, the oldest first.
fn meetings(world: &World<Sandbox>, players: &[Standing]) -> [Vec<Meeting>; 2] {
    let (mut finds, mut fights) = (Vec::new(), Vec::new());
    for player in players {
        // A swing reaches less far.
        let near = around(world, player.aabb, [drops::PULL_TILES; 2]);
        for (found, [x, y]) in near.filter(|(found, _)| found.player.is_none()) {
            let is_in_swing =
                x.abs() <= combat::SWING_TILES[0] && y.abs() <= combat::SWING_TILES[1];
            match world.entities.get(found.id).map(|entity| &entity.state) {
                Some(Thing::Drop(_)) => finds.push((found.id, player.id)),
                Some(Thing::Enemy(_)) if is_in_swing => fights.push((found.id, player.id)),
                _ => {}
            }
        }
    }
    [finds, fights].map(|mut meetings| {
        meetings.sort_by_key(|&(thing, _)| thing);
        meetings
    })
}
