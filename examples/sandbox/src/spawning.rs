//! Where and when players and enemies appear.

use tilewire::collide::overlap;
use tilewire::{Aabb, Body, EntityId, Terrain, World};

use crate::moment::Moment;
use crate::neighbours::around;
use crate::rules::{falling_body, miner_of};
use crate::{Block, Enemy, Miner, Sandbox, Species, Thing, WALL_LAYER, miner};

/// The most that the command `enemies` can keep alive.
pub const MAX_ENEMIES: u32 = 100_000;
/// So that a large population builds up over some ticks, and stalls none.
const MAX_TRIES_A_TICK: u32 = 500;
/// Enemies this near to a player, across and up, stay in the world.
const AREA_TILES: [f32; 2] = [56.0, 36.0];
/// How many enemies come to a player's area, by day and by night.
const CROWD: [usize; 2] = [3, 8];
const SECONDS_BETWEEN_TRIES: u32 = 3;
const LONELY_MILLIS: u32 = 10_000;

pub(crate) fn new_player(world: &mut World<Sandbox>) -> (Body, Thing, Miner) {
    let [width, _] = world.terrain.tiles().size();
    let backstage = &mut world.server_only;
    let home = backstage
        .dice
        .within(match backstage.options.spread_spawns {
            true => 0..width,
            false => width / 2 - 3..width / 2 + 4,
        });
    let body = falling_body(on_surface(&world.terrain, home), miner::SIZE);
    (body, Thing::Miner, Miner::new(home))
}

pub(crate) fn send_home(world: &mut World<Sandbox>, player: EntityId) -> Option<()> {
    let home = miner_of(world, player)?.home;
    let body = falling_body(on_surface(&world.terrain, home), miner::SIZE);
    world.entities.get_mut(player)?.body = body;
    Some(())
}

pub(crate) fn is_buried(terrain: &Terrain<Sandbox>, body: &Body) -> bool {
    overlap(terrain, body.aabb()) != Ok(None)
}

/// Whether an enemy leaves the world. `kept` have stayed so far in this tick.
pub(crate) fn is_surplus(enemy: &Enemy, kept: u32, wanted: Option<u32>, now: Moment) -> bool {
    match wanted {
        Some(wanted) => kept >= wanted,
        None => now >= enemy.met_at.plus_millis(LONELY_MILLIS),
    }
}

/// Adds enemies all over the world, about one in four on the surface.
pub(crate) fn populate(world: &mut World<Sandbox>, mut missing: u32) {
    let [width, height] = world.terrain.tiles().size();
    for _ in 0..MAX_TRIES_A_TICK {
        if missing == 0 {
            break;
        }
        let dice = &mut world.server_only.dice;
        let tile = [dice.within(0..width), dice.within(0..height)];
        let has_spawned = match dice.one_in(16) {
            true => spawn_on_surface(world, tile[0]),
            false => spawn_in_cave(world, tile),
        };
        missing -= u32::from(has_spawned);
    }
}

/// Keeps the enemies that are in a player's area, and counts them.
pub(crate) fn roll_call(world: &mut World<Sandbox>, player: Aabb) -> usize {
    let (now, mut crowd) = (Moment::now(world.clock()), 0);
    for (found, _) in around(world, player, AREA_TILES) {
        if let Some(Thing::Enemy(enemy)) = world.entities.get_mut(found.id).map(|it| &mut it.state)
        {
            enemy.met_at = now;
            crowd += 1;
        }
    }
    crowd
}

/// Now and then adds an enemy to a player's area, if they are few.
pub(crate) fn haunt(world: &mut World<Sandbox>, player: EntityId, crowd: usize) -> Option<()> {
    let ticks = SECONDS_BETWEEN_TRIES * world.clock().rates().tickrate();
    let has_room = crowd < CROWD[usize::from(is_night(world))];
    let dice = &mut world.server_only.dice;
    if !has_room || !dice.one_in(ticks as i32) {
        return None;
    }
    let here = world.entities.get(player)?.body.position().tile();
    let side = if dice.one_in(2) { -1 } else { 1 };
    let x = here.x + side * dice.within(24..44);
    let y = here.y + dice.within(-16..16);
    match is_indoors(&world.terrain, here.into()) {
        true => spawn_in_cave(world, [x, y]),
        false => spawn_on_surface(world, x),
    };
    Some(())
}

fn spawn_on_surface(world: &mut World<Sandbox>, column: i32) -> bool {
    let (feet, has_bats) = (on_surface(&world.terrain, column), is_night(world));
    spawn_enemy(world, feet, has_bats)
}

fn spawn_in_cave(world: &mut World<Sandbox>, [x, y]: [i32; 2]) -> bool {
    is_indoors(&world.terrain, [x, y]) && spawn_enemy(world, [f64::from(x) + 0.5, y.into()], true)
}

fn spawn_enemy(world: &mut World<Sandbox>, feet: [f64; 2], has_bats: bool) -> bool {
    let is_bat = has_bats && world.server_only.dice.one_in(2);
    let species = if is_bat { Species::Bat } else { Species::Slime };
    let body = species.body(feet);
    let fits = !is_buried(&world.terrain, &body);
    if fits {
        let enemy = Enemy::new(species, Moment::now(world.clock()));
        world.entities.spawn(body, Thing::Enemy(enemy));
    }
    fits
}

/// The middle of the top of a column's highest solid block that leaves a player headroom.
fn on_surface(terrain: &Terrain<Sandbox>, x: i32) -> [f64; 2] {
    let [_, height] = terrain.tiles().size();
    let is_solid = |y| terrain.tile([x, y]).is_none_or(Block::is_solid);
    let is_ground = |&y: &i32| is_solid(y - 1) && !is_solid(y) && !is_solid(y + 1);
    let y = (0..height).rev().find(is_ground).unwrap_or(height - 2);
    [f64::from(x) + 0.5, y.into()]
}

fn is_indoors(terrain: &Terrain<Sandbox>, tile: [i32; 2]) -> bool {
    let wall = terrain.tiles().get_on(WALL_LAYER, tile);
    wall.is_some_and(|wall| wall != Block::Air)
}

fn is_night(world: &World<Sandbox>) -> bool {
    world.global.at(world.clock().time()).is_night()
}
