use macroquad::prelude::*;

use super::art::{ATLAS_SIDE, Sprite, TEXELS_PER_TILE};

/// What fits one of the window's draw calls.
const MAX_VERTICES: usize = 1 << 15;
/// Keeps the samples at a sprite's edge off its neighbour in the atlas.
const INSET_TEXELS: f32 = 0.02;

/// A mesh of sprites. They all come from one atlas, so meshes that are drawn in a row share a
/// draw call.
pub(super) struct Quads(Mesh);

impl Quads {
    pub(super) fn new(atlas: &Texture2D) -> Self {
        Self(Mesh {
            vertices: Vec::new(),
            indices: Vec::new(),
            texture: Some(atlas.clone()),
        })
    }

    /// Adds a sprite whose top left corner is at the area's `x` and `y`. Negative sides mirror it.
    pub(super) fn add(&mut self, sprite: Sprite, area: Rect, color: Color) {
        self.add_corners(sprite, corners(area), [color; 4]);
    }

    /// Adds a sprite to the world, where y points up, with the middle of its lower edge at `feet`.
    pub(super) fn stand(&mut self, sprite: Sprite, feet: Vec2, scale: Vec2, color: Color) {
        let size = sprite.size() / TEXELS_PER_TILE * scale;
        let area = Rect::new(feet.x - size.x / 2.0, feet.y + size.y, size.x, -size.y);
        self.add(sprite, area, color);
    }

    pub(super) fn fill(&mut self, area: Rect, color: Color) {
        self.add(Sprite::BLANK, area, color);
    }

    /// The corners run clockwise from the sprite's top left.
    pub(super) fn add_corners(&mut self, sprite: Sprite, at: [Vec2; 4], colors: [Color; 4]) {
        // Only a crowd gets here: a chunk has fewer vertices.
        if self.0.vertices.len() == MAX_VERTICES {
            self.flush();
        }
        let (least, size) = (
            sprite.corner() + INSET_TEXELS,
            sprite.size() - 2.0 * INSET_TEXELS,
        );
        let texels = corners(Rect::new(least.x, least.y, size.x, size.y));
        let first = self.0.vertices.len() as u16;
        self.0.indices.extend([0, 1, 2, 0, 2, 3].map(|i| first + i));
        self.0.vertices.extend((0..4).map(|i| {
            let uv = texels[i] / f32::from(ATLAS_SIDE);
            Vertex::new2(at[i].extend(0.0), uv, colors[i])
        }));
    }

    pub(super) fn draw(&self) {
        draw_mesh(&self.0);
    }

    /// Draws the quads, and forgets them.
    pub(super) fn flush(&mut self) {
        self.draw();
        self.0.vertices.clear();
        self.0.indices.clear();
    }
}

pub(super) fn corners(Rect { x, y, w, h }: Rect) -> [Vec2; 4] {
    [(x, y), (x + w, y), (x + w, y + h), (x, y + h)].map(Vec2::from)
}

/// A rectangle of the world, from its lower left corner.
pub(super) fn upright(corner: Vec2, size: Vec2) -> Rect {
    Rect::new(corner.x, corner.y + size.y, size.x, -size.y)
}
