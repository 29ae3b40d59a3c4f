//! Boxes in tiles, and the one conversion from an editor's pixels.

use tilewire_collide::YAxis;

/// A box, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The corner with the least coordinates: the bottom left with y up, the top left with y down.
    pub position: [f64; 2],
    /// The width and height.
    pub size: [f64; 2],
}

impl Rect {
    /// The corner with the greatest coordinates.
    pub fn max(self) -> [f64; 2] {
        self.at([1.0, 1.0])
    }

    /// The middle.
    pub fn center(self) -> [f64; 2] {
        self.at([0.5, 0.5])
    }

    /// The point that is these fractions of the size from the position.
    pub(crate) fn at(self, fractions: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.position[axis] + fractions[axis] * self.size[axis])
    }
}

/// The least and the greatest corner of the box around some points.
pub(crate) fn extent(points: impl IntoIterator<Item = [f64; 2]>) -> Option<[[f64; 2]; 2]> {
    let mut points = points.into_iter();
    let [mut min, mut max] = [points.next()?; 2];
    for point in points {
        for axis in 0..2 {
            if point[axis] < min[axis] {
                min[axis] = point[axis];
            }
            if point[axis] > max[axis] {
                max[axis] = point[axis];
            }
        }
    }
    Some([min, max])
}

/// A box in the editor's pixels, held by one of its points.
///
/// The editor saves that point, so it is exact; an edge that was worked out from the far corner
/// might miss the floor by a rounding error.
#[derive(Clone, Copy)]
pub(crate) struct Anchored {
    pub(crate) anchor: [f64; 2],
    /// Where the anchor is in the box, from (0, 0) at the top left to (1, 1).
    pub(crate) pivot: [f64; 2],
    pub(crate) size: [f64; 2],
}

impl Anchored {
    pub(crate) fn from_top_left(anchor: [f64; 2], size: [f64; 2]) -> Self {
        Self {
            anchor,
            pivot: [0.0; 2],
            size,
        }
    }

    /// The point that is these fractions of the size from the top left.
    pub(crate) fn at(self, fractions: [f64; 2]) -> [f64; 2] {
        [0, 1]
            .map(|axis| self.anchor[axis] + (fractions[axis] - self.pivot[axis]) * self.size[axis])
    }

    /// The largest box with the proportions of `size` inside this one, sharing the point `pivot`.
    pub(crate) fn fit(self, size: [f64; 2], pivot: [f64; 2]) -> Self {
        let [across, down] = [0, 1].map(|axis| self.size[axis] / size[axis]);
        let scale = if across < down { across } else { down };
        Self {
            anchor: self.at(pivot),
            pivot,
            size: size.map(|side| side * scale),
        }
    }
}

/// Turns the editor's pixels, whose y grows downwards, into a level's tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    /// Where the editor's (0, 0) is, in pixels from the level's top left.
    pub(crate) shift: [f64; 2],
    pub(crate) tile_pixels: [f64; 2],
    pub(crate) rows: i32,
    pub(crate) y_axis: YAxis,
}

impl Space {
    pub(crate) fn new(tile_pixels: [u32; 2], rows: i32, y_axis: YAxis) -> Self {
        Self {
            shift: [0.0; 2],
            tile_pixels: tile_pixels.map(f64::from),
            rows,
            y_axis,
        }
    }

    /// The space of a layer with this offset.
    pub(crate) fn shifted(self, pixels: [f64; 2]) -> Self {
        Self {
            shift: [0, 1].map(|axis| self.shift[axis] + pixels[axis]),
            ..self
        }
    }

    pub(crate) fn point(self, pixel: [f64; 2]) -> [f64; 2] {
        let [x, down] = [0, 1].map(|axis| pixel[axis] + self.shift[axis]);
        self.size(match self.y_axis {
            YAxis::Down => [x, down],
            YAxis::Up => [x, f64::from(self.rows) * self.tile_pixels[1] - down],
        })
    }

    pub(crate) fn size(self, pixels: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| pixels[axis] / self.tile_pixels[axis])
    }

    pub(crate) fn offset(self, [x, down]: [f64; 2]) -> [f64; 2] {
        // Unlike a negation, the subtraction never gives a negative zero.
        self.size([
            x,
            if self.y_axis == YAxis::Up {
                0.0 - down
            } else {
                down
            },
        ])
    }

    pub(crate) fn rect(self, pixels: Anchored) -> Rect {
        let least_y = if self.y_axis == YAxis::Up { 1.0 } else { 0.0 };
        Rect {
            position: self.point(pixels.at([0.0, least_y])),
            size: self.size(pixels.size),
        }
    }

    /// A point of the level, in tiles from its top left with y down.
    pub(crate) fn on_screen(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [
            x,
            if self.y_axis == YAxis::Up {
                f64::from(self.rows) - y
            } else {
                y
            },
        ]
    }

    /// Turns a point of the level about `pivot`, clockwise as the player sees it.
    pub(crate) fn turn(self, point: [f64; 2], pivot: [f64; 2], degrees: f64) -> [f64; 2] {
        if degrees == 0.0 {
            return point;
        }
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let sin = if self.y_axis == YAxis::Up { -sin } else { sin };
        // In pixels, since a tile need not be square.
        let [x, y] = [0, 1].map(|axis| (point[axis] - pivot[axis]) * self.tile_pixels[axis]);
        let turned = self.size([x * cos - y * sin, x * sin + y * cos]);
        [0, 1].map(|axis| pivot[axis] + turned[axis])
    }
}
