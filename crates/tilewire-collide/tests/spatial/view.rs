//! One scene, seen shifted, mirrored or with y down.

use tilewire_collide::{Aabb, Offset, Position, Ray, Size, TilePos, UNITS_PER_TILE};

/// Scales each axis by 1 or -1, then shifts both by whole tiles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    signs: [i32; 2],
    shift: i32,
}

impl View {
    pub(crate) const OTHERS: [Self; 5] = [
        Self::new([1, 1], 200_000),
        Self::new([1, 1], -200_000),
        Self::new([-1, 1], 0),
        Self::new([1, -1], 0),
        Self::new([-1, -1], 200_000),
    ];

    const fn new(signs: [i32; 2], shift: i32) -> Self {
        Self { signs, shift }
    }

    pub(crate) fn is_mirrored(self) -> bool {
        self.signs[0] < 0
    }

    pub(crate) fn is_y_down(self) -> bool {
        self.signs[1] < 0
    }

    pub(crate) fn point(self, point: Position) -> Position {
        let units = point.to_units();
        at([0, 1].map(|axis| units[axis] * self.signs[axis] + self.shift * UNITS_PER_TILE))
    }

    pub(crate) fn ray(self, ray: Ray) -> Ray {
        Ray::new(self.point(ray.start()), self.point(ray.end()))
    }

    pub(crate) fn offset(self, offset: Offset) -> Offset {
        let units = offset.to_units();
        Offset::from_units([0, 1].map(|axis| units[axis] as i32 * self.signs[axis]))
    }

    pub(crate) fn normal(self, normal: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| normal[axis] * self.signs[axis] as f32)
    }

    pub(crate) fn aabb(self, aabb: Aabb) -> Aabb {
        let [a, b] = [aabb.position(), aabb.max()].map(|corner| self.point(corner).to_units());
        Aabb::new(at([a[0].min(b[0]), a[1].min(b[1])]), aabb.size()).unwrap()
    }

    /// The tile of the first scene that this view shows at `tile`.
    pub(crate) fn source_of(self, tile: TilePos) -> TilePos {
        let undo = |at: i32, sign| match sign {
            1 => at - self.shift,
            _ => self.shift - at - 1,
        };
        TilePos::new(undo(tile.x, self.signs[0]), undo(tile.y, self.signs[1]))
    }
}

pub(crate) fn at(units: [i32; 2]) -> Position {
    Position::from_units(units).unwrap()
}

pub(crate) fn units_box(position: [i32; 2], size: [i32; 2]) -> Aabb {
    Aabb::new(at(position), Size::from_units(size).unwrap()).unwrap()
}

pub(crate) fn tiles_box(x: f64, y: f64, width: f64, height: f64) -> Aabb {
    Aabb::from_tiles(x, y, width, height).unwrap()
}

pub(crate) fn ray(start: [f64; 2], end: [f64; 2]) -> Ray {
    let [start, end] = [start, end].map(|[x, y]| Position::from_tiles(x, y).unwrap());
    Ray::new(start, end)
}
