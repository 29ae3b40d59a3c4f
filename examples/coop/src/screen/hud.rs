//! The words on the screen: the level, the gems, names and signs.

use macroquad::prelude::*;
use tilewire::{Client, PlayerId};
use tilewire_coop::Coop;
use tilewire_kit::game::{Viewport, text};

use super::figures::player_color;
use super::point;

/// A sign is read from this many tiles away.
const READING_DISTANCE: f32 = 2.0;

pub(super) fn name(client: &Client<Coop>, player: PlayerId) -> &str {
    let found = client.players().iter().find(|it| it.id == player);
    found.map_or("someone", |player| &player.name)
}

pub(super) fn draw(client: &Client<Coop>, viewport: Viewport, signs: &[([f32; 2], String)]) {
    for seen in client.entities() {
        if let Some(player) = seen.player.filter(|&it| Some(it) != client.player()) {
            let head = viewport.to_screen::<Coop>([seen.center()[0], seen.position[1]]);
            let at = head - vec2(0.0, text::LINE_HEIGHT + 4.0);
            text::draw_centered(name(client, player), at, 1.0, player_color(player));
        }
    }

    let stage = client.global();
    let mut line = stage.title.clone();
    if stage.gems > 0 {
        line += &format!("   gems {} of {}", stage.gems_found, stage.gems);
    }
    if let Some(hero) = client.owned().filter(|hero| hero.gems > 0) {
        line += &format!("   yours {}", hero.gems);
    }
    label(&line, vec2(16.0, 14.0), 2.0, WHITE);

    let me = client.me().map(|me| point(me.center()));
    let distance = |at: [f32; 2]| me.map_or(f32::MAX, |me| me.distance(at.into()));
    let nearest = signs
        .iter()
        .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
    if let Some((_, words)) = nearest.filter(|(at, _)| distance(*at) < READING_DISTANCE) {
        let fits = text::width(words, 2.0) < screen_width() - 32.0;
        let scale = if fits { 2.0 } else { 1.0 };
        let left = (screen_width() - text::width(words, scale)) / 2.0;
        label(words, vec2(left, 84.0), scale, Color::from_hex(0xffe6a8));
    }
}

fn label(words: &str, at: Vec2, scale: f32, color: Color) {
    let size = vec2(text::width(words, scale), text::LINE_HEIGHT * scale);
    let shade = Color::new(0.08, 0.07, 0.12, 0.6);
    draw_rectangle(at.x - 8.0, at.y - 4.0, size.x + 16.0, size.y + 8.0, shade);
    text::draw(words, at, scale, color);
}
