//! The small game that the manual's examples use. `docs/world.md` walks through it.

use std::time::Duration;

use tilewire::{Aabb, Body, Decode, Denied, Encode, Entity, EntityContext, Game, MoveOptions};
use tilewire::{Platform, PlayerContext, Shape, TileMap, World};

const AIR: u8 = 0;
const DIRT: u8 = 1;
const GRAVITY: [f32; 2] = [0.0, -90.0];

/// Players dig, ride a lift and collect coins.
#[derive(Clone)]
pub struct Miners;

/// What a player holds down.
#[derive(Clone, Default, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Input {
    pub left: bool,
    pub right: bool,
    pub jump: bool,
    pub aim_radians: f32,
}

/// An entity's state.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Thing {
    Miner,
    Coin { worth: u32 },
}

/// What clients see of an entity.
#[derive(Clone, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Look {
    pub is_coin: bool,
    pub aim_radians: f32,
}

/// The game's events.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Sound {
    /// Somebody has picked up a coin.
    Clink,
}

/// What only the server knows.
#[derive(Clone, Default, Encode, Decode)]
pub struct Spawns {
    /// Where players start, if a level says so.
    pub start: Option<Aabb>,
    /// The game time at which the next coin falls.
    pub next_coin: Duration,
}

impl Miners {
    /// A world of 200 by 80 tiles, whose lower half is dirt.
    pub fn world(self) -> World<Self> {
        let mut tiles = TileMap::new([200, 80], 1).expect("a valid size");
        tiles.fill(0..200, 0..40, DIRT);
        World::new(self, tiles)
    }
}

impl Game for Miners {
    const NAME: &str = "miners";

    type Tile = u8; // An index in `Shape::ALL`.
    type Input = Input;
    type Action = [i32; 2]; // The tile to dig.
    type Owned = u32; // How many tiles the player has dug.
    type Event = Sound;
    type Entity = Thing;
    type View = Look;
    type Global = u32; // The score.
    type ServerOnly = Spawns;

    fn shape(&self, tile: u8) -> Shape {
        *Shape::ALL.get(usize::from(tile)).unwrap_or(&Shape::SOLID)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.left, &mut input.right, &mut input.jump]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, u32) {
        let middle = Aabb::from_tiles(100.0, 40.0, 0.75, 1.75).expect("a valid box");
        let body = Body::new(world.server_only.start.unwrap_or(middle));
        (body.with_acceleration(GRAVITY), Thing::Miner, 0)
    }

    fn view(&self, entity: &Entity<Self>) -> Look {
        Look {
            is_coin: entity.state != Thing::Miner,
            aim_radians: entity.player().map_or(0.0, |it| it.input().aim_radians),
        }
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        let body = ctx.body_mut();
        body.set_velocity_x(8.0 * (f32::from(input.right) - f32::from(input.left)));
        if input.jump && body.on_floor() {
            body.set_velocity_y(22.0);
        }
        ctx.step_body(&MoveOptions::new()).ok();
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, &[x, y]: &[i32; 2]) -> Result<(), Denied> {
        let own = ctx.body().aabb().center().tile();
        let in_reach = own.x.abs_diff(x) <= 4 && own.y.abs_diff(y) <= 4;
        if !in_reach || ctx.terrain_mut().set_tile([x, y], AIR)? == AIR {
            return Err(Denied);
        }
        *ctx.owned_mut() += 1; // Predicted, like the hole.
        ctx.on_success(|world| world.global += 1); // Left to the server.
        Ok(())
    }

    fn step_entity(&self, ctx: &mut EntityContext<Self>) {
        match ctx.step_body(&MoveOptions::new()) {
            Ok(moved) if !moved.crushed() => {}
            _ => ctx.despawn(),
        }
    }

    fn platforms(&self, _: &u32, time: Duration, out: &mut Vec<Platform>) {
        let rise = 4.0 - (time.as_secs_f64() % 8.0 - 4.0).abs(); // From 0 to 4 and back.
        let deck = Aabb::from_tiles(90.0, 39.5 + 2.0 * rise, 3.0, 0.5).expect("a valid box");
        out.push(Platform::one_way(deck));
    }

    fn tick(&self, world: &mut World<Self>) {
        drop_coin(world);
        collect_coins(world);
    }
}

fn drop_coin(world: &mut World<Miners>) {
    let now = world.clock().time();
    if now >= world.server_only.next_coin {
        world.server_only.next_coin = now + Duration::from_secs(10);
        let aabb = Aabb::from_tiles(104.0, 50.0, 0.5, 0.5).expect("a valid box");
        let body = Body::new(aabb).with_acceleration(GRAVITY);
        world.entities.spawn(body, Thing::Coin { worth: 5 });
    }
}

fn collect_coins(world: &mut World<Miners>) {
    let miners: Vec<_> = world.entities.players().map(|it| it.body.aabb()).collect();
    for miner in miners {
        for found in world.near(miner) {
            if let Some(entity) = world.entities.get_mut(found.id)
                && let Thing::Coin { worth } = entity.state
            {
                entity.despawn();
                world.global += worth;
                world.events.near(miner.center(), Sound::Clink);
            }
        }
    }
}
