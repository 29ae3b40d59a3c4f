//! Joining a server by its address.

#[cfg(net)]
use tilewire_channel::{Channel, Disconnect, local_pair};
#[cfg(net)]
use tilewire_net::{ConnectOptions, SecureChannel};

use super::Client;
use crate::game::Game;
use crate::identity::Identity;
#[cfg(net)]
use crate::identity::{Secret, Standing};

#[cfg(net)]
impl<G: Game> Client<G> {
    /// Starts to connect to a server over an encrypted link, and returns at once. The outcome comes
    /// as [`Connected`](crate::ClientEvent::Connected) or
    /// [`Disconnected`](crate::ClientEvent::Disconnected).
    ///
    /// The address is `HOST:PORT`, and the server's key is then remembered on first use; or it is
    /// `HOST:PORT#FINGERPRINT`. A bare name is claimed with [this user's own
    /// secret](Secret::load_default), so that the player is saved. [`Identity::guest`] opts out.
    pub fn connect(game: G, address: impl ToString, identity: impl Into<Identity>) -> Self {
        Self::connect_with(game, address, identity, ConnectOptions::new())
    }

    /// As [`connect`](Self::connect), with other limits or to accept a server's changed key.
    pub fn connect_with(
        game: G,
        address: impl ToString,
        identity: impl Into<Identity>,
        options: ConnectOptions,
    ) -> Self {
        let mut identity = identity.into();
        if let Standing::Unsaid = identity.standing {
            match Secret::load_default() {
                Ok(secret) => identity = identity.with_secret(secret),
                // Playing on as a guest would throw the player's progress away.
                Err(error) => {
                    let (mut peer, ended) = local_pair();
                    peer.close(Disconnect::Refused(format!(
                        "there is no secret to claim the name with: {error}"
                    )));
                    return Self::over(game, ended, identity);
                }
            }
        }
        Self::over(
            game,
            SecureChannel::connect_with(address, options),
            identity,
        )
    }
}

#[cfg(not(net))]
impl<G: Game> Client<G> {
    /// Starts to connect to `HOST:PORT`, and returns at once. Without the feature `net` the link is
    /// plain TCP, which carries only guests.
    pub fn connect(game: G, address: impl ToString, identity: impl Into<Identity>) -> Self {
        let channel = tilewire_channel::TcpChannel::connect(address);
        Self::over(game, channel, identity)
    }
}
