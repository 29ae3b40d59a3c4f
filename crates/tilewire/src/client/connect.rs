//! Joining a server by its address.

#[cfg(web)]
use tilewire_channel::Privacy;
#[cfg(any(net, web))]
use tilewire_channel::{Channel, Ending, local_pair};
#[cfg(net)]
use tilewire_net::{ConnectOptions, SecureChannel};
#[cfg(web)]
use tilewire_web::{ConnectOptions, WebChannel};

use super::Client;
use crate::game::Game;
use crate::identity::Identity;
#[cfg(any(net, web))]
use crate::identity::{Secret, Standing};

#[cfg(any(net, web))]
impl<G: Game> Client<G> {
    /// Starts to connect to a server over an encrypted link, and returns at once. The outcome comes
    /// as [`Connected`](crate::ClientEvent::Connected) or
    /// [`Disconnected`](crate::ClientEvent::Disconnected).
    ///
    /// The address is `HOST:PORT`, and the server's key is then remembered on first use; or it is
    /// `HOST:PORT#FINGERPRINT`. A bare name is claimed with [this user's own
    /// secret](Secret::load_default), so that the player is saved. [`Identity::guest`] opts out.
    ///
    /// In a page the address is the link that the server printed, or `HOST:PORT`. Where only plain
    /// `ws` gets through, a bare name is a guest, which [`privacy`](Self::privacy) shows.
    pub fn connect(game: G, address: impl ToString, identity: impl Into<Identity>) -> Self {
        Self::connect_with(game, address, identity, ConnectOptions::new())
    }

    /// As [`connect`](Self::connect), with other limits or to accept a server's changed key.
    #[cfg(net)]
    pub fn connect_with(
        game: G,
        address: impl ToString,
        identity: impl Into<Identity>,
        options: ConnectOptions,
    ) -> Self {
        let mut identity = identity.into();
        if let Standing::Unsaid = identity.standing {
            match Secret::load_default() {
                Ok(secret) => identity.standing = Standing::Owner(secret),
                Err(error) => return Self::without_secret(game, identity, &error),
            }
        }
        let channel = SecureChannel::connect_with(address, options);
        Self::over(game, channel, identity)
    }

    /// As [`connect`](Self::connect), with other limits or without WebTransport.
    #[cfg(web)]
    pub fn connect_with(
        game: G,
        address: impl ToString,
        identity: impl Into<Identity>,
        options: ConnectOptions,
    ) -> Self {
        let mut identity = identity.into();
        let channel = WebChannel::connect_with(address, options);
        if matches!(identity.standing, Standing::Unsaid) && channel.privacy() != Privacy::Open {
            match Secret::load_default() {
                Ok(secret) => identity.standing = Standing::OwnerIfPrivate(secret),
                Err(error) => return Self::without_secret(game, identity, &error),
            }
        }
        Self::over(game, channel, identity)
    }

    /// A client that has been refused, since playing on as a guest would throw its progress away.
    fn without_secret(game: G, identity: Identity, error: &std::io::Error) -> Self {
        let (mut peer, ended) = local_pair();
        let why = format!("there is no secret to claim the name with: {error}");
        peer.close(Ending::Unreachable(why).into());
        Self::over(game, ended, identity)
    }
}

#[cfg(not(any(net, web)))]
impl<G: Game> Client<G> {
    /// Starts to connect to `HOST:PORT`, and returns at once. Without the feature `net` the link is
    /// plain TCP, which carries only guests.
    pub fn connect(game: G, address: impl ToString, identity: impl Into<Identity>) -> Self {
        let channel = tilewire_channel::TcpChannel::connect(address);
        Self::over(game, channel, identity)
    }
}
