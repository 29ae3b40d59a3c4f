//! The packets of a login.

use tilewire_codec::{Decode, Encode, Login, Packet, PacketId, PacketSet};

use crate::identity::Secret;

/// The version of the engine's packets, apart from the game's own protocol number.
pub(crate) const ENGINE_VERSION: u16 = 1;

/// What a client may send before it is approved.
#[derive(PacketSet)]
pub(crate) enum ToGate<'a> {
    Login(Login<'a>),
    Hello(Hello<'a>),
}

/// Optional, before Login. The version stays first in every later layout.
#[derive(Encode, Decode, Packet)]
#[wire(id = 2)]
pub(crate) struct Hello<'a> {
    pub(crate) engine_version: u16,
    pub(crate) game: &'a str,
    pub(crate) password: Option<&'a str>,
    pub(crate) secret: Option<Secret>,
}

pub(crate) fn is_login_packet(id: PacketId) -> bool {
    [Login::ID, Hello::ID].contains(&id)
}
