//! The packets. Login, ConnectionApproved and TileSet are the codec's own.

use tilewire_codec::{ConnectionApproved, Decode, Encode, Login, PacketSet, TileSet};
use tilewire_collide::Position;

pub(crate) const PROTOCOL: i32 = 1;

#[derive(PacketSet)]
pub(crate) enum ToServer<'a> {
    Login(Login<'a>),
    #[wire(id = 256)]
    Inputs(Vec<Input>),
}

#[derive(PacketSet)]
pub(crate) enum ToClient {
    Approved(ConnectionApproved),
    TileSet(TileSet),
    /// The state after `steps` physics steps. Players are in the order of their ids.
    #[wire(id = 257)]
    Update {
        steps: u64,
        players: Vec<Position>,
        bullets: Vec<Position>,
    },
}

/// What a player does in one physics step.
#[derive(Clone, Copy, Default, Encode, Decode)]
pub(crate) struct Input {
    pub(crate) step: u64,
    pub(crate) faces_left: bool,
    pub(crate) jump: bool,
    pub(crate) fire: bool,
    pub(crate) dig: bool,
}
