//! The exchange of packets with one connection that is logging in.

use std::net::SocketAddr;
use std::time::Duration;

use tilewire_channel::{AddressGroup, Disconnect, Ending, Privacy};
use tilewire_codec::{Frame, Packet, Reader};

use super::counts::{Refusal, Why};
use crate::game::Game;
use crate::names::check_name;
use crate::protocol::login::{Challenge, Credentials, ENGINE_VERSION, Hello, ToGate};

/// A connection that has yet to log in.
pub(super) struct Pending {
    pub(super) deadline: Duration,
    /// Made by whoever runs the server, who needs no password and cannot be banned.
    pub(super) is_host: bool,
    /// Why the gate has said no, if it has.
    pub(super) refusal: Option<Why>,
    pub(super) is_spectator: bool,
    stage: Stage,
}

enum Stage {
    New,
    Greeted { has_credentials: bool },
    Challenged { name: String, challenge: Challenge },
}

/// What the gate has to do after a packet.
pub(super) enum Next {
    Wait,
    Challenge {
        name: String,
    },
    Judge {
        name: String,
        answer: Option<Box<(Challenge, Credentials)>>,
    },
}

/// Where a login comes from.
#[derive(Clone, Copy)]
pub(super) struct Peer {
    pub(super) address: Option<SocketAddr>,
    pub(super) privacy: Privacy,
    pub(super) is_host: bool,
}

impl Peer {
    pub(super) fn group(self) -> Option<AddressGroup> {
        Some(AddressGroup::of(self.address?.ip()))
    }
}

impl Pending {
    pub(super) fn new(deadline: Duration, is_host: bool) -> Self {
        Self {
            deadline,
            is_host,
            refusal: None,
            is_spectator: false,
            stage: Stage::New,
        }
    }

    pub(super) fn receive<G: Game>(&mut self, frame: Frame<'_>) -> Result<Next, Refusal> {
        if frame.id == Hello::ID {
            check_engine_version(frame)?;
        }
        let stage = std::mem::replace(&mut self.stage, Stage::New);
        let packet = frame.decode_known();
        let packet = packet.map_err(|error| Why::Protocol.with(error))?;
        match (stage, packet) {
            (Stage::New, Some(ToGate::Hello(hello))) => {
                if hello.game != G::NAME {
                    return Err(other_version(format!("its game is {:?}", G::NAME)));
                }
                if hello.flags > Hello::HAS_CREDENTIALS | Hello::IS_SPECTATOR {
                    let problem = format!("a Hello has the unknown flags {}", hello.flags);
                    return Err(Why::Protocol.with(Disconnect::ProtocolError(problem)));
                }
                let has_credentials = hello.flags & Hello::HAS_CREDENTIALS != 0;
                self.is_spectator = hello.flags & Hello::IS_SPECTATOR != 0;
                self.stage = Stage::Greeted { has_credentials };
                Ok(Next::Wait)
            }
            (stage @ (Stage::New | Stage::Greeted { .. }), Some(ToGate::Login(login))) => {
                let (server, client) = (G::PROTOCOL, login.protocol);
                if client != server {
                    return Err(Why::Version.with(Disconnect::VersionMismatch { server, client }));
                }
                check_name(login.username).map_err(|text| Why::Name.with(Ending::BadName(text)))?;
                let name = login.username.to_owned();
                Ok(match stage {
                    Stage::Greeted {
                        has_credentials: true,
                    } => Next::Challenge { name },
                    _ => Next::Judge { name, answer: None },
                })
            }
            (Stage::Challenged { name, challenge }, Some(ToGate::Credentials(credentials))) => {
                let answer = Some(Box::new((challenge, credentials)));
                Ok(Next::Judge { name, answer })
            }
            (stage, _) => {
                let awaited = match stage {
                    Stage::Challenged { .. } => "Credentials",
                    _ => "Login",
                };
                let problem = format!("packet {} came before {awaited}", frame.id);
                Err(Why::Protocol.with(Disconnect::ProtocolError(problem)))
            }
        }
    }

    pub(super) fn await_answer(&mut self, name: String, challenge: Challenge) {
        self.stage = Stage::Challenged { name, challenge };
    }
}

fn other_version(which: String) -> Refusal {
    Why::Version.with(Ending::OtherVersion(which))
}

/// The rest of a Hello may have any layout in another version.
fn check_engine_version(hello: Frame<'_>) -> Result<(), Refusal> {
    match Reader::new(hello.payload).read::<u16>() {
        Ok(version) if version != ENGINE_VERSION => Err(other_version(format!(
            "it has engine protocol {ENGINE_VERSION}, and this game has {version}"
        ))),
        _ => Ok(()),
    }
}
