use std::f32::consts::TAU;
use std::time::Duration;

use fastrand::Rng;
use tilewire::collide::{Broadphase, Layers, Offset, Ray, Response};
use tilewire::{Aabb, Body, Decode, Denied, Encode, Entity, Game, MoveOptions};
use tilewire::{Platform, PlayerContext, Shape, World};

use crate::{Tally, level};

const BALL_COUNT: usize = 80;
const IN_RANGE: &str = "everything stays inside the level";

/// Players run among bouncing balls, and shoot at them and at the tiles.
#[derive(Clone)]
pub struct Pinball;

#[derive(Clone, Default, Encode, Decode)]
pub struct Input {
    pub(crate) run: i8,
    pub(crate) jump: bool,
    pub(crate) drop: bool,
}

impl Game for Pinball {
    const NAME: &str = "pinball";

    type Tile = u8;
    type Input = Input;
    type Action = u8; // A shot's direction, in 256ths of a turn.
    type Event = ();
    type Entity = f32; // A ball's restitution.
    type View = ();
    type Owned = f64; // How far the player's shots have gone.
    type Global = Tally;
    type ServerOnly = u64; // The random generator.

    fn shape(&self, tile: u8) -> Shape {
        level::shape(tile)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.jump, &mut input.drop]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, f32, f64) {
        (falling_body([7.0, 12.0], [0.75, 1.75]), 0.0, 0.0)
    }

    fn view(&self, _: &Entity<Self>) {}

    fn platforms(&self, _: &Tally, time: Duration, out: &mut Vec<Platform>) {
        out.extend(level::platforms(time));
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        let body = ctx.body_mut();
        body.set_velocity_x(f32::from(input.run) / 9.0);
        if input.jump && body.on_floor() {
            body.set_velocity_y(19.0);
        }
        let aids = MoveOptions::new()
            .step_up(0.5)
            .ground_snap(0.3)
            .corner_correction(0.25)
            .drop_through(input.drop);
        ctx.step_body(&aids).expect(IN_RANGE);
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, &direction: &u8) -> Result<(), Denied> {
        let reach = polar(12.0, f32::from(direction) / 256.0);
        let eye = ctx.body().aabb().center();
        let end = eye.moved_by(Offset::from_tiles(reach[0].into(), reach[1].into())?)?;
        let wall = Ray::new(eye, end).cast(ctx.terrain())?;
        *ctx.owned_mut() += wall.map_or(1.0, |hit| hit.time());
        if let Some(hit) = wall.filter(|hit| hit.tile().y > 1) {
            ctx.terrain_mut().set_tile(hit.tile(), 0)?;
        }
        let ray = Ray::new(eye, wall.map_or(end, |hit| hit.point()));
        ctx.on_success(move |world| shoot(world, ray, reach));
        Ok(())
    }

    fn step_world(&self, world: &mut World<Self>) {
        let dt = world.clock().step_dt();
        let mut balls: Vec<_> = world.entities.iter_mut().filter(is_ball).collect();
        world.global.collisions += collide(&mut balls, dt);
        for ball in balls {
            let options = MoveOptions::new().response(Response::Bounce(ball.state));
            let moved = world.terrain.step_body(&mut ball.body, &options);
            let moved = moved.expect(IN_RANGE);
            world.global.count(&moved, &world.terrain);
            if moved.crushed() {
                ball.despawn();
            }
        }
    }

    /// Replaces the oldest ball, and those that were crushed.
    fn tick(&self, world: &mut World<Self>) {
        if let Some(oldest) = world.entities.iter_mut().find(is_ball) {
            oldest.despawn();
        }
        let mut rng = Rng::with_seed(world.server_only);
        for _ in world.entities.iter_mut().filter(is_ball).count()..BALL_COUNT {
            let position = [1.0 + 37.0 * rng.f64(), 13.0];
            let size = [(); 2].map(|()| 0.2 + 0.7 * rng.f64());
            let velocity = polar(40.0 * rng.f32(), rng.f32());
            let body = falling_body(position, size).with_velocity(velocity);
            world.entities.spawn(body, 0.3 + 0.7 * rng.f32());
        }
        world.server_only = rng.get_seed();
    }
}

fn is_ball(entity: &&mut Entity<Pinball>) -> bool {
    entity.player().is_none()
}

fn falling_body([x, y]: [f64; 2], [width, height]: [f64; 2]) -> Body {
    Body::new(Aabb::from_tiles(x, y, width, height).expect(IN_RANGE))
        .with_acceleration([0.0, -37.3])
        .with_terminal_speed(23.0)
}

fn polar(length: f32, turns: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(turns * TAU);
    [length * cos, length * sin]
}

/// Swaps the velocities of the balls that meet in this step, so the order of the pairs matters.
fn collide(balls: &mut [&mut Entity<Pinball>], dt: f32) -> u32 {
    let path = |ball: &&mut Entity<Pinball>| {
        let [x, y] = ball.body.velocity().map(|speed| f64::from(speed * dt));
        (ball.body.aabb(), Offset::from_tiles(x, y).expect(IN_RANGE))
    };
    let paths: Vec<_> = balls.iter().map(path).collect();
    let bounds = paths.iter().map(|&(aabb, by)| aabb.swept_bounds(by));
    let (mut broadphase, mut pairs) = (Broadphase::new(), Vec::new());
    broadphase.rebuild(bounds.map(|bounds| (bounds.expect(IN_RANGE), Layers::ALL)));
    broadphase.pairs(&mut pairs).expect("there are few balls");

    pairs.retain(|&(a, b)| {
        let hit = paths[a].0.sweep_against(paths[a].1, paths[b].0, paths[b].1);
        hit.is_some_and(|hit| hit.normal().is_some())
    });
    for &(a, b) in &pairs {
        let velocities = [a, b].map(|index| balls[index].body.velocity());
        balls[a].body.set_velocity(velocities[1]);
        balls[b].body.set_velocity(velocities[0]);
    }
    pairs.len() as u32
}

/// Knocks away the balls on a ray, the nearer ones harder.
fn shoot(world: &mut World<Pinball>, ray: Ray, push: [f32; 2]) {
    let mut balls: Vec<_> = world.entities.iter_mut().filter(is_ball).collect();
    let (mut broadphase, mut hits) = (Broadphase::new(), Vec::new());
    broadphase.rebuild(balls.iter().map(|ball| (ball.body.aabb(), Layers::ALL)));
    broadphase.cast_ray(ray, Layers::ALL, &mut hits);
    for hit in hits {
        let strength = 3.0 / (1.0 + hit.time() as f32).sqrt();
        let velocity = push.map(|speed| speed * strength);
        balls[hit.index()].body.set_velocity(velocity);
        world.global.shots += 1;
    }
}
