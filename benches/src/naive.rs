use crate::cave::Cave;
use crate::touching::Touching;

const SKIN: f32 = 1.0 / 1024.0;

/// What a game writes for itself: `f32`, x and then y, whole tiles, less than a tile a step.
#[derive(Clone, Copy, Debug)]
pub struct NaiveBox {
    corner: [f32; 2],
    size: [f32; 2],
}

impl NaiveBox {
    /// The box with this lower left corner.
    pub fn new(corner: [f32; 2], size: [f32; 2]) -> Self {
        Self { corner, size }
    }

    /// Moves it by so many tiles.
    #[inline(always)]
    pub fn move_by(&mut self, cave: &Cave, [dx, dy]: [f32; 2]) -> Touching {
        let wall = self.move_along::<0>(dx, |x, y| cave.is_solid(x, y));
        let level = self.move_along::<1>(dy, |y, x| cave.is_solid(x, y));
        Touching {
            floor: level && dy < 0.0,
            ceiling: level && dy > 0.0,
            wall,
        }
    }

    /// Coordinates in the cave are positive, so a cast rounds them down, and faster than `floor`.
    #[inline(always)]
    fn move_along<const AXIS: usize>(
        &mut self,
        distance: f32,
        is_solid: impl Fn(i32, i32) -> bool,
    ) -> bool {
        let Self { corner, size } = self;
        corner[AXIS] += distance;
        let line = (corner[AXIS] + if distance > 0.0 { size[AXIS] } else { 0.0 }) as i32;
        let (first, last) = (
            corner[1 - AXIS] as i32,
            (corner[1 - AXIS] + size[1 - AXIS]) as i32,
        );
        let blocked = (first..last + 1).any(|across| is_solid(line, across));
        if blocked {
            corner[AXIS] = line as f32
                + if distance > 0.0 {
                    -size[AXIS] - SKIN
                } else {
                    1.0 + SKIN
                };
        }
        blocked
    }
}
