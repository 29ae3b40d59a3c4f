use tilewire_channel::Disconnect;
use tilewire_codec::{EncodeError, PacketId};

use crate::game::Game;
use crate::ids::PlayerId;
use crate::protocol::PlayerInfo;
use crate::protocol::limits::{MAX_INPUT_BYTES, MAX_WAITING_ACTIONS};

/// What happened during a [`Client::update`](crate::Client::update).
#[non_exhaustive]
pub enum ClientEvent<G: Game> {
    /// The server has let this player in, or this [spectator](PlayerId::is_spectator).
    Connected(PlayerId),
    /// The link has ended. Nothing follows.
    Disconnected(Disconnect),
    /// One of the game's events.
    Game(G::Event),
    /// The server refused this action, and what was predicted of it has been undone.
    Denied(G::Action),
    /// A player has joined, this one included.
    Joined(PlayerInfo),
    /// A player has left.
    Left(PlayerInfo),
    /// The server's `say` command. The text has no control characters.
    Said(String),
    /// One of the game's own packets, with an id from 256 up.
    Packet(PacketId, Vec<u8>),
    /// From this frame on the client shows another world, or its world afresh: the map, the
    /// entities, their ids and the list of players may all differ. The events before this one are of
    /// the old world.
    WorldReplaced,
}

impl<G: Game<Event: std::fmt::Debug, Action: std::fmt::Debug>> std::fmt::Debug for ClientEvent<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Connected(player) => write!(f, "Connected({player:?})"),
            Self::Disconnected(reason) => write!(f, "Disconnected({reason:?})"),
            Self::Game(event) => write!(f, "Game({event:?})"),
            Self::Denied(action) => write!(f, "Denied({action:?})"),
            Self::Joined(player) => write!(f, "Joined({player:?})"),
            Self::Left(player) => write!(f, "Left({player:?})"),
            Self::Said(text) => write!(f, "Said({text:?})"),
            Self::WorldReplaced => f.write_str("WorldReplaced"),
            Self::Packet(id, payload) => write!(f, "Packet({id}, {payload:?})"),
        }
    }
}

/// Why [`Client::act`](crate::Client::act) did not take an action.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActError {
    /// The client is still connecting, is disconnected, is a spectator, or plays a replay.
    #[error("the client is not in a game")]
    NotPlaying,
    /// The server has yet to run the earlier ones. Trying again later can help.
    #[error("{MAX_WAITING_ACTIONS} actions are waiting already")]
    TooMany,
    /// The action takes this many bytes.
    #[error("an action or an input has at most {MAX_INPUT_BYTES} bytes, not {0}")]
    TooLarge(usize),
    /// The action cannot be encoded, does not decode again, or holds a NaN or an infinity.
    #[error(transparent)]
    Encode(#[from] EncodeError),
}
