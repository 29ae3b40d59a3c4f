//! Measures on virtual time how prediction feels, and prints one line of JSON.
//!
//! The rates are 60/60/20, the round trip is 100 ms, and there are 120 frames a second. An argument
//! gives the percentage of packets that are lost. `docs/prediction.md` explains each figure.

#![expect(clippy::disallowed_methods, reason = "no measurement reaches a world")]

use std::time::Duration;

use serde_json::{Value, json};
use tilewire::testing::{Harness, Seat};
use tilewire::{
    Aabb, Body, Collider, Decode, Encode, Entity, EntityContext, Game, MoveOptions, PlayerContext,
    Predictor, Rates, Server, Shape, TileMap, World,
};

const FRAMES_PER_SECOND: u32 = 120;
/// Forty updates.
const SPAN: Duration = Duration::from_secs(2);
const BULLET_SPEED: f32 = 20.0;
const SHOTS: u32 = 20;

/// The players start at these places, in the order in which they join.
#[derive(Clone)]
struct Feel(&'static [[f64; 2]]);

#[derive(Clone, Copy, Default, Encode, Decode)]
struct Input {
    run: bool,
    fire: bool,
    aim: f32,
}

#[derive(Clone, Copy, PartialEq, Encode, Decode)]
enum Thing {
    Player,
    Crate,
    Bullet { steps_left: u8 },
}

#[derive(Clone, Copy, Encode, Decode)]
struct View {
    is_bullet: bool,
    aim: f32,
}

fn body([x, y]: [f64; 2], [width, height]: [f64; 2]) -> Body {
    Body::new(Aabb::from_tiles(x, y, width, height).expect("it is on the map"))
}

impl Game for Feel {
    const NAME: &str = "feel";

    type Tile = u8;
    type Input = Input;
    type Action = ();
    type Event = ();
    type Entity = Thing;
    type View = View;
    type Owned = ();
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.run, &mut input.fire]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, ()) {
        let body = body(self.0[world.entities.players().count()], [0.75, 1.75]);
        (body.with_acceleration([0.0, -90.0]), Thing::Player, ())
    }

    fn view(&self, entity: &Entity<Self>) -> View {
        View {
            is_bullet: matches!(entity.state, Thing::Bullet { .. }),
            aim: entity.player().map_or(0.0, |player| player.input().aim),
        }
    }

    fn collider(&self, entity: &Entity<Self>) -> Option<Collider> {
        match entity.state {
            Thing::Player => Some(Collider::SOLID),
            Thing::Crate => Some(Collider::PUSHABLE),
            Thing::Bullet { .. } => None,
        }
    }

    fn predict(&self, entity: &Entity<Self>, by: Predictor) -> Option<Thing> {
        (by.is_own || entity.state == Thing::Crate).then_some(entity.state)
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        ctx.body_mut().set_velocity_x(8.0 * f32::from(input.run));
        ctx.step_body(&MoveOptions::new()).ok();
        if input.fire {
            let bullet = body(ctx.body().aabb().center().to_tiles(), [0.125; 2]);
            let state = Thing::Bullet { steps_left: 30 };
            ctx.spawn(bullet.with_velocity([BULLET_SPEED, 0.0]), state);
        }
    }

    fn step_entity(&self, ctx: &mut EntityContext<Self>) {
        match ctx.state_mut() {
            Thing::Bullet { steps_left: 0 } => return ctx.despawn(),
            Thing::Bullet { steps_left } => *steps_left -= 1,
            _ => {}
        }
        ctx.step_body(&MoveOptions::new()).ok();
    }
}

/// Players and crates at these places, once all have come to rest.
fn scene(
    loss: f64,
    players: &'static [[f64; 2]],
    crates: &[[f64; 2]],
) -> (Harness<Feel>, Vec<Seat>) {
    let mut tiles = TileMap::new([200, 20], 1).expect("a valid size");
    tiles.fill(0..200, 0..2, 1);
    let mut world = World::new(Feel(players), tiles);
    for &place in crates {
        let body = body(place, [1.0; 2]).with_acceleration([0.0, -90.0]);
        world.entities.spawn(body, Thing::Crate);
    }
    let rates = Rates::new(60, 60, 20).expect("valid rates");
    let mut harness = Harness::new(Server::new(world, rates))
        .with_lag(Duration::from_millis(100), Duration::ZERO)
        .with_loss(loss)
        .with_frame_rate(FRAMES_PER_SECOND);
    let join = |number| {
        let seat = harness.join(format!("player-{number}").as_str());
        harness.run(SPAN);
        seat
    };
    let seats = (0..players.len()).map(join).collect();
    (harness, seats)
}

/// The corrections that all clients get in [`SPAN`].
fn corrections(harness: &mut Harness<Feel>, seats: &[Seat]) -> u64 {
    let so_far = |harness: &Harness<Feel>| -> u64 {
        let stats = seats.iter().map(|&seat| harness.client(seat).stats());
        stats.map(|stats| stats.corrections).sum()
    };
    let before = so_far(harness);
    harness.run(SPAN);
    so_far(harness) - before
}

/// One stands on a crate, and another on its head.
fn standing_corrections(loss: f64) -> u64 {
    let (mut harness, seats) = scene(loss, &[[10.0, 3.5], [10.0, 5.5]], &[[10.0, 2.0]]);
    assert_eq!(harness.entity(seats[1]).body.position().to_tiles()[1], 4.75);
    corrections(&mut harness, &seats)
}

/// From before the player meets the crate. The run starts earlier, since an input that comes late
/// costs a correction with or without a crate.
fn crate_corrections(loss: f64) -> u64 {
    let (mut harness, seats) = scene(loss, &[[10.0, 2.0]], &[[17.0, 2.0]]);
    harness.input_mut(seats[0]).run = true;
    harness.run(Duration::from_millis(500));
    let count = corrections(&mut harness, &seats);
    let load = harness.server().world().entities.iter().next();
    assert!(load.is_some_and(|load| load.body.position().to_tiles()[0] > 25.0));
    count
}

/// The furthest that either screen has the rider from its place on the carrier's head.
fn rider_gap_tiles(loss: f64) -> f64 {
    let (mut harness, seats) = scene(loss, &[[10.0, 2.0], [10.0, 4.0]], &[]);
    let ids = [0, 1].map(|index| harness.entity(seats[index]).id());
    harness.input_mut(seats[0]).run = true;
    harness.run(Duration::from_millis(500));
    let mut widest = 0.0_f64;
    for _ in 0..2 * FRAMES_PER_SECOND {
        harness.frame();
        for &seat in &seats {
            let [carrier, rider] = ids.map(|id| harness.client(seat).entity(id).unwrap().position);
            widest = widest.max((rider[0] - carrier[0]).hypot(rider[1] - carrier[1] - 1.75));
        }
    }
    widest
}

#[derive(Default)]
struct Shots {
    delay_ms: f64,
    from_gun_tiles: f64,
    jump_tiles: f64,
    doubled_frames: u32,
}

/// The worst of each figure, over several shots.
fn shots(loss: f64) -> Shots {
    let (mut harness, seats) = scene(loss, &[[10.0, 2.0]], &[]);
    let (seat, mut worst) = (seats[0], Shots::default());
    let bullets = |harness: &Harness<Feel>| -> Vec<f64> {
        let seen = harness
            .client(seat)
            .entities()
            .filter(|it| it.view.is_bullet);
        seen.map(|it| it.position[0]).collect()
    };
    for _ in 0..SHOTS {
        let tick = harness.client(seat).clock().map(|clock| clock.tick());
        harness.input_mut(seat).fire = true;
        harness.frame();
        harness.input_mut(seat).fire = false;
        harness.run_until(SPAN, |it| {
            it.client(seat).clock().map(|it| it.tick()) > tick
        });
        let mut frames = 0;
        harness.run_until(SPAN, |harness| {
            frames += u32::from(bullets(harness).is_empty());
            !bullets(harness).is_empty()
        });
        let delay_ms = 1000.0 * f64::from(frames) / f64::from(FRAMES_PER_SECOND);
        let (mut last, gun) = (
            bullets(&harness)[0],
            harness.client(seat).me().unwrap().center(),
        );
        worst.delay_ms = worst.delay_ms.max(delay_ms);
        worst.from_gun_tiles = worst.from_gun_tiles.max(last - gun[0]);
        for _ in 0..FRAMES_PER_SECOND + 1 {
            harness.frame();
            let drawn = bullets(&harness);
            worst.doubled_frames += u32::from(drawn.len() > 1);
            if let Some(&x) = drawn.first() {
                let flown = f64::from(BULLET_SPEED) / f64::from(FRAMES_PER_SECOND);
                let jump = x - std::mem::replace(&mut last, x) - flown;
                worst.jump_tiles = worst.jump_tiles.max(jump.abs());
            }
        }
    }
    worst
}

/// One turns its aim steadily. Returns how many values another draws in a second, and how many
/// milliseconds the own view is behind the input at most.
fn aims(loss: f64) -> (usize, f64) {
    let (mut harness, seats) = scene(loss, &[[10.0, 2.0], [20.0, 2.0]], &[]);
    let (id, mut drawn, mut own_lag) = (harness.entity(seats[0]).id(), Vec::new(), 0.0_f32);
    for frame in 0..2 * FRAMES_PER_SECOND {
        harness.input_mut(seats[0]).aim = frame as f32;
        harness.frame();
        if frame >= FRAMES_PER_SECOND {
            let [own, other] = [0, 1].map(|at| harness.client(seats[at]).entity(id).unwrap());
            drawn.push(other.blend(|view| view.aim));
            own_lag = own_lag.max(frame as f32 - own.view.aim);
        }
    }
    drawn.dedup();
    (
        drawn.len(),
        1000.0 * f64::from(own_lag) / f64::from(FRAMES_PER_SECOND),
    )
}

fn measure(loss: f64) -> Value {
    let (shots, (aim_values, own_view_lag_ms)) = (shots(loss), aims(loss));
    let round = |value: f64| (value * 1e4).round() / 1e4;
    json!({
        "loss_percent": 100.0 * loss,
        "standing_corrections": standing_corrections(loss),
        "rider_gap_tiles": round(rider_gap_tiles(loss)),
        "crate_corrections": crate_corrections(loss),
        "bullet_delay_ms": round(shots.delay_ms),
        "bullet_from_gun_tiles": round(shots.from_gun_tiles),
        "bullet_jump_tiles": round(shots.jump_tiles),
        "bullet_doubled_frames": shots.doubled_frames,
        "aim_values_in_120_frames": aim_values,
        "own_view_lag_ms": round(own_view_lag_ms),
    })
}

fn main() -> Result<(), String> {
    let percent = std::env::args().nth(1).map_or(Ok(0.0), |text| {
        let percent = text.parse().ok().filter(|it| (0.0..=20.0).contains(it));
        percent.ok_or(format!("the loss is a percentage from 0 to 20, not {text}"))
    })?;
    println!("{}", measure(percent / 100.0));
    Ok(())
}
