//! A client, local or TCP. It is open-loop: what it does follows from its name and the seed.

use std::time::Duration;

use fastrand::Rng;
use tilewire_channel::{Channel, Disconnect, SendError};
use tilewire_codec::Login;
use tilewire_tick::Rates;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::protocol::{Input, PROTOCOL, ToClient, ToServer};

/// Updates come at least once a second, so with this lead the server never starves.
const SECONDS_AHEAD: u64 = 2;

pub(crate) struct Bot {
    pub(crate) updates: u64,
    pub(crate) tile_sets: u64,
    pub(crate) has_left: bool,
    channel: Box<dyn Channel>,
    random: Rng,
    physics_rate: u64,
    next: Input,
}

impl Bot {
    pub(crate) fn log_in(
        mut channel: impl Channel + 'static,
        username: &str,
        rates: Rates,
        seed: u64,
    ) -> Result<Self> {
        let protocol = PROTOCOL;
        channel.send_packet(&ToServer::Login(Login { protocol, username }))?;
        Ok(Self {
            updates: 0,
            tile_sets: 0,
            has_left: false,
            channel: Box::new(channel),
            random: Rng::with_seed(xxh3_64_with_seed(username.as_bytes(), seed)),
            physics_rate: rates.physics_rate().into(),
            next: Input::default(),
        })
    }

    /// Handles all that has arrived, and sends the answers.
    pub(crate) fn update(&mut self, now: Duration) -> Result {
        self.channel.poll(now);
        while let Some(packet) = self.receive()? {
            match packet {
                ToClient::Approved(_) => self.send_inputs(0)?,
                ToClient::TileSet(_) => self.tile_sets += 1,
                ToClient::Update { steps, .. } => {
                    self.updates += 1;
                    self.send_inputs(steps)?;
                }
            }
        }
        self.channel.flush();
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<ToClient>> {
        match self.channel.receive() {
            Ok(message) => Ok(message.map(|message| message.decode()).transpose()?),
            Err(Disconnect::ServerStopped) => {
                self.has_left = true;
                Ok(None)
            }
            Err(reason) => Err(format!("a bot lost the server: {reason}").into()),
        }
    }

    /// Sends inputs a second at a time, until they are far enough ahead of the server.
    fn send_inputs(&mut self, steps_played: u64) -> Result {
        while self.next.step < steps_played + SECONDS_AHEAD * self.physics_rate {
            let inputs = (0..self.physics_rate).map(|_| self.next_input()).collect();
            match self.channel.send_packet(&ToServer::Inputs(inputs)) {
                // If the link has ended, `receive` will give the reason.
                Ok(()) | Err(SendError::Closed) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn next_input(&mut self) -> Input {
        let mut times_in_ten_seconds = |times| self.random.u64(..10 * self.physics_rate) < times;
        let next = Input {
            step: self.next.step + 1,
            faces_left: self.next.faces_left ^ times_in_ten_seconds(5),
            jump: times_in_ten_seconds(20),
            fire: times_in_ten_seconds(20),
            dig: times_in_ten_seconds(5),
        };
        std::mem::replace(&mut self.next, next)
    }
}
