use std::cmp::Reverse;

use tilewire::{Decode, Encode, PlayerId};

/// A player's line on the scoreboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Score {
    /// Whose it is.
    pub player: PlayerId,
    /// Its kills, less the deaths by its own hand.
    pub frags: i16,
    /// Its deaths.
    pub deaths: u16,
}

/// The scores, in the order of joining: a kill then changes two bytes, and only those are sent.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Scoreboard(Vec<Score>);

impl Scoreboard {
    /// The scores, best first.
    pub fn ranking(&self) -> Vec<Score> {
        let mut scores = self.0.clone();
        scores.sort_by_key(|score| (Reverse(score.frags), score.deaths));
        scores
    }

    pub(crate) fn add(&mut self, player: PlayerId) {
        self.0.push(Score {
            player,
            frags: 0,
            deaths: 0,
        });
    }

    pub(crate) fn remove(&mut self, player: PlayerId) {
        self.0.retain(|score| score.player != player);
    }

    pub(crate) fn count_kill(&mut self, victim: PlayerId, by: PlayerId) {
        if let Some(loser) = self.score_of(victim) {
            loser.deaths = loser.deaths.saturating_add(1);
        }
        if let Some(Score { frags, .. }) = self.score_of(by) {
            *frags = frags.saturating_add(if by == victim { -1 } else { 1 });
        }
    }

    pub(crate) fn reset(&mut self) {
        for score in &mut self.0 {
            (score.frags, score.deaths) = (0, 0);
        }
    }

    fn score_of(&mut self, player: PlayerId) -> Option<&mut Score> {
        self.0.iter_mut().find(|score| score.player == player)
    }
}
