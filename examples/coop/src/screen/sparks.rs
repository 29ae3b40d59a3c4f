//! Bursts of coloured specks.

use macroquad::prelude::*;

const SECONDS: f32 = 0.6;
const SPARKS_PER_BURST: usize = 14;

struct Spark {
    at: Vec2,
    velocity: Vec2,
    color: Color,
    seconds_left: f32,
}

#[derive(Default)]
pub(super) struct Sparks(Vec<Spark>);

impl Sparks {
    pub(super) fn burst(&mut self, at: Vec2, color: Color) {
        self.0.extend((0..SPARKS_PER_BURST).map(|_| Spark {
            at,
            velocity: vec2(rand::gen_range(-4.0, 4.0), rand::gen_range(-8.0, 1.0)),
            color,
            seconds_left: SECONDS,
        }));
    }

    pub(super) fn draw(&mut self, dt: f32) {
        self.0.retain_mut(|spark| {
            let side = 0.25 * spark.seconds_left / SECONDS;
            draw_rectangle(spark.at.x, spark.at.y, side, side, spark.color);
            spark.velocity.y += 20.0 * dt;
            spark.at += spark.velocity * dt;
            spark.seconds_left -= dt;
            spark.seconds_left > 0.0
        });
    }
}
