//! The players and the things, from the built-in sheet.

use std::collections::BTreeMap;

use macroquad::prelude::*;
use tilewire::{Client, EntityId, PlayerId, Seen};
use tilewire_coop::{Coop, Pose, TILES_PNG, Thing, View};

use super::point;

const CELL_PIXELS: f32 = 16.0;
/// The sheet's rows.
const CREATURES: f32 = 2.0;
const BARS: f32 = 3.0;
const TALL_THINGS: f32 = 4.0;
/// How long a gate takes to rise, and what is left of it then, in tiles.
const GATE_SECONDS: f32 = 0.15;
const GATE_STUB: f32 = 0.25;

pub(super) struct Figures {
    sheet: Texture2D,
    /// How far each gate has risen, from 0 to 1.
    gates: BTreeMap<EntityId, f32>,
}

pub(super) fn player_color(player: PlayerId) -> Color {
    const COLORS: [u32; 6] = [0xffffff, 0xffd166, 0x7fd8f5, 0xff9ecb, 0xa8f07a, 0xc9a8ff];
    Color::from_hex(COLORS[player.get() as usize % COLORS.len()])
}

impl Figures {
    pub(super) fn new() -> Self {
        let sheet = Texture2D::from_file_with_format(TILES_PNG, Some(ImageFormat::Png));
        sheet.set_filter(FilterMode::Nearest);
        let gates = BTreeMap::new();
        Self { sheet, gates }
    }

    pub(super) fn draw(&mut self, client: &Client<Coop>, dt: f32) {
        let mut all = Vec::from_iter(client.entities());
        all.sort_by_key(|seen| match seen.view {
            View::Hero(..) if seen.player == client.player() => 3,
            View::Hero(..) | View::Thing(Thing::Ball { .. }) => 2,
            View::Thing(Thing::Crate(_) | Thing::Beetle { .. }) => 1,
            _ => 0,
        });
        for seen in all {
            self.draw_one(seen, client.render_time().as_secs_f64(), dt);
        }
    }

    fn draw_one(&mut self, seen: Seen<'_, Coop>, seconds: f64, dt: f32) {
        let beat = |per_second: f64| ((seconds * per_second) as u64 % 2) as f32;
        let mut feet = point(seen.position) + point(seen.size) * vec2(0.5, 1.0);
        let small = |column: f32| Rect::new(column, CREATURES, 1.0, 1.0);
        let (cells, is_mirrored) = match seen.view {
            &View::Hero(pose, faces_left) => match pose {
                Pose::Standing => (small(0.0), faces_left),
                Pose::Running => (small(1.0 + beat(10.0)), faces_left),
                Pose::Airborne => (small(3.0), faces_left),
                Pose::Climbing => (small(4.0), (feet.y * 2.0) as i32 % 2 == 0),
            },
            View::Thing(thing) => match *thing {
                Thing::Beetle { faces_left, daze } if daze > 0.0 => (small(7.0), faces_left),
                Thing::Beetle { faces_left, .. } => (small(5.0 + beat(6.0)), faces_left),
                Thing::Crate(_) => (small(8.0), false),
                Thing::Ball { .. } => (small(9.0), false),
                Thing::Gem => {
                    feet.y += 0.08 * (3.0 * seconds).sin() as f32;
                    (small(10.0), false)
                }
                Thing::Switch(is_on) => (small(11.0 + f32::from(is_on)), false),
                Thing::Bell(is_on) => (small(13.0 + f32::from(is_on)), false),
                Thing::Door { .. } => (Rect::new(0.0, TALL_THINGS, 2.0, 2.0), false),
                Thing::Flag => (Rect::new(2.0 + beat(4.0), TALL_THINGS, 1.0, 2.0), false),
                Thing::Gate { is_open, .. } => return self.draw_gate(seen, is_open, dt),
                Thing::Edge { .. } | Thing::Hero => return,
            },
        };
        let corner = feet - cells.size() * vec2(0.5, 1.0);
        self.stamp(
            cells,
            corner,
            is_mirrored,
            seen.player.map_or(WHITE, player_color),
        );
    }

    fn draw_gate(&mut self, seen: Seen<'_, Coop>, is_open: bool, dt: f32) {
        let (wanted, most) = (f32::from(is_open), dt / GATE_SECONDS);
        let risen = self.gates.entry(seen.id).or_insert(wanted);
        *risen = wanted.clamp(*risen - most, *risen + most);
        let (corner, size) = (point(seen.position), point(seen.size));
        let height = size.y.lerp(GATE_STUB, *risen);
        let rows = 0..height.ceil() as u8;
        for (column, row) in rows.flat_map(|row| (0..size.x.ceil() as u8).map(move |it| (it, row)))
        {
            let bottom = height - f32::from(row);
            let shown = bottom.min(1.0);
            let cells = Rect::new(0.0, BARS + 1.0 - shown, 1.0, shown);
            self.stamp(
                cells,
                corner + vec2(column.into(), bottom - shown),
                false,
                WHITE,
            );
        }
    }

    /// Draws a part of the sheet, which is given in cells, at a tile for each cell.
    fn stamp(&self, cells: Rect, corner: Vec2, flip_x: bool, tint: Color) {
        // Just inside the cells, so that their neighbours never show.
        let (from, size) = (
            cells.point() * CELL_PIXELS + 0.02,
            cells.size() * CELL_PIXELS - 0.04,
        );
        let params = DrawTextureParams {
            dest_size: Some(cells.size()),
            source: Some(Rect::new(from.x, from.y, size.x, size.y)),
            flip_x,
            ..Default::default()
        };
        draw_texture_ex(&self.sheet, corner.x, corner.y, tint, params);
    }
}
