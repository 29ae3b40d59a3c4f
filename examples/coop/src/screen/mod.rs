//! A window's keys and camera, and the order in which it draws.

#![expect(clippy::disallowed_methods, reason = "no drawing here reaches a world")]

mod backdrop;
mod figures;
mod hud;
mod sparks;

use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Client, ClientEvent};
use tilewire_coop::{Action, Coop, Event, Input};
use tilewire_keys::{is_key_down, is_key_pressed};
use tilewire_kit::game::{Chat, Screen, Viewport};

use self::backdrop::Backdrop;
use self::figures::{Figures, player_color};
use self::sparks::Sparks;

/// The camera covers all but 1/e of its way to the player in this time.
const CAMERA_LAG_SECONDS: f64 = 0.12;

pub(crate) struct CoopScreen {
    /// Made in the first frame. A screen lasts only as long as its level is shown.
    backdrop: Option<Backdrop>,
    figures: Figures,
    sparks: Sparks,
    /// Where the camera is, before it is rounded to a pixel.
    focus: Option<DVec2>,
}

impl Screen<Coop> for CoopScreen {
    fn new() -> Self {
        Self {
            backdrop: None,
            figures: Figures::new(),
            sparks: Sparks::default(),
            focus: None,
        }
    }

    fn input(&mut self, client: &mut Client<Coop>) -> Input {
        // A press that ends within the frame counts too.
        let key = |keys: &[KeyCode]| keys.iter().any(|&k| is_key_down(k) || is_key_pressed(k));
        if is_key_pressed(KeyCode::R) {
            // It fails only when the link has ended or stalled, which the window shows.
            client.act(Action::Retry).ok();
        }
        Input {
            left: key(&[KeyCode::A, KeyCode::Left]),
            right: key(&[KeyCode::D, KeyCode::Right]),
            up: key(&[KeyCode::W, KeyCode::Up]),
            down: key(&[KeyCode::S, KeyCode::Down]),
            jump: key(&[KeyCode::Space]),
            throw: key(&[KeyCode::X]) || is_mouse_button_down(MouseButton::Left),
        }
    }

    fn event(&mut self, event: ClientEvent<Coop>, client: &Client<Coop>, chat: &mut Chat) {
        let ClientEvent::Game(event) = event else {
            return;
        };
        match event {
            Event::Chat(from, text) => {
                chat.show(
                    &format!("{}: {text}", hud::name(client, from)),
                    player_color(from),
                );
            }
            Event::Sparkle(at) => self.sparks.burst(point(at.to_tiles()), PINK),
            Event::Puff(at) => self.sparks.burst(point(at.to_tiles()), WHITE),
            Event::Finished(player) => {
                chat.show(
                    &format!("{} has reached the flag!", hud::name(client, player)),
                    GOLD,
                );
                for hero in client.entities().filter(|it| it.player == Some(player)) {
                    for color in [GOLD, SKYBLUE, PINK, LIME] {
                        self.sparks.burst(point(hero.center()), color);
                    }
                }
            }
        }
    }

    fn draw(&mut self, client: &Client<Coop>, elapsed: Duration) -> Viewport {
        let backdrop = self
            .backdrop
            .get_or_insert_with(|| Backdrop::new(&client.global().scenery));
        let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
        let pixels_per_tile = backdrop.pixels_per_tile(window.y);
        let size = window / pixels_per_tile;
        let center = follow(&mut self.focus, client, size, elapsed);
        // With the view's corner on a whole pixel, the art keeps its shape as it scrolls.
        let corner = ((center.as_vec2() - size / 2.0) * pixels_per_tile).round() / pixels_per_tile;
        let area = Rect::new(corner.x, corner.y, size.x, size.y);
        set_camera(&Camera2D {
            target: area.center(),
            zoom: 2.0 / size,
            ..Default::default()
        });
        backdrop.draw(client, area);
        self.figures.draw(client, elapsed.as_secs_f32());
        backdrop::draw_in_front(client, area);
        self.sparks.draw(elapsed.as_secs_f32());

        set_default_camera();
        let viewport = Viewport {
            center: area.center().as_dvec2().into(),
            pixels_per_tile,
        };
        hud::draw(client, viewport, backdrop.signs());
        viewport
    }
}

/// Moves the middle of a view of this size towards the player, within the level.
fn follow(
    focus: &mut Option<DVec2>,
    client: &Client<Coop>,
    size: Vec2,
    elapsed: Duration,
) -> DVec2 {
    let middle = IVec2::from(client.tiles().size()).as_dvec2() / 2.0;
    let leeway = (middle - size.as_dvec2() / 2.0).max(DVec2::ZERO);
    // More of what matters is above a player than below.
    let player = client
        .me()
        .map(|me| DVec2::from(me.center()) - dvec2(0.0, 2.0));
    let wanted = player
        .unwrap_or(middle)
        .clamp(middle - leeway, middle + leeway);
    let remaining = (-elapsed.as_secs_f64() / CAMERA_LAG_SECONDS).exp();
    let center = focus.map_or(wanted, |focus| wanted.lerp(focus, remaining));
    *focus = player.and(Some(center));
    center
}

fn point(tiles: [f64; 2]) -> Vec2 {
    DVec2::from(tiles).as_vec2()
}
