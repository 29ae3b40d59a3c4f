use std::fmt;

use crate::hull::Hull;
use crate::y_axis::YAxis;

/// What fills a tile. Shapes are named as the player sees them, whichever way y grows.
///
/// More may be added, so a `match` needs a wildcard even if it names every shape:
///
/// ```compile_fail,E0004
/// # use tilewire_collide::Shape;
/// match Shape::EMPTY {
///     Shape::EMPTY | Shape::SOLID | Shape::ONE_WAY => {}
///     // And all the others.
/// #   Shape::HALF_BOTTOM | Shape::HALF_TOP | Shape::HALF_LEFT | Shape::HALF_RIGHT => {}
/// #   Shape::FLOOR_RISING_RIGHT | Shape::FLOOR_RISING_LEFT => {}
/// #   Shape::CEILING_RISING_RIGHT | Shape::CEILING_RISING_LEFT => {}
/// #   Shape::GENTLE_RISING_RIGHT_LOW | Shape::GENTLE_RISING_RIGHT_HIGH => {}
/// #   Shape::GENTLE_RISING_LEFT_LOW | Shape::GENTLE_RISING_LEFT_HIGH => {}
/// #   Shape::ONE_WAY_RISING_RIGHT | Shape::ONE_WAY_RISING_LEFT => {}
/// }
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape(Kind);

/// Non-exhaustive, so that a `match` on the constants needs a wildcard and shapes can be added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
enum Kind {
    #[default]
    Empty,
    Solid,
    OneWay,
    HalfBottom,
    HalfTop,
    HalfLeft,
    HalfRight,
    FloorRisingRight,
    FloorRisingLeft,
    CeilingRisingRight,
    CeilingRisingLeft,
    GentleRisingRightLow,
    GentleRisingRightHigh,
    GentleRisingLeftLow,
    GentleRisingLeftHigh,
    OneWayRisingRight,
    OneWayRisingLeft,
}

impl Shape {
    /// Nothing.
    pub const EMPTY: Self = Self(Kind::Empty);
    /// A full tile.
    pub const SOLID: Self = Self(Kind::Solid);
    /// A platform along the tile's top, which blocks only what comes down onto it.
    pub const ONE_WAY: Self = Self(Kind::OneWay);
    /// `▄` The bottom half.
    pub const HALF_BOTTOM: Self = Self(Kind::HalfBottom);
    /// `▀` The top half.
    pub const HALF_TOP: Self = Self(Kind::HalfTop);
    /// `▌` The left half.
    pub const HALF_LEFT: Self = Self(Kind::HalfLeft);
    /// `▐` The right half.
    pub const HALF_RIGHT: Self = Self(Kind::HalfRight);
    /// `◢` A 45-degree floor.
    pub const FLOOR_RISING_RIGHT: Self = Self(Kind::FloorRisingRight);
    /// `◣` A 45-degree floor.
    pub const FLOOR_RISING_LEFT: Self = Self(Kind::FloorRisingLeft);
    /// `◤` A 45-degree ceiling.
    pub const CEILING_RISING_RIGHT: Self = Self(Kind::CeilingRisingRight);
    /// `◥` A 45-degree ceiling.
    pub const CEILING_RISING_LEFT: Self = Self(Kind::CeilingRisingLeft);
    /// A 1:2 floor, from height 0 on the left to a half on the right.
    pub const GENTLE_RISING_RIGHT_LOW: Self = Self(Kind::GentleRisingRightLow);
    /// A 1:2 floor, from a half on the left to full height on the right.
    pub const GENTLE_RISING_RIGHT_HIGH: Self = Self(Kind::GentleRisingRightHigh);
    /// A 1:2 floor, from height 0 on the right to a half on the left.
    pub const GENTLE_RISING_LEFT_LOW: Self = Self(Kind::GentleRisingLeftLow);
    /// A 1:2 floor, from a half on the right to full height on the left.
    pub const GENTLE_RISING_LEFT_HIGH: Self = Self(Kind::GentleRisingLeftHigh);
    /// `╱` Stairs: a 45-degree floor that blocks only what comes onto it from above.
    pub const ONE_WAY_RISING_RIGHT: Self = Self(Kind::OneWayRisingRight);
    /// `╲` Stairs: a 45-degree floor that blocks only what comes onto it from above.
    pub const ONE_WAY_RISING_LEFT: Self = Self(Kind::OneWayRisingLeft);

    /// Every shape. More may be added, at the end.
    pub const ALL: &[Self] = &[
        Self::EMPTY,
        Self::SOLID,
        Self::ONE_WAY,
        Self::HALF_BOTTOM,
        Self::HALF_TOP,
        Self::HALF_LEFT,
        Self::HALF_RIGHT,
        Self::FLOOR_RISING_RIGHT,
        Self::FLOOR_RISING_LEFT,
        Self::CEILING_RISING_RIGHT,
        Self::CEILING_RISING_LEFT,
        Self::GENTLE_RISING_RIGHT_LOW,
        Self::GENTLE_RISING_RIGHT_HIGH,
        Self::GENTLE_RISING_LEFT_LOW,
        Self::GENTLE_RISING_LEFT_HIGH,
        Self::ONE_WAY_RISING_RIGHT,
        Self::ONE_WAY_RISING_LEFT,
    ];

    /// [`SOLID`](Self::SOLID) or [`EMPTY`](Self::EMPTY).
    #[inline]
    pub const fn solid_if(solid: bool) -> Self {
        if solid { Self::SOLID } else { Self::EMPTY }
    }

    /// Whether it blocks only from above: a platform or stairs.
    #[inline]
    pub const fn is_one_way(self) -> bool {
        matches!(
            self.0,
            Kind::OneWay | Kind::OneWayRisingRight | Kind::OneWayRisingLeft
        )
    }

    /// The shape's place in [`ALL`](Self::ALL).
    #[inline]
    pub(crate) const fn index(self) -> u8 {
        self.0 as u8
    }

    /// What the shape fills, in units from its tile's least corner; `None` if it is empty.
    ///
    /// A one-way tile gives its whole square or triangle, of which only the top face blocks.
    #[inline]
    pub(crate) const fn hull(self, y_axis: YAxis) -> Option<Hull> {
        match (HULLS[self.index() as usize], y_axis) {
            (Some(upright), YAxis::Down) => Some(upright.flipped_in_tile()),
            (hull, _) => hull,
        }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

const FULL: Hull = Hull::halves([0, 0], [2, 2]);
const BOTTOM: Hull = Hull::halves([0, 0], [2, 1]);

/// With y up, in the order of [`Kind`].
static HULLS: [Option<Hull>; Shape::ALL.len()] = [
    None,
    Some(FULL),
    Some(FULL),
    Some(BOTTOM),
    Some(Hull::halves([0, 1], [2, 2])),
    Some(Hull::halves([0, 0], [1, 2])),
    Some(Hull::halves([1, 0], [2, 2])),
    Some(FULL.cut([-1, 1], [0, 0])),
    Some(FULL.cut([1, 1], [2, 0])),
    Some(FULL.cut([1, -1], [0, 0])),
    Some(FULL.cut([-1, -1], [2, 0])),
    Some(BOTTOM.cut([-1, 2], [0, 0])),
    Some(FULL.cut([-1, 2], [0, 1])),
    Some(BOTTOM.cut([1, 2], [2, 0])),
    Some(FULL.cut([1, 2], [2, 1])),
    Some(FULL.cut([-1, 1], [0, 0])),
    Some(FULL.cut([1, 1], [2, 0])),
];
