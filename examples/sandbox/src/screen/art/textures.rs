//! The sprites that are computed: blocks, foliage and clouds.

use macroquad::prelude::*;
use tilewire_sandbox::Block;

use super::{PATTERN_TILES, Sprite, shade};

const PATTERN_TEXELS: i32 = 8 * PATTERN_TILES;
const GRASS: Color = Color::from_hex(0x5cb840);
const LEAVES: Color = Color::from_hex(0x3f9a48);
/// Circles, as x, y and radius, from the front to the back.
const BOUGHS: [Vec3; 6] = [
    vec3(20.0, 29.0, 9.0),
    vec3(9.0, 27.0, 8.0),
    vec3(31.0, 27.0, 8.0),
    vec3(13.0, 17.0, 9.0),
    vec3(27.0, 17.0, 9.0),
    vec3(20.0, 10.0, 8.5),
];
const PUFFS: [Vec3; 4] = [
    vec3(8.0, 14.0, 7.0),
    vec3(20.0, 11.0, 10.0),
    vec3(32.0, 13.0, 8.0),
    vec3(41.0, 15.0, 6.0),
];

pub(super) fn paint(atlas: &mut Image) {
    for block in Block::ALL {
        Sprite::pattern(block).paint(atlas, |at| block_texel(block, at));
    }
    Sprite::TREETOP.paint(atlas, foliage);
    Sprite::TURF.paint(atlas, turf);
    Sprite::CLOUD.paint(atlas, |at| match circle_at(&PUFFS, at) {
        Some(_) if at.y > 12 => Color::from_hex(0xdde8f8),
        Some(_) => WHITE,
        None => BLANK,
    });
    let disc = [vec3(8.0, 8.0, 8.0)];
    Sprite::DISC.paint(atlas, |at| circle_at(&disc, at).map_or(BLANK, |_| WHITE));
}

/// A block's main colour.
pub(in crate::screen) fn block_color(block: Block) -> Color {
    Color::from_hex(match block {
        Block::Dirt | Block::Grass => 0x94663f,
        Block::Air | Block::Stone => 0x868a96,
        Block::Snow => 0xe8f0fa,
        Block::Bedrock => 0x383844,
        Block::CoalOre => 0x2a2a34,
        Block::IronOre => 0xe0a078,
        Block::CrystalOre => 0xe08cff,
        Block::Trunk => 0x7a5230,
        Block::Treetop => return LEAVES,
        Block::Planks | Block::Platform => 0xc8985c,
        Block::Bricks => 0xb05a48,
        Block::Torch | Block::Lamp => 0xfff0b0,
    })
}

/// A number from 0 to 1 that looks random, and is always the same for a point.
pub(in crate::screen) fn grain(at: IVec2) -> f32 {
    let mixed = (at.x as u32).wrapping_mul(0x9e37_79b1) ^ (at.y as u32).wrapping_mul(0x85eb_ca6b);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

fn block_texel(block: Block, at: IVec2) -> Color {
    let IVec2 { x, y } = at % 8;
    let brightness = match block {
        Block::CoalOre | Block::IronOre | Block::CrystalOre => match grain(at / 2 + 40) {
            ..0.4 => 1.15 - 0.2 * (x % 2 + y % 2) as f32,
            _ => return block_texel(Block::Stone, at),
        },
        Block::Stone | Block::Bedrock => cobbles(at),
        Block::Snow => 0.94 + 0.08 * grain(at / 2),
        Block::Trunk if x == 0 || x == 7 => return BLANK,
        Block::Trunk => 1.2 - 0.08 * x as f32 - 0.2 * grain(at / ivec2(1, 3)),
        Block::Planks => courses(at, 16),
        Block::Bricks => courses(at, 8),
        Block::Lamp if x % 7 == 0 || y % 7 == 0 => 0.5,
        Block::Lamp => 1.2 - 0.06 * (at % 8).as_vec2().distance(vec2(3.5, 3.5)),
        _ => match grain(at) {
            ..0.08 => 0.78,
            0.95.. => 1.2,
            _ => 0.94 + 0.1 * grain(at / 2),
        },
    };
    shade(block_color(block), brightness)
}

/// Rounded stones with dark joints: the cells around scattered points.
fn cobbles(at: IVec2) -> f32 {
    let cells = (0..9).map(|n| at / 8 + ivec2(n % 3 - 1, n / 3 - 1));
    let mut stones = Vec::from_iter(cells.map(|cell| {
        let repeated = cell.rem_euclid(IVec2::splat(PATTERN_TEXELS / 8));
        let centre = (cell.as_vec2() + vec2(grain(repeated + 9), grain(repeated + 21))) * 8.0;
        (at.as_vec2() - centre, grain(repeated + 33))
    }));
    stones.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    let (offset, tone) = stones[0];
    match stones[1].0.length() - offset.length() {
        ..0.9 => 0.76,
        _ => 0.9 + 0.12 * tone - 0.018 * offset.y + 0.04 * grain(at),
    }
}

/// Staggered rows of boards or bricks.
fn courses(at: IVec2, length: i32) -> f32 {
    let x = (at.x + at.y / 4 * length / 2) % PATTERN_TEXELS;
    match (x % length, at.y % 4) {
        (0, _) | (_, 3) => 0.66,
        (_, row) => 1.02 - 0.05 * row as f32 + 0.12 * grain(ivec2(x / length, at.y / 4)),
    }
}

fn turf(at: IVec2) -> Color {
    match 2 + (3.0 * grain(ivec2(at.x, 5))) as i32 - at.y {
        _ if at.y == 0 => shade(GRASS, 1.2),
        1.. => GRASS,
        0 => shade(GRASS, 0.68),
        _ => BLANK,
    }
}

fn foliage(at: IVec2) -> Color {
    circle_at(&BOUGHS, at).map_or(BLANK, |offset| {
        let light = 1.0 - 0.25 * offset.y - 0.1 * offset.x + 0.24 * (grain(at / 2) - 0.5);
        shade(LEAVES, (light * 6.0).round() / 6.0)
    })
}

/// Where a texel is in the first circle that covers it, from -1 to 1.
fn circle_at(circles: &[Vec3], at: IVec2) -> Option<Vec2> {
    let offset = |circle: &Vec3| (at.as_vec2() + 0.5 - circle.xy()) / circle.z;
    circles.iter().map(offset).find(|it| it.length() <= 1.0)
}
