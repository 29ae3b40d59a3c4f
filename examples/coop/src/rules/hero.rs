//! A player's step: running, jumping, climbing, swimming, throwing, and what it touches.

use tilewire::{Aabb, Body, Decode, Encode, MoveOptions, PlayerContext};

use super::things::{DAZE, GRAVITY, Thing, count_down, falling};
use super::tile::{LADDER, LADDER_TOP, SPIKES, WATER};
use super::{Coop, Event, View, travel};

pub(crate) const HERO_SIZE: [f64; 2] = [0.75, 0.875];
const RUN_SPEED: f32 = 7.5;
/// For climbing, swimming and pushing.
const SLOW_SPEED: f32 = 4.5;
const GRIP: f32 = 70.0;
/// A jump rises 2.7 tiles. So a ledge of 3 takes a crate or a friend.
const JUMP_SPEED: f32 = 18.0;
/// A jump still counts this long after a ledge.
const GRACE: f32 = 0.08;
const RELOAD: f32 = 0.4;
const WALK: MoveOptions = MoveOptions::new()
    .step_up(0.3)
    .ground_snap(0.3)
    .corner_correction(0.3);

/// The keys that a player holds.
#[derive(Clone, Copy, Debug, Default, Encode, Decode)]
#[expect(missing_docs, reason = "each is a key")]
pub struct Input {
    pub left: bool,
    pub right: bool,
    pub up: bool,
    pub down: bool,
    pub jump: bool,
    pub throw: bool,
}

/// What a player carries from level to level, and from one visit to the next.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Hero {
    /// How many gems it has found.
    pub gems: u32,
    /// Whether it has reached the flag.
    pub has_finished: bool,
    pub(super) entrance: Option<Aabb>,
    pub(super) faces_left: bool,
    pub(super) is_climbing: bool,
    // A key that is held does its work once.
    jump_is_spent: bool,
    up_is_spent: bool,
    grace: f32,
    reload: f32,
}

pub(super) fn step(ctx: &mut PlayerContext<Coop>, input: &Input) {
    let dt = ctx.clock().step_dt();
    steer(ctx, input, dt);
    // A server or a replay may bring numbers with which no move can be made.
    _ = ctx.step_body(&WALK.drop_through(input.down));
    if count_down(&mut ctx.owned_mut().reload, dt) && input.throw {
        throw(ctx, input.up);
    }
    let was_up = std::mem::replace(&mut ctx.owned_mut().up_is_spent, input.up);
    touch(ctx, input.up && !was_up);
}

fn steer(ctx: &mut PlayerContext<Coop>, keys: &Input, dt: f32) {
    let mut beside = ctx.near(ctx.body().aabb().grown(0.1, 0.0)).into_iter();
    let pushes = beside.any(|it| matches!(ctx.view(it.id), Some(View::Thing(Thing::Crate(_)))));
    let vigour = ctx.global().vigour;
    let (body, hero, map) = ctx.split();
    let [x, y] = body.aabb().center().to_tiles();
    let [vx, vy] = (body.velocity()).map(|it| if it.is_finite() { it } else { 0.0 });
    let feet = body.aabb().max().to_tiles()[1];
    let tile_at = |y: f64| map.tile([x.floor() as i32, y.floor() as i32]);
    let is_ladder = |y: f64| matches!(tile_at(y), Some(LADDER | LADDER_TOP));
    let approach = |from: f32, to: f32| to.clamp(from - GRIP * dt, from + GRIP * dt);
    let across = f32::from(keys.right) - f32::from(keys.left);

    // Neither a ladder nor water holds a player who has just leapt from it.
    let is_leaping = vy < -1.5 * SLOW_SPEED;
    let holds_on = keys.up || keys.down || hero.is_climbing && !body.on_floor();
    let has_ladder = is_ladder(y) || is_ladder(feet - 0.01) || keys.down && is_ladder(feet);
    hero.is_climbing = holds_on && has_ladder && !is_leaping;
    let is_swimming = tile_at(y) == Some(WATER) && !is_leaping;
    let floats = hero.is_climbing || is_swimming;

    let is_slow = floats || pushes;
    let speed = if is_slow { SLOW_SPEED } else { RUN_SPEED };
    body.set_velocity_x(approach(vx, vigour * speed * across));
    if across != 0.0 {
        hero.faces_left = keys.left;
    } else if hero.is_climbing {
        // In the middle of a ladder, a player fits through its shaft.
        body.set_velocity_x(10.0 * (x.floor() + 0.5 - x) as f32);
    }
    if hero.is_climbing {
        body.set_velocity_y(SLOW_SPEED * (f32::from(keys.down) - f32::from(keys.up)));
    } else if is_swimming {
        let stroke = f32::from(keys.down) - f32::from(keys.up || keys.jump);
        body.set_velocity_y(approach(vy, 1.0 + SLOW_SPEED * stroke));
    }

    if body.on_floor() || hero.is_climbing {
        hero.grace = GRACE;
    }
    hero.jump_is_spent &= keys.jump;
    let has_footing = !count_down(&mut hero.grace, dt) && !hero.jump_is_spent && !is_swimming;
    let is_at_surface = is_swimming && tile_at(y - 0.5) != Some(WATER);
    let jumps = keys.jump && (has_footing || is_at_surface);
    if jumps {
        (hero.jump_is_spent, hero.is_climbing, hero.grace) = (true, false, 0.0);
        body.set_velocity_y(-vigour * JUMP_SPEED - body.floor_rise());
    }
    // Letting go of the key ends a jump early.
    let weight = if vy < 0.0 && !keys.jump { 2.0 } else { 1.0 };
    body.set_acceleration([
        0.0,
        if floats && !jumps {
            0.0
        } else {
            weight * GRAVITY
        },
    ]);
}

fn throw(ctx: &mut PlayerContext<Coop>, is_high: bool) {
    let [x, y] = ctx.body().aabb().center().to_tiles();
    let Ok(aabb) = Aabb::from_tiles(x - 0.1875, y - 0.1875, 0.375, 0.375) else {
        return;
    };
    let [ahead, up] = if is_high { [5.0, 20.0] } else { [12.0, 6.0] };
    let side = if ctx.owned().faces_left { -1.0 } else { 1.0 };
    let velocity = [side * ahead, -up];
    let ball = Body::new(aabb).with_acceleration([0.0, 40.0]);
    ctx.spawn(ball.with_velocity(velocity), Thing::Ball { life: 2.0 });
    ctx.owned_mut().reload = RELOAD;
}

/// A client finds only the entities that it predicts. So doors and the flag wait for the server.
fn touch(ctx: &mut PlayerContext<Coop>, knocks: bool) {
    let (aabb, player) = (ctx.body().aabb(), ctx.player());
    let had_finished = ctx.owned().has_finished;
    let is_falling = ctx.body().velocity()[1] > 0.0;
    let mut is_hurt = ctx.terrain().tile(aabb.center().tile()) == Some(SPIKES);
    for found in ctx.near(aabb) {
        let Some(entity) = ctx.entity_mut(found.id) else {
            continue;
        };
        match &mut entity.state {
            Thing::Gem => {
                entity.despawn();
                ctx.owned_mut().gems += 1;
                ctx.emit(Event::Sparkle(found.aabb.center()));
                ctx.on_success(|world| world.global.gems_found += 1);
            }
            Thing::Beetle { daze, .. } if *daze == 0.0 && is_falling => {
                *daze = DAZE;
                ctx.body_mut().set_velocity_y(-0.8 * JUMP_SPEED);
            }
            Thing::Beetle { daze, .. } => is_hurt |= *daze == 0.0,
            Thing::Door { room, arrival } if knocks => {
                let (room, arrival) = (room.clone(), *arrival);
                ctx.on_success(move |world| travel::send(world, player, room, arrival));
            }
            Thing::Edge { room, shift } => {
                if let (room, Ok(arrival)) = (room.clone(), aabb.moved_by(*shift)) {
                    ctx.on_success(move |world| travel::send(world, player, room, arrival));
                }
            }
            Thing::Flag if !had_finished => {
                ctx.owned_mut().has_finished = true;
                ctx.on_success(move |world| world.events.to_all(Event::Finished(player)));
            }
            _ => {}
        }
    }
    if is_hurt {
        send_back(ctx);
    }
}

/// Puts a player back where it entered the level.
pub(super) fn send_back(ctx: &mut PlayerContext<Coop>) {
    ctx.emit(Event::Puff(ctx.body().aabb().center()));
    if let Some(entrance) = ctx.owned().entrance {
        *ctx.body_mut() = falling(entrance);
    }
}
