//! No hook ever sees a NaN or an infinity that came from a client.

use tilewire::{
    Aabb, ActError, Body, Denied, Entity, Game, PlayerContext, Rates, Server, Shape, TileMap, World,
};

use crate::support::*;

/// Counts the ticks in which the trigger is down.
#[derive(Clone)]
struct Aiming;

impl Game for Aiming {
    const NAME: &str = "aiming";

    type Tile = u8;
    type Input = (bool, f32);
    type Action = f64;
    type Event = ();
    type Entity = ();
    type View = ();
    /// The shots, and the aim of the last.
    type Owned = (u32, f32);
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, _: u8) -> Shape {
        Shape::EMPTY
    }

    fn keys((trigger, _): &mut (bool, f32)) -> impl IntoIterator<Item = &mut bool> {
        [trigger]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), (u32, f32)) {
        let aabb = Aabb::from_tiles(1.0, 1.0, 1.0, 1.0).unwrap();
        (Body::new(aabb), (), (0, 0.0))
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, ctx: &mut PlayerContext<Self>, &(trigger, aim): &(bool, f32)) {
        assert!(aim.is_finite());
        if trigger {
            *ctx.owned_mut() = (ctx.owned().0 + 1, aim);
        }
    }

    fn act(&self, _: &mut PlayerContext<Self>, power: &f64) -> Result<(), Denied> {
        assert!(power.is_finite());
        Ok(())
    }
}

#[test]
fn a_client_whose_aim_is_not_finite_for_a_frame_plays_on_and_loses_no_tap() {
    let world = World::new(Aiming, TileMap::new([8, 8], 1).unwrap());
    let mut harness = lagged(Server::new(world, Rates::default()));
    let ann = harness.join("ann");
    *harness.input_mut(ann) = (false, 0.5);
    harness.run(ms(2000));
    for aim in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].repeat(4) {
        *harness.input_mut(ann) = (true, aim);
        harness.frame();
        *harness.input_mut(ann) = (false, 0.5);
        let refused = harness.client_mut(ann).act(aim.into());
        assert!(matches!(refused, Err(ActError::Encode(_))), "{refused:?}");
        harness.run(ms(300));
    }
    assert_eq!(harness.client(ann).owned(), Some(&(12, 0.5)));
    harness.assert_converged();
}
