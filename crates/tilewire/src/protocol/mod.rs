//! The engine's packets. `docs/engine-protocol.md` gives the same in words.

pub(crate) mod delta;
pub(crate) mod limits;
pub(crate) mod login;
mod pose;

pub(crate) use pose::{Change, Pose};

use tilewire_codec::{
    ConnectionApproved, Decode, Encode, EncodeError, EncodePacket, Packet, PacketId, PacketSet,
    TileSet, Varint,
};

use crate::clock::Epoch;
use crate::game::Game;
use crate::game_world::Entity;
use crate::ids::{EntityId, PlayerId};

/// Packets with this id or a higher one belong to the game.
pub const FIRST_GAME_PACKET: PacketId = PacketId::new(256);

#[derive(PacketSet)]
pub(crate) enum ToServer<'a> {
    #[wire(id = 8)]
    Input {
        #[wire(with = Varint)]
        tick: u64,
        /// See `InputClock::stamp`.
        #[wire(with = Varint)]
        stamp_micros: u64,
        #[wire(with = Varint)]
        rewind_micros: u32,
        input: &'a [u8],
    },
    #[wire(id = 9)]
    Action {
        /// Counts a client's actions from 0.
        #[wire(with = Varint)]
        number: u64,
        #[wire(with = Varint)]
        tick: u64,
        action: &'a [u8],
    },
    #[wire(id = 10)]
    MaxUpdateRate(u32),
}

/// All that follows a Welcome takes effect with the next [`Update`], so that a client only ever
/// sees the world as it was at the end of a tick.
#[derive(PacketSet)]
pub(crate) enum ToClient<'a> {
    Approved(ConnectionApproved),
    #[wire(id = 16)]
    Welcome {
        size: [i32; 2],
        layers: u8,
        players: Vec<PlayerInfo>,
    },
    #[wire(id = 17)]
    Timing {
        epoch: Epoch,
        paused: bool,
    },
    /// No bytes unload the chunk.
    #[wire(id = 18)]
    Chunk {
        #[wire(with = [Varint; 2])]
        position: [i32; 2],
        bytes: &'a [u8],
    },
    #[wire(id = 19)]
    Global {
        delta: &'a [u8],
    },
    #[wire(id = 20)]
    Event(&'a [u8]),
    #[wire(id = 21)]
    Said(&'a str),
    #[wire(id = 22)]
    Joined(PlayerInfo),
    #[wire(id = 23)]
    Left(PlayerId),
    #[wire(id = 24)]
    Denied {
        #[wire(with = Varint)]
        action: u64,
    },
    /// Round trips, in milliseconds.
    #[wire(id = 25)]
    Pings(Vec<(PlayerId, u16)>),
    Update(Update<'a>),
    TileSet(TileSet),
    #[wire(id = 34)]
    LayerTileSet {
        layer: u8,
        edit: TileSet,
    },
}

#[derive(Encode, Decode, Packet)]
#[wire(id = 32)]
pub(crate) struct Update<'a> {
    /// How many ticks have run.
    #[wire(with = Varint)]
    pub(crate) ticks: u64,
    /// See `InputClock::on_transit`.
    #[wire(with = Option<Varint>)]
    pub(crate) transit_micros: Option<i64>,
    #[wire(with = Varint)]
    pub(crate) actions_run: u64,
    /// A delta of the player's body, or nothing.
    pub(crate) body: &'a [u8],
    /// A delta of its owner-only state, or nothing.
    pub(crate) owned: &'a [u8],
    /// For each entity that changed, how far its id lies past the one before, and a [`Change`].
    pub(crate) entities: &'a [u8],
}

/// A player who is in the game.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
#[non_exhaustive]
pub struct PlayerInfo {
    /// Its id.
    pub id: PlayerId,
    /// Its entity.
    pub entity: EntityId,
    /// Its name, which has no control characters.
    pub name: String,
    /// Its round trip to the server, if the server [shares pings](crate::Settings::share_pings).
    #[wire(skip)]
    pub ping: Option<std::time::Duration>,
}

impl PlayerInfo {
    pub(crate) fn of<G: Game>(entity: &Entity<G>) -> Option<Self> {
        entity.player().map(|player| Self {
            id: player.id,
            entity: entity.id,
            name: player.name.clone(),
            ping: None,
        })
    }
}

/// Refuses a packet of the game's that has one of the engine's ids.
pub(crate) fn check_game_packet(packet: &dyn EncodePacket) -> Result<(), EncodeError> {
    if packet.id() < FIRST_GAME_PACKET {
        let error = EncodeError::invalid(format_args!("id {} belongs to the engine", packet.id()));
        return Err(error.in_packet(packet.name()));
    }
    Ok(())
}
