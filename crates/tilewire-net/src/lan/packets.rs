//! The two datagrams. `docs/lan.md` gives their layout.

use ring::digest::{SHA256, digest};
use tilewire_codec::{Decode, Encode, Reader, encode};

/// A question is padded to this size, and no answer is larger. So whoever forges a question's
/// sender cannot make the victim receive more than the forger has sent.
pub(super) const QUESTION_BYTES: usize = 320;
/// Each ends with the version of its layout.
const QUESTION: [u8; 4] = *b"TW?1";
const ANSWER: [u8; 4] = *b"TW!1";

/// Stands for a game's name, at a fixed size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(super) struct GameId([u8; 8]);

impl GameId {
    pub(super) fn of(game: &str) -> Self {
        let hash = digest(&SHA256, game.as_bytes());
        Self(std::array::from_fn(|index| hash.as_ref()[index]))
    }
}

#[derive(Encode, Decode)]
pub(super) struct Question {
    pub(super) game: GameId,
    /// New for each round, so that an answer shows which one it belongs to.
    pub(super) token: u64,
}

/// It holds no IP address, so it cannot send players to another machine.
#[derive(Encode, Decode)]
pub(super) struct Answer<'a> {
    pub(super) token: u64,
    /// Random, and the same on each of a server's networks.
    pub(super) server: u64,
    pub(super) version: u64,
    pub(super) port: u16,
    pub(super) players: u32,
    pub(super) max_players: u32,
    pub(super) has_password: bool,
    pub(super) name: &'a str,
}

impl Question {
    pub(super) fn write(&self) -> Vec<u8> {
        let mut bytes = QUESTION.to_vec();
        encode(self, &mut bytes).expect("numbers always encode");
        bytes.resize(QUESTION_BYTES, 0);
        bytes
    }

    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        let is_padded = bytes.len() >= QUESTION_BYTES;
        let rest = bytes.strip_prefix(&QUESTION).filter(|_| is_padded)?;
        Reader::new(rest).read().ok()
    }
}

impl<'a> Answer<'a> {
    pub(super) fn write(&self) -> Option<Vec<u8>> {
        let mut bytes = ANSWER.to_vec();
        encode(self, &mut bytes).ok()?;
        (bytes.len() <= QUESTION_BYTES).then_some(bytes)
    }

    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        Reader::new(bytes.strip_prefix(&ANSWER)?).read().ok()
    }
}
