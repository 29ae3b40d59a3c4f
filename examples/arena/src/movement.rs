//! Running and jumping. Speeds are in tiles a second, and y grows downwards.

use tilewire::{Aabb, Body, MoveOptions, PlayerContext};

use crate::{Arena, Input};

const RUN_SPEED: f32 = 10.0;
const RUN_ACCELERATION: f32 = 90.0;
const GRAVITY: f32 = 62.0;
const FALL_SPEED: f32 = 30.0;
/// A jump rises 3.07 tiles.
const JUMP_SPEED: f32 = 19.5;
const JUMPS_BETWEEN_LANDINGS: u8 = 2;
const WALK: MoveOptions = MoveOptions::new()
    .step_up(0.5)
    .ground_snap(0.5)
    .corner_correction(0.3);

pub(crate) fn body_at(aabb: Aabb) -> Body {
    Body::new(aabb)
        .with_acceleration([0.0, GRAVITY])
        .with_terminal_speed(FALL_SPEED)
}

pub(crate) fn step(ctx: &mut PlayerContext<Arena>, input: &Input) {
    run(ctx, input);
    jump(ctx, input.jump);
    // A client's body comes from its server, and may be one that cannot move.
    ctx.step_body(&WALK.drop_through(input.down)).ok();
}

fn run(ctx: &mut PlayerContext<Arena>, input: &Input) {
    let most = RUN_ACCELERATION * ctx.clock().step_dt();
    let wanted = RUN_SPEED * (f32::from(input.right) - f32::from(input.left));
    let [speed, _] = ctx.body().velocity();
    let speed = if speed.is_finite() { speed } else { 0.0 };
    ctx.body_mut()
        .set_velocity_x(wanted.clamp(speed - most, speed + most));
}

/// A press that finds no jump left still counts on landing, if the key is held until then.
fn jump(ctx: &mut PlayerContext<Arena>, is_held: bool) {
    let on_floor = ctx.body().on_floor();
    let own = ctx.owned_mut();
    if on_floor {
        own.jumps_left = JUMPS_BETWEEN_LANDINGS;
    }
    own.press_is_spent &= is_held;
    if is_held && !own.press_is_spent && own.jumps_left > 0 {
        own.press_is_spent = true;
        own.jumps_left -= 1;
        ctx.body_mut().set_velocity_y(-JUMP_SPEED);
    }
}
