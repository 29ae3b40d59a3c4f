use std::time::Duration;

use tilewire::{Game, Rates, Server, World};

use super::Failure;
use super::platform::Home;

/// What a game needs to start its server, and would get in one way natively and in another in a page.
pub struct Loader<'a> {
    home: &'a Home,
    progress: &'a (dyn Fn(f32) + Sync),
}

impl<'a> Loader<'a> {
    pub(super) fn new(home: &'a Home, progress: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self { home, progress }
    }

    /// A server for the world at [`App::world_path`](super::App::world_path). If there is none,
    /// `create` makes it.
    pub fn open<G: Game + Default>(
        &self,
        rates: Rates,
        create: impl FnOnce() -> World<G>,
    ) -> Result<Server<G>, Failure> {
        self.home.open(rates, create)
    }

    /// Says how far slow work has come, from 0 to 1, which the shell shows as a bar.
    pub fn report(&self, done: f32) {
        (self.progress)(done);
    }

    /// Calls `chore` about every `interval` beside the server, with the time since the last call,
    /// until it returns `false`. Natively it has a thread, and a page calls it between frames.
    pub fn repeat(&self, interval: Duration, chore: impl FnMut(Duration) -> bool + Send + 'static) {
        self.home.repeat(interval, Box::new(chore));
    }
}
