//! Arithmetic on a whole strip at once. Each operation is a fixed loop that the compiler turns
//! into one or two vector instructions.

use std::ops::{Add, BitAnd, BitOr, Not, Sub};

use crate::grid::STRIP;
use crate::level::Level;

/// One level, or one mask, for each tile of a strip.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub(crate) [Level; STRIP]);

/// Evaluates an expression for each lane. A bare loop keeps unoptimised builds usable, where
/// iterators and closures would cost several calls a lane.
macro_rules! each_lane {
    ($x:ident => $value:expr) => {{
        let (mut lanes, mut $x) = ([0; STRIP], 0);
        while $x < STRIP {
            lanes[$x] = $value;
            $x += 1;
        }
        Lanes(lanes)
    }};
}

impl Lanes {
    #[inline]
    pub(crate) fn splat(level: Level) -> Self {
        Self([level; STRIP])
    }

    #[inline]
    pub(crate) fn load(plane: &[Level], index: usize) -> Self {
        Self(plane[index..index + STRIP].try_into().expect("same length"))
    }

    #[inline]
    pub(crate) fn store(self, plane: &mut [Level], index: usize) {
        plane[index..index + STRIP].copy_from_slice(&self.0);
    }

    #[inline]
    pub(crate) fn map(self, f: impl Fn(Level) -> Level) -> Self {
        each_lane!(x => f(self.0[x]))
    }

    #[inline]
    pub(crate) fn zip(self, other: Self, f: impl Fn(Level, Level) -> Level) -> Self {
        each_lane!(x => f(self.0[x], other.0[x]))
    }

    #[inline]
    pub(crate) fn max(self, other: Self) -> Self {
        each_lane!(x => if self.0[x] > other.0[x] { self.0[x] } else { other.0[x] })
    }

    #[inline]
    pub(crate) fn min(self, other: Self) -> Self {
        each_lane!(x => if self.0[x] < other.0[x] { self.0[x] } else { other.0[x] })
    }

    /// A mask of the lanes that are greater.
    #[inline]
    pub(crate) fn exceeds(self, other: Self) -> Self {
        each_lane!(x => if self.0[x] > other.0[x] { -1 } else { 0 })
    }

    /// Whether any lane of a mask is set.
    #[inline]
    pub(crate) fn any(self) -> bool {
        self.0.iter().fold(false, |any, &lane| any | (lane < 0))
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident::$method:ident $symbol:tt),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                each_lane!(x => self.0[x] $symbol other.0[x])
            }
        }
    )*};
}

lane_by_lane!(Add::add +, Sub::sub -, BitAnd::bitand &, BitOr::bitor |);

impl Not for Lanes {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        each_lane!(x => !self.0[x])
    }
}

/// A strip with the two tiles beyond each end, under one bounds check.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a>(&'a [Level]);

impl<'a> Span<'a> {
    #[inline]
    pub(crate) fn new(plane: &'a [Level], index: usize) -> Self {
        Self(&plane[index - 2..index + STRIP + 2])
    }

    /// For each tile of the strip, the value `dx` columns from it.
    #[inline]
    pub(crate) fn at(self, dx: isize) -> Lanes {
        Lanes::load(self.0, (2 + dx) as usize)
    }
}
