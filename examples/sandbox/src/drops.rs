//! Items that lie in the world.

use tilewire::collide::push_out;
use tilewire::{Body, Decode, Encode, EntityId, MoveOptions, Terrain, World};

use crate::moment::Moment;
use crate::neighbours::offset_between;
use crate::rules::{falling_body, miner_of};
use crate::{Event, Item, Sandbox, Stack, Thing};

const SIZE: f64 = 0.5;
const LIFETIME_MILLIS: u32 = 10 * 60 * 1000;
/// How far from a player's middle items are drawn to it, and how near they are picked up.
pub(crate) const PULL_TILES: f32 = 3.25;
const GRAB_TILES: f32 = 1.25;
const PULL_SPEED: f32 = 11.0;

/// Items on the ground.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Drop {
    /// What they are.
    pub stack: Stack,
    /// Until then they cannot be picked up, or whoever throws them would catch them.
    free_at: Moment,
}

pub(crate) fn pop_out(world: &mut World<Sandbox>, tile: [i32; 2], item: Item) {
    let centre = tile.map(|edge| f64::from(edge) + 0.5);
    let velocity = [2.5 * world.server_only.dice.signed(), 7.0];
    spawn(world, centre, velocity, item.times(1), 300);
}

pub(crate) fn throw(world: &mut World<Sandbox>, from: [f64; 2], facing: f32, stack: Stack) {
    spawn(world, from, [10.0 * facing, 11.0], stack, 1500);
}

fn spawn(
    world: &mut World<Sandbox>,
    [x, y]: [f64; 2],
    velocity: [f32; 2],
    stack: Stack,
    delay_millis: u32,
) {
    let body = falling_body([x, y - SIZE / 2.0], [SIZE; 2]).with_velocity(velocity);
    let free_at = Moment::now(world.clock()).plus_millis(delay_millis);
    let drop = Thing::Drop(Drop { stack, free_at });
    world.entities.spawn(body, drop);
}

impl Drop {
    pub(crate) fn has_expired(&self, now: Moment) -> bool {
        now >= self.free_at.plus_millis(LIFETIME_MILLIS)
    }
}

pub(crate) fn step(terrain: &Terrain<Sandbox>, body: &mut Body) {
    let moved = terrain.step_body(body, &MoveOptions::new());
    let is_built_over = moved.is_ok_and(|moved| moved.started_inside());
    if is_built_over && let Ok(Some(free)) = push_out(terrain, body.aabb(), 2.0) {
        body.set_aabb(free);
    }
    if body.on_floor() {
        body.set_velocity_x(0.0);
    }
}

/// Lets a player draw in or pick up a drop within [`PULL_TILES`] of it.
pub(crate) fn gather(world: &mut World<Sandbox>, player: EntityId, id: EntityId) -> Option<()> {
    let now = Moment::now(world.clock());
    let entity = world.entities.get(id)?;
    let [x, y] = offset_between(&entity.body, &world.entities.get(player)?.body);
    let stack = match &entity.state {
        Thing::Drop(drop) if now >= drop.free_at => drop.stack,
        _ => return None,
    };
    let miner = miner_of(world, player)?;
    if !miner.is_alive() || !miner.inventory.has_room_for(stack.item) {
        return None;
    }
    let distance = (x * x + y * y).sqrt();
    if distance > GRAB_TILES {
        let velocity = [x, y].map(|part| part / distance * PULL_SPEED);
        world.entities.get_mut(id)?.body.set_velocity(velocity);
        return None;
    }

    let left = miner.inventory.add(stack);
    let entity = world.entities.get_mut(id)?;
    match &mut entity.state {
        Thing::Drop(drop) if left > 0 => drop.stack.count = left,
        _ => entity.despawn(),
    }
    let picked = Event::PickedUp(stack.item.times(stack.count - left));
    let player = world.entities.get(player)?.player()?.id();
    world.events.to_player(player, picked);
    Some(())
}
