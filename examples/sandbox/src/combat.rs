//! What players and enemies do to each other.

use tilewire::collide::{Position, Ray};
use tilewire::{Body, EntityId, World};

use crate::moment::Moment;
use crate::neighbours::{Neighbours, offset_between};
use crate::rules::miner_of;
use crate::{Event, MAX_HEALTH, Sandbox, Thing, spawning};

const SIGHT_TILES: [f32; 2] = [16.0, 10.0];
const SWING_TILES: [f32; 2] = [2.75, 2.25];
const KNOCKBACK: [f32; 2] = [11.0, 9.0];
const SHIELD_MILLIS: u32 = 1000;
const RESPAWN_MILLIS: u32 = 3000;
const MILLIS_BEFORE_HEALING: u32 = 5000;

/// A player, as the enemies around it find it.
struct Fighter {
    id: EntityId,
    body: Body,
    is_alive: bool,
    /// Its side and its damage.
    swing: Option<(f32, u8)>,
}

/// Lets a player meet the enemies in sight.
pub(crate) fn fight(
    world: &mut World<Sandbox>,
    neighbours: &mut Neighbours,
    player: EntityId,
) -> Option<()> {
    let body = world.entities.get(player)?.body;
    let miner = miner_of(world, player)?;
    let fighter = Fighter {
        id: player,
        body,
        is_alive: miner.is_alive(),
        swing: miner.is_swinging.then(|| (miner.facing(), miner.power())),
    };
    for enemy in neighbours.enemies_around(body.aabb(), SIGHT_TILES.map(f64::from)) {
        meet(world, &fighter, enemy);
    }
    Some(())
}

fn meet(world: &mut World<Sandbox>, fighter: &Fighter, id: EntityId) -> Option<()> {
    let now = Moment::now(world.clock());
    let entity = world.entities.get_mut(id)?;
    let Thing::Enemy(enemy) = &mut entity.state else {
        return None;
    };
    let way = offset_between(&entity.body, &fighter.body);
    let is_within = |range: [f32; 2]| (0..2).all(|axis| way[axis].abs() <= range[axis]);
    if !fighter.is_alive || enemy.is_stunned || !is_within(SIGHT_TILES) {
        return None;
    }
    enemy.notice(way);

    let (aabb, target) = (fighter.body.aabb(), entity.body.aabb());
    let line = Ray::new(aabb.center(), target.center());
    if let Some((side, damage)) = fighter.swing
        && is_within(SWING_TILES)
        && way[0] * side <= 0.5
        && line.has_line_of_sight(&world.terrain) == Ok(true)
    {
        enemy.wound(damage, now);
        entity.body.set_velocity(knockback(side * 0.5));
        if enemy.health == 0 {
            entity.despawn();
        }
        announce_hit(world, target.center(), damage);
    } else if aabb.overlaps(target) {
        let damage = enemy.species.damage();
        hurt(
            world,
            fighter.id,
            damage,
            if way[0] < 0.0 { -1.0 } else { 1.0 },
        );
    }
    Some(())
}

fn hurt(world: &mut World<Sandbox>, player: EntityId, damage: u8, side: f32) -> Option<()> {
    let now = Moment::now(world.clock());
    let miner = miner_of(world, player).filter(|miner| !miner.is_shielded)?;
    miner.health = miner.health.saturating_sub(damage);
    let is_alive = miner.is_alive();
    miner.is_shielded = true;
    miner.recovers_at = now.plus_millis(if is_alive {
        SHIELD_MILLIS
    } else {
        RESPAWN_MILLIS
    });
    miner.heals_at = now.plus_millis(MILLIS_BEFORE_HEALING);

    let entity = world.entities.get_mut(player)?;
    entity.body.set_velocity(knockback(side));
    let centre = entity.body.aabb().center();
    if !is_alive {
        let name = entity.player()?.name().to_owned();
        world.events.to_all(Event::Died { name });
    }
    announce_hit(world, centre, damage);
    Some(())
}

pub(crate) fn respawn_if_due(world: &mut World<Sandbox>, player: EntityId) {
    let now = Moment::now(world.clock());
    if let Some(miner) = miner_of(world, player)
        && !miner.is_alive()
        && now >= miner.recovers_at
    {
        miner.health = MAX_HEALTH;
        miner.is_shielded = true;
        miner.recovers_at = now.plus_millis(2 * SHIELD_MILLIS);
        spawning::send_home(world, player);
    }
}

fn knockback(side: f32) -> [f32; 2] {
    [KNOCKBACK[0] * side, KNOCKBACK[1]]
}

fn announce_hit(world: &mut World<Sandbox>, at: Position, damage: u8) {
    world.events.near(at, Event::Hit { at, damage });
}
