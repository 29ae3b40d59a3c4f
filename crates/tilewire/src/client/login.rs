//! The client's side of a login.

use tilewire_channel::{Channel, SendError};
use tilewire_codec::Login;

use crate::game::Game;
use crate::identity::Identity;
use crate::protocol::login::{ENGINE_VERSION, Hello};

pub(super) fn log_in<G: Game>(
    identity: &Identity,
    channel: &mut dyn Channel,
) -> Result<(), SendError> {
    channel.send_packet(&Hello {
        engine_version: ENGINE_VERSION,
        game: G::NAME,
        password: identity.password.as_deref(),
        secret: identity.secret,
    })?;
    channel.send_packet(&Login {
        protocol: G::PROTOCOL,
        username: &identity.name,
    })?;
    channel.flush();
    Ok(())
}
