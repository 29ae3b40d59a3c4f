use std::time::{Duration, Instant};

use tilewire::{Client, ClientEvent, Game};

use super::report::{Gaps, Outcome};

/// One bot: its client, the game's function that plays, and what it has measured.
pub(super) struct Player<G: Game, Play> {
    client: Client<G>,
    play: Play,
    last_frame: Instant,
    /// For how long it has been in the game, counted from the frame in which it got in.
    played: Option<Duration>,
}

impl<G: Game, Play: FnMut(&mut Client<G>, Duration) -> G::Input> Player<G, Play> {
    pub(super) fn new(client: Client<G>, play: Play) -> Self {
        Self {
            client,
            play,
            last_frame: Instant::now(),
            played: None,
        }
    }

    pub(super) fn is_linked(&self) -> bool {
        self.client.disconnect_reason().is_none()
    }

    pub(super) fn run_frame(&mut self, gaps: &mut Gaps) {
        if !self.is_linked() {
            return;
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        let input = match self.client.body() {
            Some(_) => (self.play)(&mut self.client, elapsed),
            None => Default::default(),
        };
        let was_playing = self.client.clock().is_some() && !self.client.is_paused();
        let gap = self.client.stats().update_age + elapsed;
        let events = self.client.update(elapsed, input);
        if was_playing && self.client.stats().update_age < gap {
            gaps.add(gap);
        }
        if events
            .iter()
            .any(|event| matches!(event, ClientEvent::Connected(_)))
        {
            self.played = Some(Duration::ZERO);
        }
        if let Some(played) = &mut self.played {
            *played += elapsed;
        }
    }

    pub(super) fn finish(self) -> Outcome {
        Outcome {
            played: self.played,
            stats: self.client.stats(),
            ended: self.client.disconnect_reason().cloned(),
        }
    }
}
