use std::time::Duration;

use crate::camera::{Shot, Target, Wish};
use crate::game::Game;
use crate::game_world::Rooms;

/// A cut to another player or room sends a world afresh, so a spectator cannot ask for many.
const CUT_INTERVAL: Duration = Duration::from_millis(250);

/// The server's end of a spectator's [`Camera`](crate::Camera).
#[derive(Default)]
pub(super) struct Spectator {
    pub(super) wish: Option<Wish>,
    target: Target,
    /// The real time from which it may ask for a cut again.
    next_cut: Duration,
}

impl Spectator {
    /// Grants its wish unless that has to wait, and says what it is shown at the real time `now`.
    pub(super) fn aim<'a, G: Game>(&mut self, rooms: &'a Rooms<G>, now: Duration) -> Shot<'a, G> {
        let old = self.target.shot(rooms);
        let Some(wish) = &self.wish else { return old };
        let target = self.target.after(wish, rooms);
        let new = target.shot(rooms);
        if (new.player, new.world.room()) != (old.player, old.world.room()) {
            if now < self.next_cut {
                return old;
            }
            self.next_cut = now.saturating_add(CUT_INTERVAL);
        }
        (self.wish, self.target) = (None, target);
        new
    }
}
