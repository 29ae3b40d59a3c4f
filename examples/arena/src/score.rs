use std::cmp::Reverse;

use tilewire::{Decode, Encode, PlayerId};

/// A round ends when a player has this many frags.
pub const FRAGS_TO_WIN: i16 = 20;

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

    /// Returns the winner, if the kill ends the round. The next then starts from nothing.
    pub(crate) fn count_kill(&mut self, victim: PlayerId, by: PlayerId) -> Option<PlayerId> {
        let loser = self.score_of(victim)?;
        loser.deaths = loser.deaths.saturating_add(1);
        let frags = &mut self.score_of(by)?.frags;
        *frags = frags.saturating_add(if by == victim { -1 } else { 1 });
        if *frags < FRAGS_TO_WIN {
            return None;
        }
        for score in &mut self.0 {
            (score.frags, score.deaths) = (0, 0);
        }
        Some(by)
    }

    fn score_of(&mut self, player: PlayerId) -> Option<&mut Score> {
        self.0.iter_mut().find(|score| score.player == player)
    }
}
