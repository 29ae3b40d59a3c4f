//! Colours and shapes. None has a texture, so the whole scene goes into one batch.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use tilewire::PlayerId;

pub(crate) const INK: Color = Color::from_hex(0x0d0f1c);
pub(crate) const PAPER: Color = Color::from_hex(0xeef3ff);
pub(crate) const GOLD: Color = Color::from_hex(0xffd166);
pub(crate) const FIRE: Color = Color::from_hex(0xff8a3d);
pub(crate) const BLOOD: Color = Color::from_hex(0xff4d6d);
pub(crate) const ICE: Color = Color::from_hex(0x5ce1ff);
pub(crate) const LIME: Color = Color::from_hex(0x8cf06a);

pub(crate) fn player_color(player: PlayerId) -> Color {
    const COLORS: [u32; 10] = [
        0xc9d1e0, 0x38bdf8, 0xfb5c6c, 0xa3e635, 0xfbbf24, 0xc084fc, 0x2dd4bf, 0xfb923c, 0xf78fd0,
        0x7c8cff,
    ];
    Color::from_hex(COLORS[player.get() as usize % COLORS.len()])
}

pub(crate) fn point(tiles: [f64; 2]) -> Vec2 {
    DVec2::from(tiles).as_vec2()
}

pub(crate) fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share))
}

/// A number from 0 to 1 that is the same for the same place in every frame.
pub(crate) fn noise(x: i32, y: i32) -> f32 {
    let place = u64::from(x as u32) << 32 | u64::from(y as u32);
    fastrand::Rng::with_seed(place.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f32()
}

/// A rectangle, given as `[x, y, width, height]` from `origin`.
pub(crate) fn block(origin: Vec2, [x, y, width, height]: [f32; 4], color: Color) {
    draw_rectangle(origin.x + x, origin.y + y, width, height, color);
}

pub(crate) fn line(from: Vec2, to: Vec2, width: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, color);
}

pub(crate) fn disc(center: Vec2, radius: f32, color: Color) {
    radial(center, radius, color, color);
}

/// A disc that fades towards its rim.
pub(crate) fn glow(center: Vec2, radius: f32, color: Color) {
    radial(center, radius, color, color.with_alpha(0.0));
}

/// A line that thins and fades towards its tail.
pub(crate) fn streak(tail: Vec2, head: Vec2, width: f32, color: Color) {
    let ahead = (head - tail).normalize_or_zero() * width / 2.0;
    let front = [head + ahead.perp(), head + ahead, head - ahead.perp()].map(|at| (at, color));
    fan([(tail, color.with_alpha(0.0))].into_iter().chain(front));
}

pub(crate) fn gradient(area: Rect, top: Color, bottom: Color) {
    fan([
        (vec2(area.left(), area.top()), top),
        (vec2(area.right(), area.top()), top),
        (vec2(area.right(), area.bottom()), bottom),
        (vec2(area.left(), area.bottom()), bottom),
    ]);
}

fn radial(center: Vec2, radius: f32, inner: Color, outer: Color) {
    let sides: u8 = if radius > 1.5 { 48 } else { 14 };
    let spoke = |side| Vec2::from_angle(TAU * f32::from(side) / f32::from(sides));
    let rim = (0..=sides).map(|side| (center + spoke(side) * radius, outer));
    fan([(center, inner)].into_iter().chain(rim));
}

/// Triangles that all share the first corner.
fn fan(corners: impl IntoIterator<Item = (Vec2, Color)>) {
    let vertex = |(at, color): (Vec2, Color)| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, color);
    let vertices: Vec<_> = corners.into_iter().map(vertex).collect();
    let triangles = (2..vertices.len() as u16).flat_map(|last| [0, last - 1, last]);
    draw_mesh(&Mesh {
        indices: triangles.collect(),
        vertices,
        texture: None,
    });
}
