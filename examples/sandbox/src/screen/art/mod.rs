//! All the art, painted into one texture.

mod pictures;
mod textures;

pub(super) use textures::{block_color, grain};

use macroquad::prelude::*;
use tilewire_sandbox::{Block, Item, Pickaxe};

pub(super) const TEXELS_PER_TILE: f32 = 8.0;
pub(super) const ATLAS_SIDE: u16 = 256;
/// A block's texture repeats after this many tiles.
const PATTERN_TILES: i32 = 4;

/// A rectangle of the atlas: x, y, width and height.
#[derive(Clone, Copy)]
pub(super) struct Sprite(u16, u16, u16, u16);

impl Sprite {
    pub(super) const TREETOP: Self = Self(0, 64, 40, 40);
    pub(super) const CLOUD: Self = Self(40, 64, 48, 16);
    pub(super) const DISC: Self = Self(88, 64, 16, 16);
    pub(super) const BLANK: Self = Self(95, 71, 1, 1);
    pub(super) const TURF: Self = Self(104, 64, 32, 8);

    pub(super) const HEAD: Self = Self::picture(0);
    pub(super) const SHIRT: Self = Self::picture(1);
    pub(super) const LEGS: [Self; 3] = [Self::picture(2), Self::picture(3), Self::picture(4)];
    pub(super) const SLIME: Self = Self::picture(5);
    pub(super) const BAT: [Self; 2] = [Self::picture(6), Self::picture(7)];
    pub(super) const HEART: Self = Self::picture(8);
    pub(super) const TOMBSTONE: Self = Self::picture(9);
    pub(super) const PLANTS: [Self; 3] = [Self::picture(10), Self::picture(11), Self::picture(12)];
    const TORCH: Self = Self::picture(13);
    const PLATFORM: Self = Self::picture(14);
    const LOG: Self = Self::picture(15);
    const COAL: Self = Self::picture(16);
    const INGOT: Self = Self::picture(17);
    const GEM: Self = Self::picture(18);

    /// The part of a block's texture that shows at a tile.
    pub(super) fn block(block: Block, tile: IVec2) -> Self {
        match block {
            Block::Torch => Self::TORCH,
            Block::Platform => Self::PLATFORM,
            _ => Self::pattern(block).tile(ivec2(tile.x, -tile.y)),
        }
    }

    pub(super) fn item(item: Item) -> Self {
        match item {
            Item::Block(block) => Self::block(block, IVec2::ZERO),
            Item::Pickaxe(pickaxe) => Self::pickaxe(pickaxe),
            Item::Wood => Self::LOG,
            Item::Coal => Self::COAL,
            Item::Iron => Self::INGOT,
            Item::Crystal => Self::GEM,
        }
    }

    pub(super) fn cracks(stage: u8) -> Self {
        Self(8 * u16::from(stage), 120, 8, 8)
    }

    /// One tile of a sprite that repeats.
    pub(super) fn tile(self, tile: IVec2) -> Self {
        let tiles = ivec2(self.2.into(), self.3.into()) / 8;
        let offset = tile.rem_euclid(tiles).as_u16vec2() * 8;
        Self(self.0 + offset.x, self.1 + offset.y, 8, 8)
    }

    pub(super) fn corner(self) -> Vec2 {
        vec2(self.0.into(), self.1.into())
    }

    pub(super) fn size(self) -> Vec2 {
        vec2(self.2.into(), self.3.into())
    }

    const fn picture(index: u16) -> Self {
        Self(8 * index, 104, 8, 8)
    }

    fn pickaxe(pickaxe: Pickaxe) -> Self {
        Self(8 * pickaxe as u16, 112, 8, 8)
    }

    fn pattern(block: Block) -> Self {
        let (index, side) = (block as u16, 8 * PATTERN_TILES as u16);
        Self(index % 8 * side, index / 8 * side, side, side)
    }

    fn paint(self, atlas: &mut Image, color_at: impl Fn(IVec2) -> Color) {
        for (x, y) in (0..self.2).flat_map(|x| (0..self.3).map(move |y| (x, y))) {
            let color = color_at(ivec2(x.into(), y.into()));
            atlas.set_pixel((self.0 + x).into(), (self.1 + y).into(), color);
        }
    }
}

pub(super) fn atlas() -> Texture2D {
    let mut image = Image::gen_image_color(ATLAS_SIDE, ATLAS_SIDE, BLANK);
    textures::paint(&mut image);
    pictures::paint(&mut image);
    let texture = Texture2D::from_image(&image);
    texture.set_filter(FilterMode::Nearest);
    texture
}

/// Darkens a colour, or with a factor over 1 lightens it.
pub(super) fn shade(color: Color, factor: f32) -> Color {
    let [r, g, b] = [color.r, color.g, color.b].map(|part| (part * factor).min(1.0));
    Color::new(r, g, b, color.a)
}
