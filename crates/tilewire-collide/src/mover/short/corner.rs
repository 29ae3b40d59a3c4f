//! A short move that passes a corner, so that it matters which axis gets there first.
//!
//! Each leading side crosses at most one tile line, and the question is when, if ever, it is let
//! through. The move lasts for the product of the two speeds, so every time is a whole number.

use glam::IVec2;

use crate::mover::short::window::{Span, keep};
use crate::units::UNITS_PER_TILE as TILE;

/// Later than any move ends.
const NEVER: i32 = 1 << 30;

/// How far the box gets along one axis, and the cells that held it back.
#[derive(Clone, Copy)]
pub(super) struct Travel {
    pub(super) distance: i32,
    pub(super) blockers: u64,
}

/// `walls` block x and `levels` block y. `None` if the box starts inside a wall.
#[inline(never)]
pub(super) fn travel(
    [x, y]: [Span; 2],
    motion: IVec2,
    walls: u64,
    levels: u64,
    falling: bool,
) -> Option<[Travel; 2]> {
    if walls & x.covered() & y.covered() != 0 {
        return None;
    }
    let (x, y) = (Axis::new(x, motion.x), Axis::new(y, motion.y));
    let (mut along_x, mut along_y) = (x.cross_before(&y, walls), y.cross_before(&x, levels));
    if along_y.time < along_x.time {
        along_x = x.cross_after(&y, along_y, walls);
    } else if along_x.time != NEVER {
        along_y = y.cross_after(&x, along_x, levels);
    }
    // What is not a whole unit is rounded back along x, and upwards along y.
    Some([x.travel(along_x, &y, true), y.travel(along_y, &x, falling)])
}

/// When a leading side enters the next line, and the cells that make it wait.
#[derive(Clone, Copy)]
struct Crossing {
    time: i32,
    blockers: u64,
}

/// One axis of the move.
struct Axis {
    motion: i32,
    /// The length of the motion, but at least 1.
    speed: i32,
    covered: u64,
    /// How far the leading side is from the next line, and that line if the motion goes into it.
    gap: i32,
    ahead: u64,
    /// How far the box must go to leave its hindmost line, and that line.
    lag: i32,
    hindmost: u64,
}

impl Axis {
    fn new(span: Span, motion: i32) -> Self {
        let forwards = motion > 0;
        Self {
            motion,
            speed: motion.abs().max(1),
            covered: span.covered(),
            gap: span.to_next_line(forwards).abs(),
            ahead: span.moved(motion).covered() & !span.covered(),
            lag: TILE - span.to_next_line(!forwards).abs(),
            hindmost: span.line(if forwards { span.min } else { span.max - 1 }),
        }
    }

    /// The crossing, if the other axis has not made its own by then.
    fn cross_before(&self, other: &Self, solid: u64) -> Crossing {
        let left_behind = if other.lag <= other.gap {
            other.lag * self.speed
        } else {
            NEVER
        };
        self.cross(other, solid & other.covered, left_behind)
    }

    /// The crossing, once the other axis has made its own.
    fn cross_after(&self, other: &Self, crossed: Crossing, solid: u64) -> Crossing {
        let delay = if other.lag > other.gap {
            crossed.time - other.gap * self.speed
        } else {
            0
        };
        self.cross(
            other,
            solid & (other.covered | other.ahead),
            other.lag * self.speed + delay,
        )
    }

    /// The crossing past `solid`, of which the other axis's hindmost line is out of the way from
    /// the time `left_behind`.
    fn cross(&self, other: &Self, solid: u64, left_behind: i32) -> Crossing {
        let arrival = self.gap * other.speed;
        let lasting = solid & self.ahead & !other.hindmost;
        let passing = keep(solid & self.ahead & other.hindmost, left_behind > arrival);
        let time = if passing == 0 { arrival } else { left_behind };
        let crosses = self.ahead != 0 && lasting == 0 && time < self.speed * other.speed;
        Crossing {
            time: if crosses { time } else { NEVER },
            blockers: lasting | passing,
        }
    }

    fn travel(
        &self,
        Crossing { time, blockers }: Crossing,
        other: &Self,
        round_back: bool,
    ) -> Travel {
        let mut length = if blockers == 0 {
            self.motion.abs()
        } else {
            self.gap
        };
        if blockers != 0 && time != NEVER {
            let rest = self.speed * other.speed - time;
            length += (rest + if round_back { 0 } else { other.speed - 1 }) / other.speed;
        }
        Travel {
            distance: length * self.motion.signum(),
            blockers,
        }
    }
}
