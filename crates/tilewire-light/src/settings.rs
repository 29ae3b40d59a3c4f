use crate::level::{FULL, Level};
use crate::strips::Strips;

const MAX_SIDE: u32 = 880;
/// At 1, air would be dense enough to count as opaque, and a `Light` would give nothing.
const MIN_REACH: u32 = 2;
const MAX_REACH: u32 = 64;
const MAX_WALL_DEPTH: u32 = 16;
const MAX_MARGIN: u32 = MAX_REACH + 4;
const _: () = assert!((MAX_SIDE + 2 * MAX_MARGIN) as usize <= Strips::MAX_COLUMNS);

/// How light fades. [`LightMap::new`](crate::LightMap::new) checks the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Settings {
    reach: u32,
    wall_depth: u32,
    pub(crate) wall_transmission: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl Settings {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            reach: 16,
            wall_depth: 3,
            wall_transmission: 0,
        }
    }

    /// How many tiles of air fade full light to nothing: 2 to 64, and 16 by default.
    ///
    /// Each tile takes `255 / tiles` from each colour, so a dimmer light ends sooner.
    pub const fn reach(mut self, tiles: u32) -> Self {
        self.reach = tiles;
        self
    }

    /// How many tiles deep full light shows in rock: 1 (the face alone) to 16, and 3 by default.
    ///
    /// This light is only for show. It never comes out on the other side.
    pub const fn wall_depth(mut self, tiles: u32) -> Self {
        self.wall_depth = tiles;
        self
    }

    /// How much light passes through walls, from 0 (none, the default) to 255.
    ///
    /// Each wall takes `255 - transmission` from each colour, on top of what air takes.
    pub const fn wall_transmission(mut self, transmission: u8) -> Self {
        self.wall_transmission = transmission;
        self
    }

    pub(crate) fn check(&self, size: [u32; 2]) -> Result<(), SettingsError> {
        if !size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            Err(SettingsError::Size(size))
        } else if !(MIN_REACH..=MAX_REACH).contains(&self.reach) {
            Err(SettingsError::Reach(self.reach))
        } else if !(1..=MAX_WALL_DEPTH).contains(&self.wall_depth) {
            Err(SettingsError::WallDepth(self.wall_depth))
        } else {
            Ok(())
        }
    }

    pub(crate) fn air_loss(&self) -> Level {
        ((FULL as u32 + self.reach / 2) / self.reach) as Level
    }

    pub(crate) fn rock_loss(&self) -> Level {
        (FULL as u32).div_ceil(self.wall_depth) as Level
    }

    /// How far a tile or a light can affect the spread. The extra tile is for moves that only
    /// brush past a tile, and for lights off a tile's centre.
    pub(crate) fn spread_radius(&self) -> u32 {
        (FULL as u32).div_ceil(self.air_loss() as u32) + 1
    }

    /// How far a tile or a light can affect the texture. Light fades with each tile of air or of
    /// rock, but for the step onto a wall's face, and smoothing looks one tile further.
    pub(crate) fn visible_radius(&self) -> u32 {
        self.spread_radius().max(self.rock_radius()) + 2
    }

    /// How far an open tile can affect the texture, by way of the walls that it lights.
    pub(crate) fn rock_radius(&self) -> u32 {
        self.wall_depth + 1
    }
}

/// Why a [`LightMap`](crate::LightMap) could not be made. Only another value can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// A side of the window is out of range.
    #[error("a window of {}x{} tiles has a side outside 1 to {MAX_SIDE}", .0[0], .0[1])]
    Size([u32; 2]),
    /// [`Settings::reach`] is out of range.
    #[error("reach {0} is outside {MIN_REACH} to {MAX_REACH} tiles")]
    Reach(u32),
    /// [`Settings::wall_depth`] is out of range.
    #[error("wall_depth {0} is outside 1 to {MAX_WALL_DEPTH} tiles")]
    WallDepth(u32),
}
