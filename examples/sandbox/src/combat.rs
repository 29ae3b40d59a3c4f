//! What players and enemies do to each other.

use tilewire::collide::{Position, Ray};
use tilewire::{EntityId, World};

use crate::moment::Moment;
use crate::neighbours::offset_between;
use crate::rules::miner_of;
use crate::{Event, MAX_HEALTH, Sandbox, Thing, spawning};

/// From middle to middle. Boxes that overlap are nearer than this.
pub(crate) const SWING_TILES: [f32; 2] = [2.75, 2.25];
const KNOCKBACK: [f32; 2] = [11.0, 9.0];
const SHIELD_MILLIS: u32 = 1000;
const RESPAWN_MILLIS: u32 = 3000;
const MILLIS_BEFORE_HEALING: u32 = 5000;

/// Lets a player and an enemy within [`SWING_TILES`] of it hit each other. Returns whether that
/// killed the enemy.
pub(crate) fn fight(world: &mut World<Sandbox>, player: EntityId, enemy: EntityId) -> bool {
    let now = Moment::now(world.clock());
    let Some([fighter, entity]) = world.entities.get_disjoint_mut([player, enemy]) else {
        return false;
    };
    let miner = fighter.player().map(|player| &player.owned);
    let (Some(miner), Thing::Enemy(enemy)) = (miner, &mut entity.state) else {
        return false;
    };
    if !miner.is_alive() || enemy.is_stunned {
        return false;
    }
    let (way, side) = (offset_between(&entity.body, &fighter.body), miner.facing());
    let (aabb, target) = (fighter.body.aabb(), entity.body.aabb());
    let line = Ray::new(aabb.center(), target.center());
    if miner.is_swinging
        && way[0] * side <= 0.5
        && line.has_line_of_sight(&world.terrain) == Ok(true)
    {
        let damage = miner.power();
        enemy.wound(damage, now);
        entity.body.set_velocity(knockback(side * 0.5));
        let is_dead = enemy.health == 0;
        if is_dead {
            entity.despawn();
        }
        announce_hit(world, target.center(), damage);
        return is_dead;
    }
    if aabb.overlaps(target) {
        let damage = enemy.species.damage();
        hurt(world, player, damage, if way[0] < 0.0 { -1.0 } else { 1.0 });
    }
    false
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
