use std::time::Duration;

use tilewire::Client;
use tilewire::collide::{Position, Ray};
use tilewire_kit::game;

use crate::{Aim, Arena, Input, View};

/// How far a shot may go wide, in tiles for each tile of distance.
const SPREAD: f32 = 0.25;

/// A player that never stands still and never lets go of the blaster: 5 shots a second. That
/// makes a steady load. An [`Opponent`](crate::Opponent) is better company.
pub struct Bot {
    pub(crate) random: fastrand::Rng,
    /// The way to the nearest enemy in sight, in tiles.
    pub(crate) enemy: Option<[f32; 2]>,
    input: Input,
    until_turn: Duration,
    until_thought: Duration,
}

impl game::Bot<Arena> for Bot {
    fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            enemy: None,
            input: Input {
                blaster: true,
                respawn: true,
                ..Input::default()
            },
            until_turn: Duration::ZERO,
            until_thought: Duration::ZERO,
        }
    }

    fn think(&mut self, client: &mut Client<Arena>, elapsed: Duration) -> Input {
        self.until_turn = self.until_turn.saturating_sub(elapsed);
        self.until_thought = self.until_thought.saturating_sub(elapsed);
        if self.until_thought.is_zero()
            && let Some(body) = client.body()
        {
            self.until_thought = Duration::from_millis(self.random.u64(80..160));
            self.steer(body.on_wall());
            self.aim(client, body.aabb().center());
        }
        self.input
    }
}

impl Bot {
    fn steer(&mut self, is_blocked: bool) {
        let gives_up = is_blocked && self.random.u8(..4) == 0;
        if gives_up || self.until_turn.is_zero() {
            self.input.right = if gives_up {
                self.input.left
            } else {
                self.random.bool()
            };
            self.input.left = !self.input.right;
            self.input.down = self.random.u8(..6) == 0;
            self.until_turn = Duration::from_millis(self.random.u64(600..2500));
        }
        self.input.jump = !self.input.jump && (is_blocked || self.random.u8(..4) == 0);
    }

    /// Aims at the nearest enemy in sight, or else ahead.
    fn aim(&mut self, client: &Client<Arena>, eye: Position) {
        let enemies = client.entities().filter(|seen| {
            matches!(seen.view, View::Fighter { health: 1.., .. }) && seen.player != client.player()
        });
        let in_sight = enemies.filter_map(|seen| {
            let [x, y] = seen.center();
            let center = Position::from_tiles(x, y).ok()?;
            let is_clear = Ray::new(eye, center).has_line_of_sight(client.terrain());
            is_clear.ok()?.then(|| center.relative_to(eye))
        });
        self.enemy = in_sight.min_by_key(|[x, y]| (x * x + y * y) as u32);
        let [x, y] = self
            .enemy
            .unwrap_or([if self.input.left { -1.0 } else { 1.0 }, 0.0]);
        let wide = SPREAD * (2.0 * self.random.f32() - 1.0);
        self.input.aim = Aim::towards([x - y * wide, y + x * wide]);
    }
}
