//! A window's keys, mouse and camera.

use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Client, ClientEvent};
use tilewire_arena::{Aim, Arena, Event, Input};
use tilewire_keys::{is_key_down, is_key_pressed};
use tilewire_kit::game::{Chat, Screen, Viewport};

use crate::effects::Effects;
use crate::hud::{self, Hud};
use crate::paint::{player_color, point};
use crate::{figures, scenery, sky};

/// The most tiles that a window shows across and down, whatever its size.
const TILES_SHOWN: Vec2 = vec2(40.0, 22.5);
/// The camera covers all but 1/e of its way to the player in this time.
const CAMERA_LAG_SECONDS: f64 = 0.1;
/// How far the camera looks past the level's edges, so that the gauges hide no floor.
const BORDER_PIXELS: DVec2 = dvec2(16.0, 56.0);

#[derive(Default)]
pub(crate) struct ArenaScreen {
    /// Where the camera is, before it is rounded to a pixel.
    focus: Option<DVec2>,
    viewport: Option<Viewport>,
    /// Where the mouse points, if the player has the controls in this frame.
    aim: Option<Aim>,
    hides_cursor: bool,
    effects: Effects,
    hud: Hud,
}

impl Screen<Arena> for ArenaScreen {
    fn new() -> Self {
        Self::default()
    }

    fn input(&mut self, client: &mut Client<Arena>) -> Input {
        // A press that ends within the frame counts too.
        let key = |keys: &[KeyCode]| keys.iter().any(|&k| is_key_down(k) || is_key_pressed(k));
        let button = |button| is_mouse_button_down(button) || is_mouse_button_pressed(button);
        self.aim = self.viewport.zip(client.me()).map(|(viewport, me)| {
            let from = viewport.to_screen::<Arena>(me.center());
            Aim::towards((Vec2::from(mouse_position()) - from).into())
        });
        Input {
            left: key(&[KeyCode::A, KeyCode::Left]),
            right: key(&[KeyCode::D, KeyCode::Right]),
            jump: key(&[KeyCode::Space, KeyCode::W, KeyCode::Up]),
            down: key(&[KeyCode::S, KeyCode::Down]),
            blaster: button(MouseButton::Left),
            railgun: button(MouseButton::Right),
            grenade: button(MouseButton::Middle) || key(&[KeyCode::Q]),
            respawn: key(&[KeyCode::R]),
            aim: self.aim.unwrap_or_default(),
        }
    }

    fn event(&mut self, event: ClientEvent<Arena>, client: &Client<Arena>, chat: &mut Chat) {
        match event {
            ClientEvent::Game(Event::Chat { from, text }) => {
                let line = format!("{}: {text}", hud::name(client, from));
                chat.show(&line, player_color(from));
            }
            ClientEvent::Game(event) => {
                self.effects.take(&event);
                self.hud.take(&event, client);
            }
            _ => {}
        }
    }

    fn draw(&mut self, client: &Client<Arena>, elapsed: Duration) -> Viewport {
        let viewport = self.follow(client, elapsed);
        let aim = self.aim.take();
        let size = window_size() / viewport.pixels_per_tile;
        let corner = point(viewport.center) - size / 2.0;
        let area = Rect::new(corner.x, corner.y, size.x, size.y);
        set_camera(&Camera2D {
            target: area.center(),
            zoom: 2.0 / size,
            ..Default::default()
        });
        sky::draw(area);
        scenery::draw(client, area);
        figures::draw(client, &self.effects, aim);
        self.effects.draw(client);

        set_default_camera();
        self.hud.draw(client, viewport, elapsed.as_secs_f32());
        self.draw_cursor(aim.is_some());
        viewport
    }
}

impl ArenaScreen {
    /// Moves the camera towards the player, within the level.
    fn follow(&mut self, client: &Client<Arena>, elapsed: Duration) -> Viewport {
        let pixels_per_tile = (window_size() / TILES_SHOWN).max_element().round();
        let scale = f64::from(pixels_per_tile);
        let middle = IVec2::from(client.tiles().size()).as_dvec2() / 2.0;
        let half_window = window_size().as_dvec2() / scale / 2.0;
        let leeway = (middle + BORDER_PIXELS / scale - half_window).max(DVec2::ZERO);
        let player = client.me().map(|me| DVec2::from(me.center()));
        let wanted = player
            .unwrap_or(middle)
            .clamp(middle - leeway, middle + leeway);

        let remaining = (-elapsed.as_secs_f64() / CAMERA_LAG_SECONDS).exp();
        let focus = self
            .focus
            .map_or(wanted, |focus| wanted.lerp(focus, remaining));
        self.focus = player.and(Some(focus));
        *self.viewport.insert(Viewport {
            // On whole pixels, thin lines keep their width as the level scrolls.
            center: ((focus * scale).round() / scale).into(),
            pixels_per_tile,
        })
    }

    fn draw_cursor(&mut self, is_aiming: bool) {
        if std::mem::replace(&mut self.hides_cursor, is_aiming) != is_aiming {
            show_mouse(!is_aiming);
        }
        if is_aiming {
            hud::reticle(mouse_position().into());
        }
    }
}

fn window_size() -> Vec2 {
    vec2(screen_width(), screen_height()).max(TILES_SHOWN)
}
