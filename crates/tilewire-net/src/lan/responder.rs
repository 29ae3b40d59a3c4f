//! Which questions a server answers, and with what. It has no socket and no clock.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use super::networks::Network;
use super::packets::{Answer, GameId, Question};

/// The most characters in the name of an announced game.
pub const MAX_NAME_CHARS: usize = 64;
/// In each second, to one address and to all.
const MAX_ANSWERS_TO_ONE: u32 = 8;
const MAX_ANSWERS: u32 = 256;
const SECOND: Duration = Duration::from_secs(1);

/// What a server says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub(super) name: String,
    pub(super) players: u32,
    pub(super) max_players: u32,
    has_password: bool,
}

impl Listing {
    /// A game that players see as `name`, of 1 to [`MAX_NAME_CHARS`] characters.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            players: 0,
            max_players: 0,
            has_password: false,
        }
    }

    /// How many play, and how many may. Default: 0 of 0.
    #[must_use]
    pub fn players(mut self, count: usize, max: usize) -> Self {
        [self.players, self.max_players] = [count, max].map(saturate);
        self
    }

    /// Whether joining takes a password. Default: `false`.
    #[must_use]
    pub fn has_password(mut self, has_password: bool) -> Self {
        self.has_password = has_password;
        self
    }
}

pub(super) fn saturate(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

#[derive(Debug)]
pub(super) struct Responder {
    game: GameId,
    version: u64,
    server: u64,
    /// Where the game listens.
    bound: SocketAddrV4,
    /// Those from which that address can be reached, as they were when this second began.
    networks: Vec<Network>,
    second_ends: Duration,
    answered: BTreeMap<Ipv4Addr, u32>,
    answers: u32,
}

impl Responder {
    pub(super) fn new(game: &str, version: u64, server: u64, bound: SocketAddrV4) -> Self {
        Self {
            game: GameId::of(game),
            version,
            server,
            bound,
            networks: Vec::new(),
            second_ends: Duration::ZERO,
            answered: BTreeMap::new(),
            answers: 0,
        }
    }

    /// The answer to a datagram, if it deserves one. `networks` is asked at most once a second.
    pub(super) fn answer(
        &mut self,
        datagram: &[u8],
        from: Ipv4Addr,
        now: Duration,
        listing: &Listing,
        networks: impl FnOnce() -> Vec<Network>,
    ) -> Option<Vec<u8>> {
        let question = Question::read(datagram).filter(|it| it.game == self.game)?;
        if now >= self.second_ends {
            self.begin_second(now, networks());
        }
        if !self.networks.iter().any(|it| it.contains(from)) || self.answers == MAX_ANSWERS {
            return None;
        }
        let answered = self.answered.entry(from).or_default();
        if *answered == MAX_ANSWERS_TO_ONE {
            return None;
        }
        (*answered, self.answers) = (*answered + 1, self.answers + 1);
        let answer = Answer {
            token: question.token,
            server: self.server,
            version: self.version,
            port: self.bound.port(),
            players: listing.players,
            max_players: listing.max_players,
            has_password: listing.has_password,
            name: &listing.name,
        };
        answer.write()
    }

    fn begin_second(&mut self, now: Duration, networks: Vec<Network>) {
        let bound = *self.bound.ip();
        self.networks = networks;
        (self.networks).retain(|it| bound.is_unspecified() || it.contains(bound));
        (self.second_ends, self.answers) = (now + SECOND, 0);
        self.answered.clear();
    }
}
