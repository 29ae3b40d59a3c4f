use std::ops::{BitAnd, BitOr, Not};

/// A set out of 32 layers: those that a box is on, or the mask of those that a query looks at.
///
/// ```
/// use tilewire_collide::Layers;
///
/// const PLAYERS: Layers = Layers::from_bits(1 << 0);
/// const MONSTERS: Layers = Layers::from_bits(1 << 1);
/// const TARGETS: Layers = PLAYERS.union(MONSTERS);
///
/// assert!(TARGETS.intersects(PLAYERS));
/// assert_eq!(TARGETS & !PLAYERS, MONSTERS);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// The layers whose bits are set.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// One bit for each layer in the set.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The layers of either set: `|` for constants.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the two sets share a layer.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
