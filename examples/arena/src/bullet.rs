//! The blaster's bullets. The shooter's client predicts them; only the server wounds.

use tilewire::collide::{Offset, Position, Response};
use tilewire::{EntityContext, MoveOptions, PlayerContext, World};

use crate::fighter::{self, Target, Wound};
use crate::game::now;
use crate::projectile::{Obstacles, square};
use crate::weapon::RANGE;
use crate::{Aim, Arena, Millis, Thing, View, Weapon};

/// In tiles a second: at 60 steps a second, more than a wall and a bullet are thick together.
pub const BULLET_SPEED: f32 = 80.0;
const BULLET_SIDE: f64 = 0.125;
const BULLET_DAMAGE: u8 = 12;
const BULLET_FLIGHT: MoveOptions = MoveOptions::new()
    .response(Response::Stop)
    .drop_through(true);
const SPARK_TIME: Millis = 100;

pub(crate) fn spawn(ctx: &mut PlayerContext<Arena>, from: Position, aim: Aim) {
    let body = square(from, BULLET_SIDE).with_velocity(aim.times(BULLET_SPEED));
    let bullet = Thing::Bullet {
        owner: ctx.player(),
        aim,
        ends_at: now(ctx.clock()) + (1000.0 * RANGE / BULLET_SPEED) as Millis,
    };
    ctx.spawn(body, bullet);
}

pub(crate) fn step(ctx: &mut EntityContext<Arena>) {
    let now = now(ctx.clock());
    match *ctx.state() {
        Thing::Bullet { ends_at, .. } | Thing::Spark { ends_at } if ends_at <= now => ctx.despawn(),
        Thing::Bullet { owner, .. } => {
            let (targets, step_dt) = (targets(ctx), ctx.clock().step_dt());
            let (body, state, terrain) = ctx.split();
            let obstacles = Obstacles {
                terrain,
                targets,
                step_dt,
            };
            let wound = obstacles
                .fly(body, &BULLET_FLIGHT, owner)
                .map(|victim| Wound {
                    victim,
                    by: owner,
                    weapon: Weapon::Blaster,
                    damage: BULLET_DAMAGE,
                });
            if body.velocity() == [0.0; 2] {
                let ends_at = now + SPARK_TIME;
                *state = Thing::Spark { ends_at };
            }
            if let Some(wound) = wound {
                ctx.on_success(move |world| world.server_only.wounds.push(wound));
            }
        }
        _ => {}
    }
}

/// Wounds wait until all bullets have flown, so that each finds the same players alive.
pub(crate) fn wound(world: &mut World<Arena>) {
    let wounds = std::mem::take(&mut world.server_only.wounds);
    wounds.into_iter().for_each(|wound| wound.inflict(world));
}

/// The living players. A client takes them to stand where it last heard of them.
fn targets(ctx: &EntityContext<Arena>) -> Vec<Target> {
    if let Some(world) = ctx.world() {
        return fighter::targets(world).collect();
    }
    let reach = f64::from(BULLET_SPEED * ctx.clock().step_dt());
    let near = ctx.near(ctx.body().aabb().grown(reach, reach)).into_iter();
    near.filter(|found| matches!(ctx.view(found.id), Some(View::Fighter { health: 1.., .. })))
        .filter_map(|found| {
            Some(Target {
                player: found.player?,
                start: found.aabb,
                motion: Offset::ZERO,
            })
        })
        .collect()
}
