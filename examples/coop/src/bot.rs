use std::time::Duration;

use tilewire::Client;
use tilewire_kit::game;

use crate::{Coop, Input};

/// A player that roams: it presses other keys every second or so, and jumps at each wall.
pub struct Bot {
    random: fastrand::Rng,
    input: Input,
    until_whim: Duration,
}

impl game::Bot<Coop> for Bot {
    fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            input: Input::default(),
            until_whim: Duration::ZERO,
        }
    }

    fn think(&mut self, client: &mut Client<Coop>, elapsed: Duration) -> Input {
        self.until_whim = self.until_whim.saturating_sub(elapsed);
        if self.until_whim.is_zero() {
            self.until_whim = Duration::from_millis(self.random.u64(400..1600));
            let mut one_in = |count: u8| self.random.u8(..count) == 0;
            let left = one_in(3);
            self.input = Input {
                left,
                right: !left,
                up: one_in(2),
                down: false,
                jump: false,
                throw: one_in(5),
            };
        }
        // A jump takes a fresh press, and rises as long as the key is held.
        self.input.jump = client.body().is_some_and(|body| match self.input.jump {
            true => body.velocity()[1] < 0.0,
            false => body.on_wall(),
        });
        self.input
    }
}
