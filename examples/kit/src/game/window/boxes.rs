//! Collision shapes, drawn over a game.

use macroquad::prelude::*;
use tilewire::collide::Tiles;
use tilewire::{Client, Game, Shape};
use tilewire_level::shape_corners;

use super::Viewport;

const TILE_COLOR: Color = YELLOW.with_alpha(0.4);

pub(super) fn draw<G: Game>(client: &Client<G>, viewport: Viewport) {
    draw_tiles(client, viewport);
    let mut platforms = Vec::new();
    client.platforms(&mut platforms);
    for aabb in platforms.iter().map(|platform| platform.aabb()) {
        let (position, size) = (aabb.position().to_tiles(), aabb.size().to_tiles());
        draw_box::<G>(viewport, position, size, SKYBLUE);
    }
    for entity in client.entities() {
        let is_own = entity.player.is_some() && entity.player == client.player();
        let color = if is_own { GREEN } else { MAGENTA };
        draw_box::<G>(viewport, entity.position, entity.size, color);
    }
}

/// Outlines the tiles that a box can touch: those with a neighbour that is not solid.
fn draw_tiles<G: Game>(client: &Client<G>, viewport: Viewport) {
    let shape = |tile: IVec2| client.terrain().shape(tile.to_array().into());
    let corners = [Vec2::ZERO, vec2(screen_width(), screen_height())];
    let [a, b] = corners.map(|pixel| {
        DVec2::from(viewport.to_world::<G>(pixel))
            .floor()
            .as_ivec2()
    });
    let (min, max) = (a.min(b), a.max(b));
    for tile in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| ivec2(x, y))) {
        let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        let is_buried = || sides.iter().all(|&side| shape(tile + side) == Shape::SOLID);
        if shape(tile) != Shape::EMPTY && !is_buried() {
            let middle = viewport.to_screen::<G>((tile.as_dvec2() + 0.5).into());
            let on_screen =
                |corner| middle + (DVec2::from(corner).as_vec2() - 0.5) * viewport.pixels_per_tile;
            let corners = Vec::from_iter(shape_corners(shape(tile)).into_iter().map(on_screen));
            draw_outline(&corners, TILE_COLOR);
        }
    }
}

fn draw_box<G: Game>(viewport: Viewport, [x, y]: [f64; 2], [w, h]: [f64; 2], color: Color) {
    let corners = [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];
    draw_outline(
        &corners.map(|corner| viewport.to_screen::<G>(corner)),
        color,
    );
}

fn draw_outline(corners: &[Vec2], color: Color) {
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        draw_line(from.x, from.y, to.x, to.y, 1.5, color);
    }
}
