use glam::I64Vec2;

use crate::units::TILE;

const HALF: i64 = TILE / 2;

/// A convex solid: a rectangle, less what lies beyond its slope. The rectangle is a tight bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hull {
    pub(crate) min: I64Vec2,
    pub(crate) max: I64Vec2,
    pub(crate) slope: Option<Slope>,
}

/// A slanted face. A point is behind it, on the solid side, if `normal.dot(point) < limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slope {
    /// Points out of the solid: x is ±1, and y is ±1 or ±2.
    pub(crate) normal: I64Vec2,
    pub(crate) limit: i64,
}

impl Hull {
    /// A rectangle, measured in half tiles.
    pub(crate) const fn halves(min: [i64; 2], max: [i64; 2]) -> Self {
        Self {
            min: I64Vec2::new(min[0] * HALF, min[1] * HALF),
            max: I64Vec2::new(max[0] * HALF, max[1] * HALF),
            slope: None,
        }
    }

    /// Cut along the line through a point, which is measured in half tiles.
    pub(crate) const fn cut(self, normal: [i64; 2], through: [i64; 2]) -> Self {
        let slope = Some(Slope {
            normal: I64Vec2::from_array(normal),
            limit: (normal[0] * through[0] + normal[1] * through[1]) * HALF,
        });
        Self { slope, ..self }
    }

    #[inline]
    pub(crate) const fn flipped_in_tile(self) -> Self {
        Self {
            min: I64Vec2::new(self.min.x, TILE - self.max.y),
            max: I64Vec2::new(self.max.x, TILE - self.min.y),
            slope: match self.slope {
                Some(Slope { normal, limit }) => Some(Slope {
                    normal: I64Vec2::new(normal.x, -normal.y),
                    limit: limit - normal.y * TILE,
                }),
                None => None,
            },
        }
    }
}
