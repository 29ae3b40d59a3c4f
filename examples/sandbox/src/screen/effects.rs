//! Debris and rising labels, which exist only on this screen.

use std::time::Duration;

use macroquad::prelude::*;
use macroquad::rand::gen_range;
use tilewire_kit::game::text;
use tilewire_sandbox::{Block, Item, Stack};

use super::art::{block_color, shade};
use super::quads::{Quads, upright};
use super::{DANGER, Scene, point};

const DEBRIS_SECONDS: f32 = 0.5;
const LABEL_SECONDS: f32 = 1.4;

#[derive(Default)]
pub(super) struct Effects {
    debris: Vec<Chip>,
    labels: Vec<Label>,
}

struct Chip {
    start: Vec2,
    velocity: Vec2,
    color: Color,
    age: f32,
}

struct Label {
    start: Vec2,
    count: u16,
    /// What was picked up. With none, the count is damage.
    item: Option<Item>,
    age: f32,
}

impl Effects {
    pub(super) fn shatter(&mut self, tile: [i32; 2], block: Block) {
        let (count, spread) = match block {
            Block::Treetop => (40, 4.0),
            _ => (8, 1.0),
        };
        let scatter = || vec2(gen_range(-0.5, 0.5), gen_range(-0.5, 0.5));
        self.debris.extend((0..count).map(|_| Chip {
            start: IVec2::from(tile).as_vec2() + 0.5 + scatter() * spread,
            velocity: scatter() * 8.0 + vec2(0.0, 4.0),
            color: shade(block_color(block), gen_range(0.7, 1.2)),
            age: 0.0,
        }));
    }

    pub(super) fn show_damage(&mut self, at: [f64; 2], damage: u8) {
        self.add_label(point(at) + Vec2::Y, damage.into(), None);
    }

    /// Adds to the label for the same item, if that still shows.
    pub(super) fn show_pickup(&mut self, at: [f64; 2], Stack { item, count }: Stack) {
        let same = self.labels.extract_if(.., |label| label.item == Some(item));
        let count = same.fold(count, |sum, label| sum.saturating_add(label.count));
        let height = 2.5 + 0.8 * self.labels.len().min(4) as f32;
        self.add_label(point(at) + vec2(0.0, height), count, Some(item));
    }

    pub(super) fn advance(&mut self, elapsed: Duration) {
        let lives_on = |age: &mut f32, lifetime| {
            *age += elapsed.as_secs_f32();
            *age < lifetime
        };
        (self.debris).retain_mut(|chip| lives_on(&mut chip.age, DEBRIS_SECONDS));
        (self.labels).retain_mut(|label| lives_on(&mut label.age, LABEL_SECONDS));
    }

    pub(super) fn draw_debris(&self, quads: &mut Quads) {
        for chip in &self.debris {
            let at = chip.start + (chip.velocity - vec2(0.0, 15.0 * chip.age)) * chip.age;
            let side = 0.3 * (1.0 - chip.age / DEBRIS_SECONDS).sqrt();
            quads.fill(upright(at, Vec2::splat(side)), chip.color);
        }
    }

    pub(super) fn draw_labels(&self, scene: &Scene<'_>) {
        for label in &self.labels {
            let (words, color) = match label.item {
                Some(item) => (format!("+{} {item}", label.count), WHITE),
                None => (format!("-{}", label.count), DANGER),
            };
            let at = scene.to_screen(label.start + vec2(0.0, label.age));
            let alpha = (3.0 * (LABEL_SECONDS - label.age)).min(1.0);
            text::draw_centered(&words, at, 1.0, color.with_alpha(alpha));
        }
    }

    fn add_label(&mut self, start: Vec2, count: u16, item: Option<Item>) {
        self.labels.push(Label {
            start,
            count,
            item,
            age: 0.0,
        });
    }
}
