//! Open-loop bots: what one does follows from its name and the seed, never from what it sees.

use fastrand::Rng;
use tilewire_channel::Channel;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::client::{Role, send};
use crate::protocol::{Input, ToClient, ToServer};

/// Updates come at least once a second, so with this lead the server never starves.
const SECONDS_AHEAD: u64 = 2;

pub(crate) struct Bot {
    name: String,
    /// `None` until the server has sent its rules.
    script: Option<Script>,
}

struct Script {
    random: Rng,
    physics_rate: u32,
    next: Input,
}

impl Bot {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            script: None,
        }
    }

    fn send_inputs(&mut self, steps_played: u64, channel: &mut dyn Channel) -> Result {
        let script = self
            .script
            .as_mut()
            .ok_or("an update came before the rules")?;
        let second = u64::from(script.physics_rate);
        while script.next.step < steps_played + SECONDS_AHEAD * second {
            let inputs = (0..second).map(|_| script.next_input()).collect();
            send(channel, &ToServer::Inputs(inputs))?;
        }
        Ok(())
    }
}

impl Role for Bot {
    fn handle(&mut self, packet: ToClient, channel: &mut dyn Channel) -> Result {
        match packet {
            ToClient::Rules { rates, seed } => {
                let mut random = Rng::with_seed(xxh3_64_with_seed(self.name.as_bytes(), seed));
                let next = Input {
                    run: true,
                    faces_left: random.bool(),
                    ..Input::default()
                };
                self.script = Some(Script {
                    random,
                    physics_rate: rates.physics_rate(),
                    next,
                });
                self.send_inputs(0, channel)
            }
            ToClient::Update { steps, .. } => self.send_inputs(steps, channel),
            ToClient::Approved(_) | ToClient::TileSet(_) => Ok(()),
        }
    }
}

impl Script {
    fn next_input(&mut self) -> Input {
        let mut next = Input {
            step: self.next.step + 1,
            jump: self.times_a_second(2),
            fire: self.times_a_second(2),
            dig: self.times_a_second(1),
            ..self.next
        };
        if self.times_a_second(1) {
            next.faces_left = self.random.bool();
            next.run = self.random.u32(..8) > 0;
        }
        std::mem::replace(&mut self.next, next)
    }

    /// True that often on average.
    fn times_a_second(&mut self, times: u32) -> bool {
        self.random.u32(..self.physics_rate) < times
    }
}
