//! The list of games that have answered. It has no socket and no clock.

use std::net::{SocketAddr, SocketAddrV4};
use std::time::Duration;

use super::networks::Network;
use super::packets::{Answer, GameId, Question};
use super::responder::MAX_NAME_CHARS;

pub(super) const ROUND: Duration = Duration::from_secs(1);
/// A game stays listed though it has missed so many rounds. Wi-Fi does not repeat a broadcast.
const MAX_MISSED_ROUNDS: u32 = 3;
const MAX_GAMES: usize = 256;
const MAX_GAMES_AT_ONE_ADDRESS: usize = 32;

/// A server that has answered. All but its IP address and its ping is only what it says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LanGame {
    /// Its name, with U+FFFD for each character that could break a line, start an escape code or
    /// turn the text around.
    pub name: String,
    /// Where to connect.
    pub address: SocketAddr,
    /// How many play.
    pub players: usize,
    /// How many may.
    pub max_players: usize,
    /// Whether joining takes a password.
    pub has_password: bool,
    /// Whether its version is the finder's. If not, it will refuse the login.
    pub is_same_version: bool,
    /// The time from the latest question to its answer.
    pub ping: Duration,
}

#[derive(Debug)]
struct Entry {
    game: LanGame,
    server: u64,
    /// 0 once it has answered the current question.
    rounds_ago: u32,
}

#[derive(Debug)]
pub(super) struct Search {
    game: GameId,
    version: u64,
    /// These three belong to the current question.
    token: u64,
    asked_at: Duration,
    networks: Vec<Network>,
    entries: Vec<Entry>,
}

impl Search {
    pub(super) fn new(game: &str, version: u64) -> Self {
        Self {
            game: GameId::of(game),
            version,
            token: 0,
            asked_at: Duration::ZERO,
            networks: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Begins a round, and returns the question to send to `networks`.
    pub(super) fn ask(&mut self, token: u64, now: Duration, networks: &[Network]) -> Vec<u8> {
        (self.token, self.asked_at, self.networks) = (token, now, networks.to_vec());
        self.entries.retain_mut(|entry| {
            entry.rounds_ago += 1;
            entry.rounds_ago <= MAX_MISSED_ROUNDS
        });
        let game = self.game;
        Question { game, token }.write()
    }

    pub(super) fn hear(&mut self, datagram: &[u8], from: SocketAddrV4, now: Duration) {
        let is_local = self.networks.iter().any(|it| it.contains(*from.ip()));
        let Some(answer) = Answer::read(datagram).filter(|it| is_local && it.token == self.token)
        else {
            return;
        };
        let name = answer.name.chars().take(MAX_NAME_CHARS);
        let game = LanGame {
            name: name.map(printable).collect(),
            address: (*from.ip(), answer.port).into(),
            players: answer.players as usize,
            max_players: answer.max_players as usize,
            has_password: answer.has_password,
            is_same_version: answer.version == self.version,
            ping: now.saturating_sub(self.asked_at),
        };
        self.note(Entry {
            game,
            server: answer.server,
            rounds_ago: 0,
        });
    }

    /// By name, and then by address.
    pub(super) fn games(&self) -> Vec<LanGame> {
        let mut games = Vec::from_iter(self.entries.iter().map(|entry| entry.game.clone()));
        games.sort_by(|a, b| (&a.name, a.address).cmp(&(&b.name, b.address)));
        games
    }

    fn note(&mut self, new: Entry) {
        let address = new.game.address;
        let entries = &mut self.entries;
        if let Some(old) = entries.iter_mut().find(|it| it.game.address == address) {
            // A second answer to one question has only come a longer way.
            if old.rounds_ago > 0 {
                *old = new;
            }
            return;
        }
        // A server that answers on several networks is listed under the first, for as long as that works.
        let is_listed = entries.iter().any(|it| it.server == new.server);
        let is_neighbour = |it: &&Entry| it.game.address.ip() == address.ip();
        let has_room = entries.len() < MAX_GAMES
            && entries.iter().filter(is_neighbour).count() < MAX_GAMES_AT_ONE_ADDRESS;
        if has_room && !is_listed {
            entries.push(new);
        }
    }
}

fn printable(c: char) -> char {
    match c {
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
