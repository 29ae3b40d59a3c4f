//! No hook ever sees a NaN or an infinity that came from a client.

use tilewire::{
    Aabb, ActError, Body, Denied, Disconnect, Entity, Game, PlayerContext, Rates, Server, Shape,
    TileMap, World,
};

use crate::forgery::{action, input};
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
    /// The shots, and the aim or the power of the last.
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

    fn act(&self, ctx: &mut PlayerContext<Self>, power: &f64) -> Result<(), Denied> {
        assert!(power.is_finite());
        *ctx.owned_mut() = (ctx.owned().0 + 1, *power as f32);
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

/// Why the link ends after this packet, and the last shot if the player is still there. A hook that
/// sees a number that is not finite panics.
fn outcome_of((id, payload): (u16, Vec<u8>)) -> (Option<Disconnect>, Option<f32>) {
    let world = World::new(Aiming, TileMap::new([8, 8], 1).unwrap());
    let mut server = Server::new(world, Rates::default());
    let mut eve = RawClient::log_in(&mut server, Aiming::PROTOCOL, "eve");
    server.advance(ms(0));
    eve.send(id, &payload);
    server.advance(ms(100));
    let entity = server.world().entities.players().next();
    (
        eve.receive().1,
        entity.map(|it| it.player().unwrap().owned.1),
    )
}

#[test]
fn a_forged_input_or_action_that_is_not_finite_is_a_protocol_error() {
    let forge = |number: f32| {
        [
            input(0, 2, &[&[1], &number.to_be_bytes()[..]].concat()),
            action(0, 2, &f64::from(number).to_be_bytes()),
        ]
    };
    for packet in forge(0.5) {
        assert_eq!(outcome_of(packet), (None, Some(0.5)));
    }
    for packet in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY]
        .into_iter()
        .flat_map(forge)
    {
        let outcome = outcome_of(packet);
        assert!(
            matches!(&outcome, (Some(Disconnect::ProtocolError(text)), None) if text.contains("finite")),
            "{outcome:?}"
        );
    }
}
