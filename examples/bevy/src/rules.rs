//! The game, which knows nothing of Bevy: run up a ramp to the far wall.

use tilewire::{Aabb, Body, Decode, Encode, Entity, Game, MoveOptions};
use tilewire::{PlayerContext, Shape, TileMap, World};

const GROUND: u8 = 1;
const RAMP: u8 = 2;

#[derive(Clone)]
pub struct Race;

#[derive(Clone, Default, Encode, Decode)]
pub struct Keys {
    pub run: bool,
}

/// The server's word that a player has reached the wall.
#[derive(Clone, Encode, Decode)]
pub struct Finished;

pub fn world() -> World<Race> {
    let mut tiles = TileMap::new([12, 12], 1).expect("a valid size");
    tiles.fill(0..12, 0..1, GROUND);
    tiles.fill(4..5, 1..2, RAMP);
    tiles.fill(5..12, 1..2, GROUND);
    World::new(Race, tiles)
}

impl Game for Race {
    const NAME: &str = "race";

    type Tile = u8;
    type Input = Keys;
    type Event = Finished;
    type Entity = bool; // Whether it has finished.
    type Action = ();
    type View = ();
    type Owned = ();
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        match tile {
            GROUND => Shape::SOLID,
            RAMP => Shape::FLOOR_RISING_RIGHT,
            _ => Shape::EMPTY,
        }
    }

    fn keys(keys: &mut Keys) -> impl IntoIterator<Item = &mut bool> {
        [&mut keys.run]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, bool, ()) {
        let aabb = Aabb::from_tiles(1.0, 1.0, 1.0, 2.0).expect("a valid box");
        (Body::new(aabb).with_acceleration([0.0, -90.0]), false, ())
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, ctx: &mut PlayerContext<Self>, keys: &Keys) {
        ctx.body_mut().set_velocity_x(8.0 * f32::from(keys.run));
        ctx.step_body(&MoveOptions::new()).ok();
    }

    fn tick(&self, world: &mut World<Self>) {
        for runner in world.entities.iter_mut() {
            if runner.body.on_wall() && !runner.state {
                runner.state = true;
                world.events.to_all(Finished);
            }
        }
    }
}
