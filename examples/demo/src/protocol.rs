//! The packets. Login, ConnectionApproved and TileSet are the codec's own.

use tilewire_codec::{ConnectionApproved, Decode, Encode, Login, PacketSet, TileSet};
use tilewire_collide::{Position, Shape};
use tilewire_tick::Rates;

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
    /// Follows the approval.
    #[wire(id = 257)]
    Rules {
        rates: Rates,
        seed: u64,
    },
    /// The state after `steps` physics steps. Players are in the order of their ids.
    #[wire(id = 258)]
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
    pub(crate) run: bool,
    pub(crate) jump: bool,
    pub(crate) fire: bool,
    pub(crate) dig: bool,
}

/// A tile's id in a TileSet is its shape's place in `Shape::ALL`: 0 is empty, and 1 is solid.
pub(crate) fn tile_id(shape: Shape) -> i32 {
    Shape::ALL
        .iter()
        .take_while(|&&other| other != shape)
        .count() as i32
}

pub(crate) fn tile_shape(id: i32) -> Option<Shape> {
    Shape::ALL.get(usize::try_from(id).ok()?).copied()
}
