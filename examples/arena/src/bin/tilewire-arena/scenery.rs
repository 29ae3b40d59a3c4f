//! The tiles and the lift.

use macroquad::prelude::*;
use tilewire::collide::{TilePos, Tiles};
use tilewire::{Client, Shape, Terrain};
use tilewire_arena::{Arena, Lift, Tile};
use tilewire_level::shape_corners;

use crate::paint::{GOLD, ICE, INK, block, glow, gradient, line, mix, noise, point};

const STEEL: Color = Color::from_hex(0x1b2138);
const PLATE: Color = Color::from_hex(0x262e4c);
const EDGE: Color = Color::from_hex(0x44527d);
const TREAD: Color = Color::from_hex(0x7fd6dc);
const WOOD: Color = Color::from_hex(0xa86a38);
const TREAD_WIDTH: f32 = 0.1;
const EDGE_WIDTH: f32 = 0.07;

pub(crate) fn draw(client: &Client<Arena>, area: Rect) {
    if let Some(lift) = client.global().lift {
        shaft(lift);
    }
    let span = |from: f32, to: f32| from.floor() as i32..to.ceil() as i32;
    for y in span(area.top(), area.bottom()) {
        for x in span(area.left(), area.right()) {
            tile(client.terrain(), x, y);
        }
    }
    let mut platforms = Vec::new();
    client.platforms(&mut platforms);
    for platform in platforms {
        deck(point(platform.aabb().position().to_tiles()));
    }
}

fn tile(terrain: &Terrain<Arena>, x: i32, y: i32) {
    let at = ivec2(x, y).as_vec2();
    if terrain.tile([x, y]) == Some(Tile::Crate) {
        return wooden_crate(at);
    }
    match terrain.shape(TilePos::new(x, y)) {
        Shape::EMPTY => {}
        Shape::ONE_WAY => girder(at),
        Shape::HALF_BOTTOM => {
            block(at, [0.0, 0.5, 1.0, 0.5], PLATE);
            tread(at + vec2(0.0, 0.5));
        }
        Shape::SOLID => wall(terrain, x, y),
        shape => plate(at, shape),
    }
}

fn wall(terrain: &Terrain<Arena>, x: i32, y: i32) {
    let at = ivec2(x, y).as_vec2();
    let is_open = |right, down| match terrain.tile([x + right, y + down]) {
        Some(Tile::Plain(shape)) => shape == Shape::EMPTY || shape.is_one_way(),
        tile => tile == Some(Tile::Crate),
    };
    block(at, [0.0, 0.0, 1.0, 1.0], STEEL);
    let plate = mix(STEEL, PLATE, 0.4 + 0.6 * noise(x, y));
    block(at, [0.05, 0.05, 0.9, 0.9], plate);
    if noise(y, x) < 0.1 {
        for slot in [0.3, 0.47, 0.64] {
            block(at, [0.25, slot, 0.5, 0.07], INK);
        }
    }
    for (right, down, edge) in [
        (-1, 0, [0.0, 0.0, EDGE_WIDTH, 1.0]),
        (1, 0, [1.0 - EDGE_WIDTH, 0.0, EDGE_WIDTH, 1.0]),
        (0, 1, [0.0, 1.0 - EDGE_WIDTH, 1.0, EDGE_WIDTH]),
    ] {
        if is_open(right, down) {
            block(at, edge, EDGE);
        }
    }
    if is_open(0, -1) {
        tread(at);
    }
    if is_open(0, 1) && x % 6 == 4 {
        glow(at + vec2(0.5, 1.1), 1.4, GOLD.with_alpha(0.25));
        block(at, [0.25, 1.0, 0.5, 0.1], GOLD);
    }
}

/// The lit top of what can be stood on.
fn tread(at: Vec2) {
    gradient(Rect::new(at.x, at.y, 1.0, 0.45), EDGE, EDGE.with_alpha(0.0));
    block(at, [0.0, 0.0, 1.0, TREAD_WIDTH], TREAD);
}

/// Any other shape, with a tread on each edge that faces up.
fn plate(at: Vec2, shape: Shape) {
    let corners = Vec::from_iter(
        shape_corners(shape)
            .into_iter()
            .map(|corner| at + point(corner)),
    );
    for pair in corners.windows(2).skip(1) {
        draw_triangle(corners[0], pair[0], pair[1], PLATE);
    }
    let inset = vec2(0.0, TREAD_WIDTH / 2.0);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        // The top of a ceiling is against the tile above it.
        let is_ceiling = from.y == at.y && to.y == at.y && to.x - from.x == 1.0;
        if from.x < to.x && !is_ceiling {
            line(from + inset, to + inset, TREAD_WIDTH, TREAD);
        }
    }
}

fn girder(at: Vec2) {
    let sag = at + vec2(0.5, 0.36);
    line(at + vec2(0.0, 0.1), sag, 0.06, EDGE);
    line(at + vec2(1.0, 0.1), sag, 0.06, EDGE);
    block(at, [0.0, 0.34, 1.0, 0.06], EDGE);
    block(at, [0.0, 0.0, 1.0, TREAD_WIDTH], TREAD);
}

fn wooden_crate(at: Vec2) {
    block(at, [0.0, 0.0, 1.0, 1.0], mix(WOOD, INK, 0.7));
    block(at, [0.04, 0.04, 0.92, 0.92], WOOD);
    block(at, [0.17, 0.17, 0.66, 0.66], mix(WOOD, INK, 0.4));
    line(at + vec2(0.15, 0.85), at + vec2(0.85, 0.15), 0.14, WOOD);
    block(at, [0.04, 0.04, 0.92, 0.06], mix(WOOD, GOLD, 0.6));
}

fn shaft(lift: Lift) {
    let (width, rise) = (Lift::WIDTH as f32, lift.rise as f32);
    let top = IVec2::from(lift.floor).as_vec2() - vec2(0.0, rise);
    block(top, [0.5, 0.0, width - 1.0, rise], INK.with_alpha(0.3));
    for rail in [0.45, width - 0.55] {
        block(top, [rail, 0.0, 0.1, rise], PLATE);
    }
    for rung in 0..lift.rise {
        block(top, [0.5, rung as f32, width - 1.0, 0.06], PLATE);
    }
}

fn deck(at: Vec2) {
    let width = Lift::WIDTH as f32;
    for jet in [0.5, width - 0.5] {
        glow(at + vec2(jet, 0.5), 0.7, ICE.with_alpha(0.6));
    }
    block(at, [0.0, 0.0, width, 0.375], INK);
    for stripe in 0..2 * Lift::WIDTH {
        block(at, [0.125 + 0.5 * stripe as f32, 0.14, 0.25, 0.19], GOLD);
    }
    block(at, [0.0, 0.0, width, TREAD_WIDTH], GOLD);
}
