use std::time::Duration;

use macroquad::prelude::*;
use tilewire::Client;
use tilewire_kit::game::Viewport;
use tilewire_sandbox::Sandbox;

use super::art::TEXELS_PER_TILE;
use super::window_size;

/// The most tiles on the screen. With the light's margin, this is about what the server sends.
const MOST_TILES: Vec2 = vec2(72.0, 36.0);
/// How quickly the camera catches up, per second.
const STIFFNESS: f64 = 12.0;
/// It jumps to a player who is further away than this.
const LEASH_TILES: f64 = 12.0;

/// Follows the own player, and stays inside the map.
#[derive(Default)]
pub(super) struct Camera {
    centre: DVec2,
}

impl Camera {
    pub(super) fn follow(&mut self, client: &Client<Sandbox>, elapsed: Duration) {
        let Some(me) = client.me() else { return };
        let map = IVec2::from(client.tiles().size()).as_dvec2();
        let half = (window_size() / pixels_per_tile()).as_dvec2().min(map) / 2.0;
        let target = DVec2::from(me.center()).clamp(half, map - half);
        self.centre = if self.centre.distance(target) > LEASH_TILES {
            target
        } else {
            target.lerp(self.centre, (-STIFFNESS * elapsed.as_secs_f64()).exp())
        };
    }

    /// Its corner is on a whole pixel, or the texels would shimmer.
    pub(super) fn viewport(&self) -> Viewport {
        let (scale, half) = (f64::from(pixels_per_tile()), window_size().as_dvec2() / 2.0);
        Viewport {
            center: (((self.centre * scale - half).round() + half) / scale).into(),
            pixels_per_tile: pixels_per_tile(),
        }
    }
}

fn pixels_per_tile() -> f32 {
    let zoom = (window_size() / MOST_TILES / TEXELS_PER_TILE).max_element();
    zoom.ceil().max(1.0) * TEXELS_PER_TILE
}
