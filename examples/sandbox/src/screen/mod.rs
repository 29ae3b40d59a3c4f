//! The sandbox in a window.

#![expect(
    clippy::disallowed_methods,
    reason = "nothing that is drawn reaches the world, so it need not be the same on every CPU"
)]

mod art;
mod camera;
mod chunks;
mod controls;
mod creatures;
mod effects;
mod hud;
mod layout;
mod lighting;
mod quads;
mod sky;

pub(crate) use controls::KEYS;

use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Client, ClientEvent, Seen};
use tilewire_kit::game::{self, Chat, Viewport};
use tilewire_sandbox::{Event, Input, MinerView, Sandbox, TimeOfDay, View};

use self::camera::Camera;
use self::chunks::ChunkMeshes;
use self::controls::Controls;
use self::effects::Effects;
use self::lighting::Lighting;
use self::quads::Quads;

const DANGER: Color = Color::from_hex(0xff6b6b);

pub(crate) struct Screen {
    camera: Camera,
    controls: Controls,
    chunks: ChunkMeshes,
    lighting: Lighting,
    effects: Effects,
    /// Refilled for each part of a frame.
    quads: Quads,
}

/// What all the parts of a frame are drawn from.
struct Scene<'a> {
    client: &'a Client<Sandbox>,
    viewport: Viewport,
    time_of_day: TimeOfDay,
    /// For animations.
    seconds: f32,
}

impl game::Screen<Sandbox> for Screen {
    fn new() -> Self {
        let atlas = art::atlas();
        Self {
            camera: Camera::default(),
            controls: Controls::default(),
            chunks: ChunkMeshes::new(&atlas),
            lighting: Lighting::new(),
            effects: Effects::default(),
            quads: Quads::new(&atlas),
        }
    }

    fn input(&mut self, client: &mut Client<Sandbox>) -> Input {
        self.controls.read(client, self.camera.viewport())
    }

    fn close(&mut self) -> bool {
        self.controls.lifted = None;
        std::mem::take(&mut self.controls.is_bag_open)
    }

    fn event(&mut self, event: ClientEvent<Sandbox>, client: &Client<Sandbox>, chat: &mut Chat) {
        let ClientEvent::Game(event) = event else {
            return;
        };
        match event {
            Event::Chat { name, text } => chat.show(&format!("<{name}> {text}"), WHITE),
            Event::Died { name } => chat.show(&format!("{name} was slain"), DANGER),
            Event::Broke { tile, block } => self.effects.shatter(tile, block),
            Event::Hit { at, damage } => self.effects.show_damage(at.to_tiles(), damage),
            Event::PickedUp(stack) => {
                if let Some(me) = client.me() {
                    self.effects.show_pickup(me.center(), stack);
                }
            }
        }
    }

    fn draw(&mut self, client: &Client<Sandbox>, elapsed: Duration) -> Viewport {
        self.camera.follow(client, elapsed);
        self.effects.advance(elapsed);
        let time = client.clock().unwrap_or_default().time();
        let scene = Scene {
            client,
            viewport: self.camera.viewport(),
            time_of_day: client.global().at(time),
            // Wrapped, so that it stays precise in an old world.
            seconds: (client.render_time().as_secs_f64() % 7200.0) as f32,
        };

        sky::draw(&mut self.quads, &scene);
        self.lighting.draw_lit(&scene, || {
            self.chunks.draw(&scene);
            creatures::draw(&mut self.quads, &scene);
            self.effects.draw_debris(&mut self.quads);
            self.quads.flush();
        });
        self.effects.draw_labels(&scene);
        hud::draw(&mut self.quads, &scene, &self.controls);
        scene.viewport
    }
}

impl<'a> Scene<'a> {
    /// The entities, with the own player's view predicted as its position is.
    fn entities(&self) -> impl Iterator<Item = (Seen<'a, Sandbox>, View)> {
        let client = self.client;
        let own = client.body().zip(client.owned());
        client.entities().map(move |seen| {
            let own = own.filter(|_| seen.player == client.player());
            let view = own.map_or(*seen.view, |(body, miner)| {
                View::Miner(MinerView::of(body, miner))
            });
            (seen, view)
        })
    }

    /// The least and the greatest tile on the screen, or up to `margin` tiles off it.
    fn tiles(&self, margin: i32) -> [IVec2; 2] {
        let corners = [vec2(0.0, screen_height()), vec2(screen_width(), 0.0)];
        let [least, greatest] = corners.map(|pixel| tile_under(self.viewport, pixel));
        [least - margin, greatest + margin]
    }

    fn to_screen(&self, point: Vec2) -> Vec2 {
        self.viewport.to_screen::<Sandbox>(point.as_dvec2().into())
    }
}

fn tile_under(viewport: Viewport, pixel: Vec2) -> IVec2 {
    let point = DVec2::from(viewport.to_world::<Sandbox>(pixel));
    point.floor().as_ivec2()
}

fn window_size() -> Vec2 {
    vec2(screen_width(), screen_height())
}

fn point(tiles: [f64; 2]) -> Vec2 {
    DVec2::from(tiles).as_vec2()
}
