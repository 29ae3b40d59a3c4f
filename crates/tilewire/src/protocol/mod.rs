//! The engine's packets. `docs/engine-protocol.md` gives the same in words.

pub(crate) mod delta;
pub(crate) mod exact;
mod inputs;
pub(crate) mod limits;
pub(crate) mod login;
mod player;
mod pose;
mod unacked;
mod update;

pub(crate) use inputs::{Ack, Inputs, TimedAction, TimedInput, check_size};
pub use player::PlayerInfo;
pub(crate) use pose::{Change, Fields, Pose};
pub(crate) use unacked::{Batch, Unacked};
pub(crate) use update::{Edit, Head, Notice, Receipt, Timing, Update};

use std::time::Duration;

use tilewire_codec::{ConnectionApproved, EncodeError, EncodePacket, PacketId, PacketSet, Varint};

use crate::camera::Wish;
use crate::ids::PlayerId;

/// Packets with this id or a higher one belong to the game.
pub const FIRST_GAME_PACKET: PacketId = PacketId::new(256);

/// An empty packet, for a client that has been sent no other for a [`HEARTBEAT_INTERVAL`].
pub(crate) const ALIVE: PacketId = PacketId::new(31);
/// A client hears of a server that runs within two of these.
pub(crate) const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(PacketSet)]
pub(crate) enum ToServer<'a> {
    Inputs(Inputs<'a>),
    #[wire(id = 10)]
    MaxUpdateRate(u32),
    /// Only from a spectator.
    #[wire(id = 11)]
    Camera(Wish),
}

#[derive(PacketSet)]
pub(crate) enum ToClient<'a> {
    Approved(ConnectionApproved),
    #[wire(id = 16)]
    Welcome {
        size: [i32; 2],
        layers: u8,
        room: &'a str,
        /// One [`PlayerInfo`] after another.
        players: &'a [u8],
    },
    /// Whom a spectator follows, from the next Welcome on.
    #[wire(id = 17)]
    Following(Option<PlayerId>),
    #[wire(id = 18)]
    Chunk {
        #[wire(with = [Varint; 2])]
        position: [i32; 2],
        bytes: &'a [u8],
    },
    /// The last [`Notice`]s of a world, before another Welcome or the link's end.
    #[wire(id = 19)]
    Notices(Batch<'a>),
    Update(Update<'a>),
}

/// Refuses a packet of the game's that has one of the engine's ids.
pub(crate) fn check_game_packet(packet: &dyn EncodePacket) -> Result<(), EncodeError> {
    if packet.id() < FIRST_GAME_PACKET {
        let error = EncodeError::invalid(format_args!("id {} belongs to the engine", packet.id()));
        return Err(error.in_packet(packet.name()));
    }
    Ok(())
}
