//! From a new connection to a player.

use std::net::SocketAddr;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect};
use tilewire_codec::{ConnectionApproved, Frame, Login, Packet, Reader};

use super::accounts::{Owner, is_same_password};
use super::session::Session;
use super::{Connection, Server, protocol_error};
use crate::identity::check_name;
use crate::protocol::{ENGINE_VERSION, Hello, ToServer};
use crate::replication::{Link, Viewer};
use crate::simulation::Cause;
use crate::{Game, PlayerId, Secret};

/// Someone who has passed the server's own checks, as the
/// [admission hook](Server::with_admission) sees them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applicant<'a> {
    /// The name asked for, which is valid and its to take.
    pub name: &'a str,
    /// The peer's address, unless it is local.
    pub address: Option<SocketAddr>,
    /// Whether it comes with no claim to the name.
    pub is_guest: bool,
}

/// A connection that has yet to log in.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub(super) deadline: Duration,
    /// Made by whoever runs the server, who needs no password and cannot be banned.
    is_host: bool,
    said_hello: bool,
    knows_password: bool,
    secret: Option<Secret>,
}

impl Pending {
    pub(super) fn new(deadline: Duration, is_host: bool) -> Self {
        Self {
            deadline,
            is_host,
            said_hello: false,
            knows_password: false,
            secret: None,
        }
    }
}

impl<G: Game> Server<G> {
    /// Handles a message from a connection that has not logged in, and returns what it has become.
    pub(super) fn handle_pending(
        &mut self,
        connection: ConnectionId,
        mut pending: Pending,
        frame: Frame<'_>,
    ) -> Result<Connection, Disconnect> {
        if frame.id == Hello::ID {
            check_engine_version(frame)?;
        }
        match frame.decode().map_err(protocol_error)? {
            ToServer::Hello(hello) if !pending.said_hello => {
                if hello.game != G::NAME {
                    return Err(refused(format!("this server runs the game {:?}", G::NAME)));
                }
                let passwords = hello.password.zip(self.settings.password.as_deref());
                pending.knows_password = passwords.is_some_and(|(a, b)| is_same_password(a, b));
                pending.secret = hello.secret;
                pending.said_hello = true;
                Ok(Connection::Pending(pending))
            }
            ToServer::Login(login) => self.log_in(connection, &pending, login),
            _ => Err(protocol_error(format_args!(
                "packet {} came before Login",
                frame.id
            ))),
        }
    }

    fn log_in(
        &mut self,
        connection: ConnectionId,
        pending: &Pending,
        login: Login<'_>,
    ) -> Result<Connection, Disconnect> {
        let name = login.username;
        let address = self.peer_address(connection);
        self.check_entry(pending, login, address)?;
        let owner = match pending.secret {
            Some(secret) => Some(Owner::of(&secret, name)),
            None => pending.is_host.then_some(Owner::Host),
        };
        let replaced = self.check_claim(name, owner)?;
        let others = self.sessions.len() - usize::from(replaced.is_some());
        let player = self
            .simulation
            .next_player()
            .filter(|_| others < self.settings.max_players);
        let player = player.ok_or(Disconnect::ServerFull)?;
        let is_guest = owner.is_none();
        (self.admission)(&Applicant {
            name,
            address,
            is_guest,
        })
        .map_err(refused)?;

        if let Some(replaced) = replaced {
            self.disconnect(
                replaced,
                Disconnect::Kicked("you have logged in again".into()),
            );
        }

        let approved = ConnectionApproved {
            player_id: player.0 as i32,
        };
        self.hub
            .send_packet(connection, &approved)
            .map_err(protocol_error)?;
        let (world, link) = (&self.simulation.world, &mut Link(&mut self.hub, connection));
        let viewer = Viewer::welcome(Some(player), true, world, &self.replicator, link);
        let session = Session::new(
            connection,
            viewer.map_err(protocol_error)?,
            pending.is_host,
            &self.settings,
        );
        self.sessions.insert(player, session);
        if let Some(owner) = owner {
            self.accounts.claim(name, owner);
        }
        self.happen(Cause::Join {
            name,
            claimed: !is_guest,
        });
        log::info!("{name} joined as player {player}");
        Ok(Connection::Playing(player))
    }

    fn check_entry(
        &self,
        pending: &Pending,
        login: Login<'_>,
        address: Option<SocketAddr>,
    ) -> Result<(), Disconnect> {
        let (server, client) = (G::PROTOCOL, login.protocol);
        if client != server {
            return Err(Disconnect::VersionMismatch { server, client });
        }
        check_name(login.username).map_err(refused)?;
        if pending.is_host {
            return Ok(());
        }
        if self.settings.password.is_some() && !pending.knows_password {
            return Err(refused("the password is wrong or missing"));
        }
        if self
            .accounts
            .is_banned(login.username, address.map(|address| address.ip()))
        {
            return Err(refused("you are banned from this server"));
        }
        Ok(())
    }

    /// Returns the player that this login replaces: the name's owner, whose link may have died.
    fn check_claim(
        &self,
        name: &str,
        claimant: Option<Owner>,
    ) -> Result<Option<PlayerId>, Disconnect> {
        let playing = self.player_named(name);
        let is_host = |player| {
            self.sessions
                .get(&player)
                .is_some_and(|session| session.is_host)
        };
        let owner = self.accounts.owner(name);
        let is_full = self.accounts.claimed_names() >= self.settings.max_claimed_names;
        if owner.is_some() && owner != claimant {
            Err(refused(format!("the name {name} belongs to someone else")))
        } else if playing.is_some_and(|player| owner.is_none() || is_host(player)) {
            Err(refused(format!("{name} is in the game already")))
        } else if owner.is_none() && claimant.is_some() && is_full {
            Err(refused("the server has no room for another claimed name"))
        } else {
            Ok(playing)
        }
    }
}

/// The rest of a Hello may have any layout in another version.
fn check_engine_version(hello: Frame<'_>) -> Result<(), Disconnect> {
    match Reader::new(hello.payload).read::<u16>() {
        Ok(version) if version != ENGINE_VERSION => Err(refused(format!(
            "the server has engine protocol {ENGINE_VERSION}, the client has {version}"
        ))),
        _ => Ok(()),
    }
}

fn refused(reason: impl Into<String>) -> Disconnect {
    Disconnect::Refused(reason.into())
}
