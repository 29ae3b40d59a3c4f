//! From a new connection to a player: who may come in, and under which name.

mod accounts;
mod roster;

pub(crate) use accounts::Accounts;
pub(crate) use roster::{Member, Roster};

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Hub};
use tilewire_codec::{Frame, Login, Packet, Reader};

use self::accounts::{Owner, is_same_password};
use crate::game::Game;
use crate::identity::{Secret, check_name};
use crate::ids::PlayerId;
use crate::protocol::login::{ENGINE_VERSION, Hello, ToGate};
use crate::settings::Settings;

type Admission = Box<dyn FnMut(&Applicant<'_>) -> Result<(), String> + Send>;

/// Someone who has passed the server's own checks, as the
/// [admission hook](crate::Server::with_admission) sees them.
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

pub(crate) struct Gate {
    pending: BTreeMap<ConnectionId, Pending>,
    pub(crate) accounts: Accounts,
    pub(crate) admission: Admission,
}

/// A connection that has yet to log in.
#[derive(Clone, Copy)]
struct Pending {
    deadline: Duration,
    /// Made by whoever runs the server, who needs no password and cannot be banned.
    is_host: bool,
    said_hello: bool,
    knows_password: bool,
    secret: Option<Secret>,
}

/// A login that has passed every check.
pub(crate) struct Pass {
    pub(crate) member: Member,
    pub(crate) is_claimed: bool,
    /// The name's owner, whose link may have died.
    pub(crate) replaces: Option<PlayerId>,
}

impl Gate {
    pub(crate) fn new(accounts: Accounts) -> Self {
        Self {
            pending: BTreeMap::new(),
            accounts,
            admission: Box::new(|_| Ok(())),
        }
    }

    /// Waits for a connection's login, unless it is doing so already.
    pub(crate) fn expect(&mut self, connection: ConnectionId, deadline: Duration, is_host: bool) {
        self.pending.entry(connection).or_insert(Pending {
            deadline,
            is_host,
            said_hello: false,
            knows_password: false,
            secret: None,
        });
    }

    /// Notes that a connection has ended.
    pub(crate) fn forget(&mut self, connection: ConnectionId, reason: &Disconnect) {
        if self.pending.remove(&connection).is_some() {
            log::info!("connection {connection} did not log in: {reason}");
        }
    }

    pub(crate) fn overdue(&self, now: Duration) -> Vec<ConnectionId> {
        let pending = self.pending.iter();
        let overdue = pending.filter(|(_, pending)| pending.deadline <= now);
        overdue.map(|(&connection, _)| connection).collect()
    }

    /// Takes a message from a connection that has not logged in.
    pub(crate) fn receive<G: Game>(
        &mut self,
        connection: ConnectionId,
        frame: Frame<'_>,
        hub: &Hub,
        roster: &Roster,
        settings: &Settings,
    ) -> Result<Option<Pass>, Disconnect> {
        let Some(pending) = self.pending.get_mut(&connection) else {
            return Ok(None);
        };
        if frame.id == Hello::ID {
            check_engine_version(frame)?;
        }
        match frame.decode_known()? {
            Some(ToGate::Hello(hello)) if !pending.said_hello => {
                if hello.game != G::NAME {
                    return Err(refused(format!("this server runs the game {:?}", G::NAME)));
                }
                let passwords = hello.password.zip(settings.password.as_deref());
                pending.knows_password = passwords.is_some_and(|(a, b)| is_same_password(a, b));
                pending.secret = hello.secret;
                pending.said_hello = true;
                Ok(None)
            }
            Some(ToGate::Login(login)) => {
                let pending = *pending;
                let address = hub.channel(connection).and_then(|it| it.peer_addr());
                self.check_entry::<G>(&pending, login, address, settings)?;
                let name = login.username;
                let owner = match pending.secret {
                    Some(secret) => Some(Owner::of(&secret, name)),
                    None => pending.is_host.then_some(Owner::Host),
                };
                let replaces = self.check_claim(name, owner, roster, settings)?;
                if roster.len() - usize::from(replaces.is_some()) >= settings.max_players {
                    return Err(Disconnect::ServerFull);
                }
                let applicant = Applicant {
                    name,
                    address,
                    is_guest: owner.is_none(),
                };
                (self.admission)(&applicant).map_err(refused)?;
                if let Some(owner) = owner {
                    self.accounts.claim(name, owner);
                }
                self.pending.remove(&connection);
                let member = Member {
                    connection,
                    name: name.to_owned(),
                    is_host: pending.is_host,
                };
                Ok(Some(Pass {
                    member,
                    is_claimed: owner.is_some(),
                    replaces,
                }))
            }
            _ => Err(Disconnect::ProtocolError(format!(
                "packet {} came before Login",
                frame.id
            ))),
        }
    }

    fn check_entry<G: Game>(
        &self,
        pending: &Pending,
        login: Login<'_>,
        address: Option<SocketAddr>,
        settings: &Settings,
    ) -> Result<(), Disconnect> {
        let (server, client) = (G::PROTOCOL, login.protocol);
        if client != server {
            return Err(Disconnect::VersionMismatch { server, client });
        }
        check_name(login.username).map_err(refused)?;
        if pending.is_host {
            return Ok(());
        }
        if settings.password.is_some() && !pending.knows_password {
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

    /// Returns the player that this login replaces.
    fn check_claim(
        &self,
        name: &str,
        claimant: Option<Owner>,
        roster: &Roster,
        settings: &Settings,
    ) -> Result<Option<PlayerId>, Disconnect> {
        let playing = roster.named(name);
        let owner = self.accounts.owner(name);
        let is_full = self.accounts.claimed_names() >= settings.max_claimed_names;
        if owner.is_some() && owner != claimant {
            Err(refused(format!("the name {name} belongs to someone else")))
        } else if playing.is_some_and(|(_, member)| owner.is_none() || member.is_host) {
            Err(refused(format!("{name} is in the game already")))
        } else if owner.is_none() && claimant.is_some() && is_full {
            Err(refused("the server has no room for another claimed name"))
        } else {
            Ok(playing.map(|(player, _)| player))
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
