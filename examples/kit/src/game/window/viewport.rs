use macroquad::prelude::*;
use tilewire::Game;
use tilewire::collide::YAxis;

/// The part of the world that the window shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The point in the middle of the window, in tiles.
    pub center: [f64; 2],
    /// How large a tile is.
    pub pixels_per_tile: f32,
}

impl Viewport {
    /// The pixel at which a point of `G`'s world is shown.
    pub fn to_screen<G: Game>(self, point: [f64; 2]) -> Vec2 {
        let offset = (DVec2::from(point) - DVec2::from(self.center)).as_vec2();
        middle() + offset * self.scale::<G>()
    }

    /// The point of `G`'s world that is shown at a pixel.
    pub fn to_world<G: Game>(self, pixel: Vec2) -> [f64; 2] {
        let offset = (pixel - middle()) / self.scale::<G>();
        (DVec2::from(self.center) + offset.as_dvec2()).into()
    }

    fn scale<G: Game>(self) -> Vec2 {
        let down = if G::Y_AXIS == YAxis::Up { -1.0 } else { 1.0 };
        vec2(1.0, down) * self.pixels_per_tile
    }
}

fn middle() -> Vec2 {
    vec2(screen_width(), screen_height()) / 2.0
}
