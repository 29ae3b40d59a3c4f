use std::time::Duration;

use log::Level;
use tilewire_channel::Ending;

use super::counts::{Refusal, Why};
use super::login::Peer;
use super::peer_log::PeerLog;
use super::throttle::{Rate, Throttle};
use crate::protocol::login::Transcript;

const WRONG_PASSWORDS: Rate = Rate {
    burst: 5,
    interval: Duration::from_secs(15),
};

/// Checks passwords, and slows down an address that guesses.
pub(super) struct Passwords {
    wrong: Throttle,
    pub(super) log: PeerLog,
}

impl Passwords {
    pub(super) fn new() -> Self {
        Self {
            wrong: Throttle::default(),
            log: PeerLog::new("wrong passwords", Level::Warn, 20),
        }
    }

    pub(super) fn check(
        &mut self,
        password: &str,
        given: Option<(&Transcript, &[u8; 32])>,
        peer: Peer,
        now: Duration,
    ) -> Result<(), Refusal> {
        let wrong = || Why::Password.with(Ending::WrongPassword);
        let (transcript, proof) = given.ok_or_else(wrong)?;
        // Even the right password waits, or the answer would still tell it from a wrong one.
        if let Some(wait) = self.wrong.wait(peer.group(), WRONG_PASSWORDS, now) {
            let seconds = wait.as_secs() + 1;
            return Err(Why::Throttled.with(Ending::TooManyTries(format!(
                "wrong passwords from your address; try again in {seconds} s"
            ))));
        }
        if transcript.is_password(proof, password) {
            return Ok(());
        }
        self.wrong.spend(peer.group(), WRONG_PASSWORDS, now);
        if let Some(group) = peer.group() {
            let wait = self.wrong.wait(peer.group(), WRONG_PASSWORDS, now);
            let slowed = wait.map_or("", |_| ", which now has to wait between tries");
            (self.log).write(now, format_args!("a wrong password from {group}{slowed}"));
        }
        Err(wrong())
    }
}
