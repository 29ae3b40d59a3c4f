//! Hills of tiles that drift by at dusk, behind the menu while there is no game.

use std::time::Duration;

use macroquad::prelude::*;

use super::panel::BACKDROP;

const HORIZON: Color = Color::from_hex(0x4a3b63);
const ROWS: f32 = 30.0;
const STARS: u16 = 70;
/// From far to near: the colour, the mean height in tiles, and the tiles that pass in a second.
const HILLS: [(u32, f32, f32); 3] = [
    (0x353152, 11.0, 0.15),
    (0x26283f, 7.0, 0.35),
    (0x171b2b, 3.5, 0.7),
];

pub(super) fn draw(time: Duration) {
    let (width, height) = (screen_width(), screen_height());
    let tile = (height / ROWS).ceil().max(4.0);
    for row in 0..ROWS as u8 {
        let depth = (f32::from(row) / (0.75 * ROWS)).min(1.0).powi(2);
        let sky = Color::from_vec(BACKDROP.to_vec().lerp(HORIZON.to_vec(), depth));
        draw_rectangle(0.0, f32::from(row) * tile, width, tile, sky);
    }
    for star in (1..=STARS).map(f32::from) {
        let (x, y) = ((star * 0.618).fract(), (star * star * 0.414).fract());
        let light = WHITE.with_alpha(0.5 * (1.0 - y));
        draw_rectangle(
            (x * width).round(),
            (y * height / 2.0).round(),
            2.0,
            2.0,
            light,
        );
    }
    for (colour, mean, speed) in HILLS {
        let passed = time.as_secs_f32() * speed;
        for column in 0..=(width / tile) as u16 + 1 {
            let along = f32::from(column) + passed.floor() + 7.0 * mean;
            let swell = 0.3 * (0.13 * along).sin() + 0.15 * (0.37 * along).sin();
            let top = height - (mean * (1.0 + swell)).round() * tile;
            let left = f32::from(column) * tile - (passed.fract() * tile).round();
            draw_rectangle(left, top, tile, height - top, Color::from_hex(colour));
            draw_rectangle(left, top, tile, tile / 6.0, WHITE.with_alpha(0.06));
        }
    }
}
