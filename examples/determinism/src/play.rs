use std::error::Error;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use tilewire::testing::Harness;
use tilewire::{Rates, Replay, Server, World};

use crate::rules::Input;
use crate::{Pinball, level};

/// Plays twelve seconds with three clients over slow links, and returns the replay. With a path, it
/// is written there too.
pub fn play(path: Option<&Path>) -> Result<Replay<Pinball>, Box<dyn Error>> {
    let ms = Duration::from_millis;
    let world = World::new(Pinball, level::tiles());
    let mut server = Server::new(world, Rates::new(20, 60, 20)?);
    if let Some(path) = path {
        server.record(path)?;
    }
    let mut harness = Harness::new(server).with_lag(ms(60), ms(10));
    let seats = ["ann", "bob", "cy"].map(|name| harness.join(name));
    harness.run(ms(500));

    let mut rng = Rng::with_seed(1);
    for _ in 0..46 {
        for seat in seats {
            let (run, jump, drop) = (rng.i8(..), rng.bool(), rng.u8(..4) == 0);
            *harness.input_mut(seat) = Input { run, jump, drop };
            if rng.u8(..4) == 0 {
                harness.client_mut(seat).act(rng.u8(..))?;
            }
        }
        harness.run(ms(250));
    }
    harness.server_mut().stop()?;
    Ok(harness.replay())
}
