//! The level in its own art, or as plain shapes where it has none.

use macroquad::prelude::*;
use tilewire::{Client, Shape};
use tilewire_coop::scenery::{Frame, Png, Scenery};
use tilewire_coop::{Coop, tile};
use tilewire_level::shape_corners;

use super::point;

const SKY: Color = Color::from_hex(0x2b2f4a);
const QUADS_PER_MESH: usize = 4096;
/// A frame is sampled this many pixels inside its edges, so that its neighbours never show.
const INSET: f32 = 0.02;

pub(super) struct Backdrop {
    scenery: Scenery,
    /// One for each image, with its size, if it could be decoded.
    textures: Vec<Option<(Texture2D, Vec2)>>,
}

impl Backdrop {
    pub(super) fn new(packed: &[u8]) -> Self {
        let mut scenery = Scenery::unpack(packed).unwrap_or_default();
        let textures = Vec::from_iter(scenery.images.drain(..).map(texture));
        scenery.needs_shapes |= textures.is_empty() || textures.iter().any(Option::is_none);
        Self { scenery, textures }
    }

    pub(super) fn signs(&self) -> &[([f32; 2], String)] {
        &self.scenery.signs
    }

    /// A multiple of 16 keeps pixel art even. Finer art is made for a wider view.
    pub(super) fn pixels_per_tile(&self, window_height: f32) -> f32 {
        let rows = if self.scenery.tile_pixels > 24 {
            24.0
        } else {
            15.0
        };
        16.0 * (window_height / rows / 16.0).round().max(1.0)
    }

    pub(super) fn draw(&self, client: &Client<Coop>, area: Rect) {
        clear_background(self.scenery.background.map_or(SKY, Color::from));
        let millis = client.render_time().as_millis() as u64;
        let frames = Vec::from_iter(self.scenery.looks.iter().map(|it| frame_at(it, millis)));
        let mut mesh = Mesh {
            vertices: Vec::new(),
            indices: Vec::new(),
            texture: None,
        };
        for layer in &self.scenery.layers {
            let scrolled = area.center() - Vec2::from(self.scenery.parallax_origin);
            let shift = scrolled * (1.0 - Vec2::from(layer.parallax));
            for quad in &layer.quads {
                let corners = quad.corners.map(|corner| Vec2::from(corner) + shift);
                let [least, most] =
                    [Vec2::min, Vec2::max].map(|f| corners.into_iter().fold(corners[0], f));
                if most.cmpgt(area.point()).all()
                    && least.cmplt(area.point() + area.size()).all()
                    && let Some(Some(frame)) = frames.get(quad.look as usize)
                    && let Some(Some(texture)) = self.textures.get(frame.image as usize)
                {
                    push(&mut mesh, texture, frame, corners, quad.tint.into());
                }
            }
        }
        flush(&mut mesh);
        if self.scenery.needs_shapes {
            tiles_in(client, area).for_each(|(at, tile)| draw_plain(at, tile));
        }
    }
}

/// Tints what is under water, and hides the art that lies outside the level.
pub(super) fn draw_in_front(client: &Client<Coop>, area: Rect) {
    for (at, _) in tiles_in(client, area).filter(|&(_, tile)| tile == tile::WATER) {
        let is_surface = client.tiles().get(at.as_ivec2() - IVec2::Y) == Some(0);
        let dry = if is_surface { 0.1875 } else { 0.0 };
        draw_rectangle(
            at.x,
            at.y + dry,
            1.0,
            1.0 - dry,
            Color::new(0.2, 0.55, 0.85, 0.3),
        );
    }
    let (size, Rect { x, y, w, h }) = (IVec2::from(client.tiles().size()).as_vec2(), area);
    for [x, y, w, h] in [
        [-w, y, w, h],
        [size.x, y, w, h],
        [x, -h, w, h],
        [x, size.y, w, h],
    ] {
        draw_rectangle(x, y, w, h, Color::from_hex(0x15121f));
    }
}

fn texture(png: Png) -> Option<(Texture2D, Vec2)> {
    let mut image = Image::from_file_with_format(&png.bytes, Some(ImageFormat::Png)).ok()?;
    if let Some(key) = png.transparent {
        let pixels = image.bytes.as_chunks_mut::<4>().0.iter_mut();
        pixels
            .filter(|pixel| **pixel == key)
            .for_each(|pixel| pixel[3] = 0);
    }
    let texture = Texture2D::from_image(&image);
    texture.set_filter(FilterMode::Nearest);
    Some((texture, vec2(image.width.into(), image.height.into())))
}

fn frame_at(frames: &[Frame], millis: u64) -> Option<&Frame> {
    let period: u64 = frames.iter().map(|frame| u64::from(frame.millis)).sum();
    let (into_loop, mut end) = (millis.checked_rem(period).unwrap_or(0), 0);
    let shown = frames.iter().find(|frame| {
        end += u64::from(frame.millis);
        into_loop < end
    });
    shown.or(frames.first())
}

fn push(
    mesh: &mut Mesh,
    image: &(Texture2D, Vec2),
    frame: &Frame,
    corners: [Vec2; 4],
    tint: Color,
) {
    let (texture, size) = image;
    if mesh.texture.as_ref() != Some(texture) || mesh.vertices.len() == 4 * QUADS_PER_MESH {
        flush(mesh);
        mesh.texture = Some(texture.clone());
    }
    let [x, y, width, height] = frame.pixels.map(|pixels| pixels as f32);
    let (from, to) = (
        (vec2(x, y) + INSET) / *size,
        (vec2(x + width, y + height) - INSET) / *size,
    );
    let uvs = [from, vec2(to.x, from.y), to, vec2(from.x, to.y)];
    let first = mesh.vertices.len() as u16;
    mesh.indices
        .extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
    let vertex = |(at, uv): (Vec2, Vec2)| Vertex::new(at.x, at.y, 0.0, uv.x, uv.y, tint);
    mesh.vertices
        .extend(corners.into_iter().zip(uvs).map(vertex));
}

fn flush(mesh: &mut Mesh) {
    if !mesh.vertices.is_empty() {
        draw_mesh(mesh);
    }
    mesh.vertices.clear();
    mesh.indices.clear();
}

fn tiles_in(client: &Client<Coop>, area: Rect) -> impl Iterator<Item = (Vec2, u8)> {
    let [from, to] = [area.point(), area.point() + area.size()].map(|it| it.floor().as_ivec2());
    let all = (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| ivec2(x, y)));
    all.filter_map(|at| Some((at.as_vec2(), client.tiles().get(at)?)))
}

fn draw_plain(at: Vec2, tile: u8) {
    let stone = Color::from_hex(0x8c7f95);
    match (tile, tile::shape(tile)) {
        (tile::LADDER | tile::LADDER_TOP, _) => {
            for y in [0.0, 0.5] {
                draw_rectangle_lines(at.x + 0.125, at.y + y, 0.75, 0.5, 0.15, BEIGE);
            }
        }
        (tile::SPIKES, _) => draw_triangle(at + Vec2::Y, at + 1.0, at + vec2(0.5, 0.4), RED),
        (_, Shape::EMPTY) => {}
        (_, shape) => {
            match &Vec::from_iter(shape_corners(shape).into_iter().map(|it| at + point(it)))[..] {
                [from, to] => draw_line(from.x, from.y + 0.1, to.x, to.y + 0.1, 0.2, stone),
                corners => (corners.windows(2))
                    .for_each(|it| draw_triangle(corners[0], it[0], it[1], stone)),
            }
        }
    }
}
