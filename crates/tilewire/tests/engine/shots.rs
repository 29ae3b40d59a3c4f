//! A shot is judged against the boxes that were drawn.

use std::time::Duration;

use tilewire::testing::{Harness, Seat};
use tilewire::{
    Aabb, Body, ClientEvent, Commands, Denied, Entity, EntityId, Game, PlayerContext, Rates,
    Server, Shape, TileMap, World,
};

use crate::support::ms;

/// One target, and players whose every shot is answered with where it was judged to be.
#[derive(Clone)]
struct Range<const MAX_REWIND_MILLIS: u64> {
    /// Where the target is at a time, unless it has been moved.
    path: fn(f64) -> f64,
}

impl<const M: u64> Game for Range<M> {
    const NAME: &str = "range";
    const MAX_REWIND: Duration = ms(M);

    type Tile = u8;
    /// The trigger, and another key.
    type Input = [bool; 2];
    type Action = ();
    type Event = f64;
    type Entity = ();
    type View = ();
    /// The tick after that of the last shot by key.
    type Owned = u64;
    /// How far the target has been moved.
    type Global = f64;
    type ServerOnly = ();

    fn shape(&self, _: u8) -> Shape {
        Shape::EMPTY
    }

    fn keys(keys: &mut [bool; 2]) -> impl IntoIterator<Item = &mut bool> {
        keys
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), u64) {
        (body_at(100.0), (), 0)
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, [trigger, _]: &[bool; 2]) {
        let next_tick = ctx.clock().tick() + 1;
        if *trigger && std::mem::replace(ctx.owned_mut(), next_tick) != next_tick {
            self.act(ctx, &()).ok();
        }
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, (): &()) -> Result<(), Denied> {
        let shooter = ctx.player();
        if let Some(world) = ctx.server() {
            let (_, seen) = world.as_seen_by(shooter).next().ok_or(Denied)?;
            world
                .events
                .to_player(shooter, seen.position().to_tiles()[0]);
        }
        Ok(())
    }

    fn tick(&self, world: &mut World<Self>) {
        self.place_target(world);
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        commands.add("move", ["now"], "Moves the target", |world, now: bool| {
            world.global = 30.0 - world.global;
            if now {
                world.game().clone().place_target(world);
            }
            Ok(String::new())
        });
    }
}

impl<const M: u64> Range<M> {
    fn place_target(&self, world: &mut World<Self>) {
        let x = (self.path)(world.clock().time().as_secs_f64()) + world.global;
        world.entities.iter_mut().next().unwrap().body = body_at(x);
    }

    fn open(
        self,
        tickrate: u32,
        round_trip_millis: u64,
        loss: f64,
    ) -> (Harness<Self>, Seat, EntityId) {
        let mut world = World::new(self, TileMap::new([300, 32], 1).unwrap());
        let target = world.entities.spawn(body_at(105.0), ());
        target.keep_trail();
        let target = target.id();
        let server = Server::new(world, Rates::new(tickrate, 60, 20).unwrap());
        let mut harness = Harness::new(server)
            .with_lag(ms(round_trip_millis), ms(0))
            .with_loss(loss);
        let seat = harness.join("ann");
        harness.run(ms(6000));
        (harness, seat, target)
    }
}

fn body_at(x: f64) -> Body {
    Body::new(Aabb::from_tiles(x, 10.0, 1.0, 1.0).unwrap())
}

/// Runs to and fro at 12 tiles a second, and turns between two updates.
fn zigzag(seconds: f64) -> f64 {
    105.0 + 12.0 * (seconds % 0.46 - 0.23).abs()
}

/// Calls `shoot` before each frame, which says whether it did. Returns what was drawn at each shot
/// that was not extrapolated, and what it was judged against.
fn shots<const M: u64>(
    (harness, seat, target): &mut (Harness<Range<M>>, Seat, EntityId),
    frames: u32,
    mut shoot: impl FnMut(&mut Harness<Range<M>>, Seat, u32) -> bool,
) -> Vec<(f64, f64)> {
    let mut drawn = Vec::new();
    for frame in 0..frames {
        let client = harness.client(*seat);
        let x = client.entity(*target).unwrap().position[0];
        let x = Some(x).filter(|_| !client.stats().buffered.is_zero());
        if shoot(harness, *seat, frame) {
            drawn.push(x);
        }
        harness.frame();
        *harness.input_mut(*seat) = [false; 2];
    }
    harness.run(ms(1000));
    let judged = harness
        .take_events(*seat)
        .into_iter()
        .filter_map(|event| match event {
            ClientEvent::Game(x) => Some(x),
            _ => None,
        });
    let judged: Vec<_> = judged.collect();
    assert_eq!(drawn.len(), judged.len());
    harness.replay().check_determinism().unwrap();
    let pairs = drawn.into_iter().zip(judged);
    let pairs: Vec<_> = pairs
        .filter_map(|(drawn, judged)| Some((drawn?, judged)))
        .collect();
    assert!(pairs.len() > 30, "{}", pairs.len());
    pairs
}

#[track_caller]
fn assert_judged_as_drawn(shots: Vec<(f64, f64)>) {
    for (drawn, judged) in shots {
        assert!(
            (drawn - judged).abs() < 0.001,
            "{drawn} was drawn, not {judged}"
        );
    }
}

#[test]
fn a_moved_target_is_never_judged_where_it_was_not_drawn() {
    for (tickrate, command) in [(20, "move true"), (60, "move true"), (60, "move false")] {
        let range = &mut Range::<500> { path: |_| 105.0 }.open(tickrate, 80, 0.0);
        let shots = shots(range, 600, |harness, seat, frame| {
            if frame % 59 == 0 {
                harness.server_mut().command(command).unwrap();
            }
            frame % 3 == 0 && harness.client_mut(seat).act(()).is_ok()
        });
        assert!(shots.iter().any(|&(drawn, _)| drawn == 135.0));
        assert_judged_as_drawn(shots);
    }
}

#[test]
fn a_runner_is_judged_as_drawn_by_key_and_by_action_whatever_is_lost() {
    for (tickrate, loss) in [(20, 0.0), (60, 0.0), (20, 0.1), (60, 0.1)] {
        println!("{tickrate} ticks a second, {loss} lost");
        let range = &mut Range::<500> { path: zigzag }.open(tickrate, 80, loss);
        assert_judged_as_drawn(shots(range, 1000, |harness, seat, frame| {
            // Often in the same tick as the trigger, before it or after.
            *harness.input_mut(seat) = [frame % 23 == 0, frame % 31 == 0];
            frame % 23 == 0
        }));
        assert_judged_as_drawn(shots(range, 500, |harness, seat, frame| {
            frame % 3 == 0 && harness.client_mut(seat).act(()).is_ok()
        }));
    }
}

#[test]
fn a_rewind_of_400_ms_covers_100_ms_at_five_percent_loss() {
    let range = &mut Range::<400> { path: zigzag }.open(60, 100, 0.05);
    assert_judged_as_drawn(shots(range, 3000, |harness, seat, frame| {
        frame % 5 == 0 && harness.client_mut(seat).act(()).is_ok()
    }));
}
