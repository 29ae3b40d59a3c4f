//! The city at dusk behind the level.

use macroquad::prelude::*;

use crate::paint::{GOLD, PAPER, block, disc, glow, gradient, mix, noise};

const ZENITH: Color = Color::from_hex(0x141738);
const DUSK: Color = Color::from_hex(0x45296b);
const HORIZON: Color = Color::from_hex(0xc2566e);
const STARS: i32 = 60;

/// `area` is what the window shows, in tiles.
pub(crate) fn draw(area: Rect) {
    let upper = Rect::new(area.x, area.y, area.w, 0.4 * area.h);
    let lower = Rect::new(area.x, upper.bottom(), area.w, area.h - upper.h);
    gradient(upper, ZENITH, DUSK);
    gradient(lower, DUSK, HORIZON);
    for star in 0..STARS {
        let at = upper.point() + upper.size() * vec2(noise(star, 0), noise(star, 1));
        block(
            at,
            [0.0, 0.0, 0.06, 0.06],
            PAPER.with_alpha(0.6 * noise(star, 2)),
        );
    }
    let sun = area.point() + area.size() * vec2(0.68, 0.52);
    glow(sun, 8.0, HORIZON.with_alpha(0.55));
    disc(sun, 2.8, mix(HORIZON, GOLD, 0.35));
    skyline(area, 1, Color::from_hex(0x532f68));
    skyline(area, 2, Color::from_hex(0x33234f));
}

/// A higher `layer` is nearer: lower on the screen, and faster to pass.
fn skyline(area: Rect, layer: i32, color: Color) {
    let nearness = layer as f32;
    let (spacing, shift) = (1.4 + 0.7 * nearness, area.point() * 0.15 * nearness);
    let street = area.bottom() + 2.0 - (0.5 * shift.y).clamp(0.0, 3.0);
    let first = (shift.x / spacing) as i32 - 2;
    for tower in first..=first + (area.w / spacing) as i32 + 3 {
        let height = area.h * (0.5 - 0.12 * nearness + 0.28 * noise(tower, layer));
        let roof = vec2(area.x + tower as f32 * spacing - shift.x, street - height);
        let width = spacing * (0.7 + 0.4 * noise(tower, -layer));
        block(roof, [0.0, 0.0, width, area.h], color);
        block(roof, [0.3 * width, -0.35, 0.4 * width, 0.4], color);
        for window in 0..4 * layer {
            let cell = vec2(
                3.0 * noise(tower, 10 + window),
                12.0 * noise(tower, 30 + window),
            );
            let at = roof + (cell.floor() + 0.8) * vec2(width / 4.0, 0.6);
            block(at, [0.0, 0.0, 0.16, 0.22], mix(color, GOLD, 0.25));
        }
    }
}
