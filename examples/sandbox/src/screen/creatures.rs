//! Players, enemies and items, with their shadows and the cracks that they make.

use macroquad::prelude::*;
use tilewire::PlayerInfo;
use tilewire_sandbox::{Block, CRACK_STAGES, Gait, Item, MinerView, Species, View};

use super::art::Sprite;
use super::chunks::square;
use super::quads::{Quads, corners, upright};
use super::{DANGER, Scene, point};

/// A shadow fades out when its owner is this high.
const SHADOW_TILES: f32 = 6.0;
const SHIRTS: [u32; 7] = [
    0xe8524a, 0x4a9cf0, 0xb070e8, 0xf09838, 0x38c8b0, 0xf078b8, 0xf0f0f0,
];

pub(super) fn draw(quads: &mut Quads, scene: &Scene<'_>) {
    let [least, greatest] = scene.tiles(4).map(|tile| tile.as_vec2());
    let entities = || {
        let with_feet = scene.entities().map(|(seen, view)| {
            let feet = point([seen.center()[0], seen.position[1]]);
            (seen, view, feet)
        });
        with_feet.filter(|&(.., feet)| feet.clamp(least, greatest) == feet)
    };
    for (seen, view, feet) in entities() {
        add_shadow(quads, scene, feet, seen.size[0] as f32 + 0.5);
        if let View::Miner(MinerView {
            crack: Some(crack), ..
        }) = view
        {
            let sprite = Sprite::cracks(crack.stage.min(CRACK_STAGES - 1));
            quads.add(sprite, square(crack.tile.into()), WHITE);
        }
    }
    for (seen, view, feet) in entities() {
        // Each entity keeps its own beat.
        let seconds = scene.seconds + (seen.id.get() % 64) as f32 * 0.37;
        match view {
            View::Miner(miner) => {
                let mut players = scene.client.players().iter();
                let shirt = players.find(|it| it.entity == seen.id).map(shirt_color);
                add_miner(quads, miner, feet, shirt.unwrap_or(WHITE), seconds);
            }
            View::Drop(item) => {
                let bob = vec2(0.0, 0.22 + 0.12 * (3.0 * seconds).sin());
                quads.stand(Sprite::item(item), feet + bob, held_size(item), WHITE);
            }
            View::Enemy {
                species,
                health,
                is_stunned,
            } => {
                let tint = if is_stunned { DANGER } else { WHITE };
                add_enemy(quads, species, feet, tint, seconds);
                add_health_bar(
                    quads,
                    feet,
                    f32::from(health) / f32::from(species.max_health()),
                );
            }
        }
    }
}

/// It follows from the name, so a player keeps it from visit to visit.
pub(super) fn shirt_color(player: &PlayerInfo) -> Color {
    let sum: usize = player.name.bytes().map(usize::from).sum();
    Color::from_hex(SHIRTS[sum % SHIRTS.len()])
}

fn add_shadow(quads: &mut Quads, scene: &Scene<'_>, feet: Vec2, width: f32) {
    let is_ground = |x: f32, y: i32| {
        let block = scene.client.tiles().get([x.floor() as i32, y - 1]);
        block.is_some_and(|block| block.is_solid() || block == Block::Platform)
    };
    let top = (feet.y + 0.1) as i32;
    if let Some(y) = (top - SHADOW_TILES as i32..=top).rfind(|&y| is_ground(feet.x, y)) {
        let nearness = (1.0 - (feet.y - y as f32) / SHADOW_TILES).clamp(0.0, 1.0);
        let radius = width * (0.25 + 0.25 * nearness);
        // It ends at a ledge.
        let ends = [
            (feet.x - radius, feet.x.floor()),
            (feet.x + radius, feet.x.floor() + 1.0),
        ];
        let [left, right] = ends.map(|(end, edge)| if is_ground(end, y) { end } else { edge });
        let area = upright(vec2(left, y as f32 - 0.33), vec2(right - left, 0.4));
        quads.add(Sprite::DISC, area, BLACK.with_alpha(0.45 * nearness));
    }
}

fn add_miner(quads: &mut Quads, miner: MinerView, feet: Vec2, shirt: Color, seconds: f32) {
    let facing = vec2(if miner.faces_left { -1.0 } else { 1.0 }, 1.0);
    let legs = match miner.gait {
        Gait::Dead => return quads.stand(Sprite::TOMBSTONE, feet, Vec2::ONE * 1.25, WHITE),
        Gait::Standing => 0,
        Gait::Airborne => 1,
        Gait::Running => 1 + (seconds * 9.0) as usize % 2,
    };
    let is_blinking = miner.is_shielded && (seconds * 8.0).fract() < 0.5;
    let tint = WHITE.with_alpha(if is_blinking { 0.4 } else { 1.0 });
    let at = |height| feet + vec2(0.0, height);
    quads.stand(Sprite::LEGS[legs], feet, facing, tint);
    quads.stand(Sprite::SHIRT, at(0.5), facing, shirt.with_alpha(tint.a));
    quads.stand(Sprite::HEAD, at(1.0), facing, tint);

    let angle = match miner.is_swinging {
        true => 1.3 - 2.2 * (seconds * 3.5).fract(),
        false => -0.5,
    };
    let from_shoulder = |offset| at(0.875) + Vec2::from_angle(angle).rotate(offset) * facing;
    if let Some(item) = miner.held {
        let area = upright(vec2(0.3, -0.1), held_size(item));
        quads.add_corners(
            Sprite::item(item),
            corners(area).map(from_shoulder),
            [tint; 4],
        );
    }
    for (start, color) in [(0.0, shirt), (0.25, Color::from_hex(0xf4c49c))] {
        let area = corners(upright(vec2(start, -0.125), Vec2::splat(0.25)));
        quads.add_corners(Sprite::BLANK, area.map(from_shoulder), [color; 4]);
    }
}

/// Solid blocks are shrunk, so as not to pass for tiles.
fn held_size(item: Item) -> Vec2 {
    match item {
        Item::Block(block) if block.is_solid() => Vec2::splat(0.5),
        Item::Pickaxe(_) => Vec2::ONE,
        _ => Vec2::splat(0.75),
    }
}

fn add_enemy(quads: &mut Quads, species: Species, feet: Vec2, tint: Color, seconds: f32) {
    match species {
        Species::Slime => {
            let squash = 0.1 * (7.0 * seconds).sin();
            let scale = vec2(1.15 + squash, 1.15 - squash);
            quads.stand(Sprite::SLIME, feet, scale, tint.with_alpha(0.92));
        }
        Species::Bat => {
            let wings = Sprite::BAT[(seconds * 8.0) as usize % 2];
            quads.stand(wings, feet - vec2(0.0, 0.25), Vec2::splat(1.25), tint);
        }
    }
}

fn add_health_bar(quads: &mut Quads, feet: Vec2, health: f32) {
    if health < 1.0 {
        for (width, color) in [(1.0, BLACK), (health, DANGER)] {
            quads.fill(upright(feet + vec2(-0.5, 1.25), vec2(width, 0.125)), color);
        }
    }
}
