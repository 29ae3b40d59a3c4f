//! A game whose y grows downwards.

use std::time::Duration;

use tilewire::collide::YAxis;
use tilewire::{
    Aabb, Body, Entity, Game, MoveOptions, Platform, PlayerContext, Server, Shape, TileMap, World,
};

use crate::support::*;

const SOLID: u8 = 1;
const LEDGE: u8 = 2;

/// A player of one tile, over the ground at row 20. A ledge at row 18 and a one-way platform at 16
/// are each one jump higher.
#[derive(Clone)]
struct Climb;

impl Game for Climb {
    const NAME: &str = "climb";
    const Y_AXIS: YAxis = YAxis::Down;

    type Tile = u8;
    type Input = bool;
    type Action = ();
    type Event = ();
    type Entity = ();
    type View = ();
    type Owned = ();
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        match tile {
            LEDGE => Shape::ONE_WAY,
            _ => Shape::solid_if(tile == SOLID),
        }
    }

    fn keys(jump: &mut bool) -> impl IntoIterator<Item = &mut bool> {
        [jump]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), ()) {
        let aabb = Aabb::from_tiles(4.0, 18.5, 1.0, 1.0).unwrap();
        (Body::new(aabb).with_acceleration([0.0, 90.0]), (), ())
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, ctx: &mut PlayerContext<Self>, &jump: &bool) {
        if jump && ctx.body().on_floor() {
            ctx.body_mut().set_velocity_y(-22.0);
        }
        ctx.step_body(&MoveOptions::new()).unwrap();
    }

    fn platforms(&self, _: &(), _: Duration, out: &mut Vec<Platform>) {
        out.push(Platform::one_way(
            Aabb::from_tiles(3.0, 16.0, 3.0, 0.5).unwrap(),
        ));
    }
}

#[test]
fn floors_ledges_and_platforms_hold_a_player_from_greater_y() {
    for rates in regression_rates() {
        let mut tiles = TileMap::new([10, 24], 1).unwrap();
        tiles.fill(0..10, 20..24, SOLID);
        tiles.fill(0..10, 18..19, LEDGE);
        let mut harness = lagged(Server::new(World::new(Climb, tiles), rates));
        let [ann, bob] = ["ann", "bob"].map(|name| harness.join(name));
        harness.run(ms(2000));
        let corrections = harness.client(ann).stats().corrections;

        for floor in [20.0, 18.0, 16.0] {
            let (id, body) = (harness.entity(ann).id(), harness.entity(ann).body);
            assert!(body.on_floor(), "on {floor} at {rates}");
            assert_eq!(body.position().to_tiles(), [4.0, floor - 1.0]);
            for seat in [ann, bob] {
                let drawn = harness.client(seat).entity(id).unwrap();
                assert_eq!(drawn.position, [4.0, floor - 1.0], "{drawn:?}");
            }
            *harness.input_mut(ann) = true;
            harness.frame();
            *harness.input_mut(ann) = false;
            harness.run(ms(1500));
        }
        assert_eq!(harness.client(ann).stats().corrections, corrections);
        harness.assert_converged();
        harness.replay().check_determinism().unwrap();
    }
}
