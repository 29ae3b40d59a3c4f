use crate::level::{self, Level, Rgb};

/// What a tile does to one colour: its glow in the low byte, and its absorption in the high one.
pub(crate) type Optics = i16;

/// What one tile does to light.
///
/// ```
/// use tilewire_light::Tile;
///
/// const WATER: Tile = Tile::absorbing([24, 8, 0]);
/// const RED_GLASS: Tile = Tile::absorbing([0, 255, 255]);
/// const LAVA: Tile = Tile::AIR.glowing([255, 110, 30]);
/// const CRYSTAL: Tile = Tile::WALL.glowing([90, 60, 160]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Tile {
    pub(crate) optics: [Optics; 3],
    pub(crate) is_wall: bool,
}

impl Tile {
    /// An open tile, in which light fades only with distance.
    pub const AIR: Self = Self::absorbing([0; 3]);

    /// A tile that shows the brightest light beside it, and passes on only what
    /// [`Settings::wall_transmission`](crate::Settings::wall_transmission) allows.
    pub const WALL: Self = Self {
        is_wall: true,
        ..Self::AIR
    };

    /// An open tile that takes this much more than air does from light that enters it.
    /// 255 stops a colour altogether.
    #[inline]
    pub const fn absorbing([red, green, blue]: Rgb) -> Self {
        Self {
            optics: [pack(0, red), pack(0, green), pack(0, blue)],
            is_wall: false,
        }
    }

    /// The same tile, giving light. A wall that glows shines on all its sides.
    #[inline]
    pub const fn glowing(mut self, [red, green, blue]: Rgb) -> Self {
        let [r, g, b] = self.optics;
        self.optics = [with_glow(r, red), with_glow(g, green), with_glow(b, blue)];
        self
    }
}

#[inline]
const fn pack(glow: u8, absorption: u8) -> Optics {
    Optics::from_le_bytes([glow, absorption])
}

#[inline]
const fn with_glow(optics: Optics, glow: u8) -> Optics {
    pack(glow, (optics >> 8) as u8)
}

#[inline]
pub(crate) fn glow(optics: Optics) -> Level {
    level::from_byte(optics as u8)
}

#[inline]
pub(crate) fn absorption(optics: Optics) -> Level {
    level::from_byte((optics >> 8) as u8)
}
