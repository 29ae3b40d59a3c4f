use tilewire_codec::{Decode, Encode};

/// How an entity meets others that have one. See [`Game::collider`](crate::Game::collider).
///
/// Layers are bit masks of the game's choosing. An entity is on layer `1` unless [`on`](Self::on)
/// says otherwise, so a game that treats all alike needs only the constants.
///
/// ```
/// use tilewire::Collider;
///
/// const PLAYERS: u32 = 1;
/// const CRATES: u32 = 2;
/// // Players walk through each other and stand on each other's heads. Crates stop them.
/// const PLAYER: Collider = Collider::PASSIVE.on(PLAYERS).solid_to(CRATES).one_way_to(PLAYERS);
/// const CRATE: Collider = Collider::SOLID.on(CRATES).pushed_by(PLAYERS | CRATES);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
#[must_use]
pub struct Collider {
    layers: u32,
    solid_to: u32,
    one_way_to: u32,
    pushed_by: u32,
}

impl Collider {
    /// Blocks nothing. What is solid to it stops it, carries it, and moves it out of the way.
    pub const PASSIVE: Self = Self {
        layers: 1,
        solid_to: 0,
        one_way_to: 0,
        pushed_by: 0,
    };
    /// Blocks all, on every side.
    pub const SOLID: Self = Self::PASSIVE.solid_to(u32::MAX);
    /// Blocks only what comes down onto it.
    pub const ONE_WAY: Self = Self::PASSIVE.one_way_to(u32::MAX);
    /// Blocks all, and gives way to whatever moves into its side, if it has the room.
    pub const PUSHABLE: Self = Self::SOLID.pushed_by(u32::MAX);

    /// Sets the layers that it is on.
    pub const fn on(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the layers that it blocks on every side.
    pub const fn solid_to(self, layers: u32) -> Self {
        let solid_to = layers;
        Self { solid_to, ..self }
    }

    /// Sets the layers that it only holds up. To one that it is also solid to, it is solid.
    pub const fn one_way_to(self, layers: u32) -> Self {
        let one_way_to = layers;
        Self { one_way_to, ..self }
    }

    /// Sets the layers that push it.
    pub const fn pushed_by(self, layers: u32) -> Self {
        let pushed_by = layers;
        Self { pushed_by, ..self }
    }

    pub(super) fn blocks(self, other: Self) -> bool {
        self.solid_to & other.layers != 0
    }

    pub(super) fn holds_up(self, other: Self) -> bool {
        (self.solid_to | self.one_way_to) & other.layers != 0
    }

    /// What cannot stop the other has to get out of its way.
    pub(super) fn yields_to(self, other: Self) -> bool {
        self.pushed_by & other.layers != 0 || other.blocks(self) && !self.blocks(other)
    }

    /// Whether either has any effect on the other.
    pub(crate) fn meets(self, other: Self) -> bool {
        let acts_on = |a: Self, b: Self| a.holds_up(b) || b.yields_to(a);
        acts_on(self, other) || acts_on(other, self)
    }

    /// Whether anything can stand on it or push it.
    pub(crate) fn is_solid(self) -> bool {
        self.solid_to | self.one_way_to | self.pushed_by != 0
    }
}
