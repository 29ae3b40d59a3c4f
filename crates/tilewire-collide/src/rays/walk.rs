use std::hint::select_unpredictable;

use glam::{I64Vec2, IVec2};

use crate::geometry::TilePos;
use crate::rays::crossing::{Impact, Line, Time};
use crate::units::{TILE, TILE_SHIFT};

/// Steps through the tiles on a line, each next to the one before.
///
/// Where the line passes between two tiles, at a corner or along an edge, it visits only one.
pub(super) struct Walk {
    line: Line,
    tile: IVec2,
    step: IVec2,
    steps_left: u32,
    /// The time that it takes to cross a whole column and a whole row, times `|dx * dy|`.
    stride: I64Vec2,
    /// How much later the next column comes than the next row, on the same scale.
    lag: i64,
    /// The lag before the last step, if there was one.
    last_lag: Option<i64>,
}

impl Walk {
    #[inline]
    pub(super) fn new(line: Line) -> Self {
        let Line { from, delta } = line;
        // An end that lies on the edge of a tile counts in the tile that holds more of the line.
        let first = (from - I64Vec2::from(delta.cmplt(I64Vec2::ZERO))) >> TILE_SHIFT;
        let last = (from + delta - I64Vec2::from(delta.cmpgt(I64Vec2::ZERO))) >> TILE_SHIFT;
        let far_corner = (first + I64Vec2::from(delta.cmpge(I64Vec2::ZERO))) * TILE;
        let scale = I64Vec2::new(delta.y, delta.x).abs();
        let next = (far_corner - from).abs() * scale;
        Self {
            line,
            tile: first.as_ivec2(),
            step: delta.signum().as_ivec2(),
            steps_left: first.manhattan_distance(last) as u32,
            stride: scale * TILE,
            lag: next.x - next.y,
            last_lag: None,
        }
    }

    #[inline]
    pub(super) fn tile(&self) -> TilePos {
        self.tile.to_array().into()
    }

    /// Counts the present tile too.
    #[inline]
    pub(super) fn tiles_left(&self) -> u64 {
        u64::from(self.steps_left) + 1
    }

    /// Goes to the next tile; false if there is none.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        self.last_lag = Some(self.lag);
        // Which comes next is as good as random, so a branch would often be mispredicted.
        let sideways = self.lag <= 0;
        self.tile.x += select_unpredictable(sideways, self.step.x, 0);
        self.tile.y += select_unpredictable(sideways, 0, self.step.y);
        self.lag += select_unpredictable(sideways, self.stride.x, -self.stride.y);
        true
    }

    /// How the line came into the present tile, unless it started there or came by a corner.
    #[inline]
    pub(super) fn entry_through_side(&self) -> Option<Impact> {
        let at_corner = |lag| lag == 0 || lag == self.stride.x || lag == -self.stride.y;
        let lag = self.last_lag.filter(|&lag| !at_corner(lag))?;
        let axis = select_unpredictable(lag < 0, I64Vec2::X, I64Vec2::Y);
        let normal = -self.step.as_i64vec2() * axis;
        let side = self.tile().corner() + normal.max(I64Vec2::ZERO) * TILE;
        let time = Time::new(
            normal.dot(self.line.from - side),
            -normal.dot(self.line.delta),
        );
        Some(Impact { time, normal })
    }
}
