//! Grenades, which only the server moves.

use tilewire::collide::{Position, Ray, Response};
use tilewire::{Body, MoveOptions, PlayerContext, PlayerId, World};

use crate::fighter::{self, Target, Wound};
use crate::game::now;
use crate::projectile::{Obstacles, square};
use crate::{Aim, Arena, Event, Millis, Thing, Weapon};

/// How far a grenade hurts, in tiles.
pub const BLAST_RADIUS: f32 = 4.0;
/// In the middle of a blast. It falls to nothing at the edge, as the push does.
const BLAST_DAMAGE: f32 = 90.0;
const BLAST_PUSH: f32 = 30.0;
pub(crate) const GRENADE_SPEED: f32 = 24.0;
pub(crate) const GRENADE_GRAVITY: f32 = 40.0;
const GRENADE_SIDE: f64 = 0.375;
const GRENADE_FLIGHT: MoveOptions = MoveOptions::new().response(Response::Bounce(0.55));
const FUSE: Millis = 1500;

pub(crate) fn spawn(ctx: &mut PlayerContext<Arena>, from: Position, aim: Aim) {
    let body = square(from, GRENADE_SIDE)
        .with_velocity(aim.times(GRENADE_SPEED))
        .with_acceleration([0.0, GRENADE_GRAVITY]);
    let (owner, ends_at) = (ctx.player(), now(ctx.clock()) + FUSE);
    ctx.spawn(body, Thing::Grenade { owner, ends_at });
}

/// `targets` are the players who were alive before this step's bullets hit.
pub(crate) fn step(world: &mut World<Arena>, targets: Vec<Target>) {
    let now = now(world.clock());
    let obstacles = Obstacles {
        terrain: &world.terrain,
        targets,
        step_dt: world.clock().step_dt(),
    };
    let mut blasts = Vec::new();
    for entity in world.entities.iter_mut() {
        let (body, Thing::Grenade { owner, ends_at }) = (&mut entity.body, entity.state) else {
            continue;
        };
        let victim = obstacles.fly(body, &GRENADE_FLIGHT, owner);
        if victim.is_some() || ends_at <= now {
            blasts.push((owner, body.aabb().center()));
            entity.despawn();
        } else if body.on_floor() {
            // Rolling is no free flight, and would have to be sent in every update.
            *body = Body::new(body.aabb());
        }
    }
    for (owner, at) in blasts {
        explode(world, owner, at);
    }
}

/// Hurts and throws back all whom no wall shelters, the thrower included.
fn explode(world: &mut World<Arena>, by: PlayerId, at: Position) {
    world.events.near(at, Event::Blast { at });
    for target in fighter::targets(world).collect::<Vec<_>>() {
        let (victim, center) = (target.player, target.start.center());
        let [x, y] = center.relative_to(at);
        let strength = 1.0 - (x * x + y * y).sqrt() / BLAST_RADIUS;
        if strength > 0.0
            && Ray::new(at, center).has_line_of_sight(&world.terrain) == Ok(true)
            && let Some(entity) = world.entities.player_mut(victim)
        {
            let push = Aim::towards([x, y]).times(BLAST_PUSH * strength);
            entity.body.set_velocity(push);
            let wound = Wound {
                victim,
                by,
                weapon: Weapon::Grenade,
                damage: (BLAST_DAMAGE * strength).ceil() as u8,
            };
            wound.inflict(world);
        }
    }
}
