//! What lies behind the world, in pixels of the screen.

use std::f32::consts::PI;

use macroquad::prelude::*;
use tilewire::light::daylight;

use super::art::{Sprite, TEXELS_PER_TILE, grain};
use super::quads::{Quads, corners};
use super::{Scene, point, window_size};

/// A colour by day, and at sunrise and sunset, where blue in orange light would turn grey.
type Hues = [u32; 2];

const ZENITH: Hues = [0x4a90e8, 0x4a54b0];
const HORIZON: Hues = [0xcfeaff, 0xffb070];
const CLOUD: Hues = [0xffffff, 0xffd0b8];
/// From the back to the front: how fast each range scrolls, its height on the screen, its colour.
const RANGES: [(f32, f32, Hues); 3] = [
    (0.08, 0.42, [0x9dbde4, 0xa878a8]),
    (0.16, 0.50, [0x7aa8c4, 0x7c6098]),
    (0.30, 0.58, [0x5a9a94, 0x54507c]),
];

struct Sky<'a> {
    quads: &'a mut Quads,
    light: Vec4,
    /// The camera's x, in pixels.
    scroll: f32,
    /// The side of a texel, in pixels.
    texel: f32,
}

pub(super) fn draw(quads: &mut Quads, scene: &Scene<'_>) {
    let (hour, scale) = (scene.time_of_day.hour(), scene.viewport.pixels_per_tile);
    let [red, green, blue] = daylight(hour);
    let mut sky = Sky {
        quads,
        light: Color::from_rgba(red, green, blue, 255).to_vec(),
        scroll: point(scene.viewport.center).x * scale,
        texel: scale / TEXELS_PER_TILE,
    };
    sky.gradient();
    sky.stars(scene.seconds);
    sky.orb(hour - 6.0, Color::from_hex(0xfff2b0));
    sky.orb((hour + 6.0) % 24.0, Color::from_hex(0xdfe6ff));
    sky.clouds(scene.seconds);
    RANGES.into_iter().for_each(|range| sky.range(range));
    quads.flush();
}

impl Sky<'_> {
    fn lit(&self, hues: Hues) -> Color {
        let [day, dusk] = hues.map(|hue| Color::from_hex(hue).to_vec());
        let warmth = (3.0 * (self.light.x - self.light.z)).clamp(0.0, 1.0);
        Color::from_vec((day * self.light).lerp(dusk * self.light.x, warmth)).with_alpha(1.0)
    }

    fn gradient(&mut self) {
        let [top, bottom] = [ZENITH, HORIZON].map(|hues| self.lit(hues));
        let area = corners(Rect::new(0.0, 0.0, screen_width(), 0.7 * screen_height()));
        (self.quads).add_corners(Sprite::BLANK, area, [top, top, bottom, bottom]);
    }

    fn stars(&mut self, seconds: f32) {
        let darkness = (1.0 - 2.0 * self.light.x).max(0.0);
        for star in 0..90 {
            let at = vec2(grain(ivec2(star, 1)), 0.55 * grain(ivec2(star, 2))) * window_size();
            let twinkle = 0.7 + 0.5 * (seconds + star as f32).sin();
            let area = Rect::new(at.x, at.y, self.texel, self.texel);
            self.quads.fill(area, WHITE.with_alpha(darkness * twinkle));
        }
    }

    /// The sun or the moon, which is up for 12 hours.
    fn orb(&mut self, hours_up: f32, color: Color) {
        let (sin, cos) = (hours_up / 12.0 * PI).sin_cos();
        let centre = vec2(0.5 - 0.45 * cos, 0.42 - 0.34 * sin) * window_size();
        for (texels, alpha) in [(32.0, 0.1), (24.0, 0.2), (16.0, 1.0)] {
            let side = texels * self.texel;
            let area = Rect::new(centre.x - side / 2.0, centre.y - side / 2.0, side, side);
            self.quads.add(Sprite::DISC, area, color.with_alpha(alpha));
        }
    }

    fn clouds(&mut self, seconds: f32) {
        for cloud in 0..6 {
            let [start, height, depth] = [3, 4, 5].map(|n| grain(ivec2(cloud, n)));
            let size = Sprite::CLOUD.size() * self.texel * (1.0 + depth.round() / 2.0);
            let span = screen_width() + size.x;
            let drift = (3.0 * seconds - 0.05 * self.scroll) * (1.0 + depth);
            let x = ((cloud as f32 + start) / 6.0 * span + drift).rem_euclid(span) - size.x;
            let area = Rect::new(x, 0.28 * height * screen_height(), size.x, size.y);
            let color = self.lit(CLOUD).with_alpha(0.8);
            self.quads.add(Sprite::CLOUD, area, color);
        }
    }

    fn range(&mut self, (parallax, level, hues): (f32, f32, Hues)) {
        let (color, step) = (self.lit(hues), 2.0 * self.texel);
        let first = self.scroll * parallax / step;
        for column in 0..=(screen_width() / step) as i32 + 1 {
            let x = first.floor() + column as f32 + 900.0 * level;
            let peaks =
                1.0 - (x / 31.0).sin().abs() * 1.4 + (x / 53.0).sin() + 0.2 * (x / 5.3).sin();
            let top = level * screen_height() - (peaks * 16.0).round() * self.texel;
            let left = ((column as f32 - first.fract()) * step).floor();
            let area = Rect::new(left, top, step + 1.0, screen_height() - top);
            self.quads.fill(area, color);
        }
    }
}
