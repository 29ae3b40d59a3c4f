//! The client's side of a login.

use tilewire_channel::{Channel, Disconnect, SendError};
use tilewire_codec::{DecodeError, EncodePacket, Frame, Login, Packet, PacketId, encode_payload};

use crate::game::Game;
use crate::identity::{Identity, Standing};
use crate::protocol::login::{Challenge, Credentials, ENGINE_VERSION, Hello, Transcript};

/// A client that has credentials, and waits for the server to ask for them.
pub(super) struct PendingLogin {
    identity: Identity,
    /// What the game has sent meanwhile, which the server takes only behind the credentials.
    held: Vec<(PacketId, Vec<u8>)>,
}

impl PendingLogin {
    /// Sends the login. With no credentials to give, that is all there is to it.
    pub(super) fn start<G: Game>(identity: Identity, channel: &mut dyn Channel) -> Option<Self> {
        let has_credentials =
            identity.password.is_some() || !matches!(identity.standing, Standing::Unsaid);
        let hello = Hello {
            engine_version: ENGINE_VERSION,
            game: G::NAME,
            flags: (u8::from(has_credentials) * Hello::HAS_CREDENTIALS)
                | (u8::from(identity.is_spectator) * Hello::IS_SPECTATOR),
        };
        let login = Login {
            protocol: G::PROTOCOL,
            username: &identity.name,
        };
        match (channel.send_packet(&hello)).and_then(|()| channel.send_packet(&login)) {
            Ok(()) => channel.flush(),
            Err(error) => channel.close(Disconnect::Refused(error.to_string())),
        }
        has_credentials.then_some(Self {
            identity,
            held: Vec::new(),
        })
    }

    pub(super) fn hold(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        let mut payload = Vec::new();
        let id = encode_payload(packet, &mut payload)?.id;
        self.held.push((id, payload));
        Ok(())
    }

    /// Answers the challenge if it has come, and says whether it had.
    pub(super) fn poll(&mut self, channel: &mut dyn Channel) -> Result<bool, Disconnect> {
        let Some(frame) = channel.receive()? else {
            return Ok(false);
        };
        if frame.id != Challenge::ID {
            let problem = format_args!("packet {} came before the challenge", frame.id);
            return Err(DecodeError::invalid(problem).into());
        }
        let challenge = frame.decode()?;
        let credentials = self.credentials(&challenge, channel)?;
        let mut held = self.held.iter();
        let sent = (channel.send_packet(&credentials))
            .and_then(|()| held.try_for_each(|(id, bytes)| channel.send(Frame::new(*id, bytes))));
        match sent {
            // The channel says why with its next message.
            Ok(()) | Err(SendError::Closed) => Ok(true),
            Err(error) => Err(Disconnect::ProtocolError(error.to_string())),
        }
    }

    fn credentials(
        &self,
        challenge: &Challenge,
        channel: &dyn Channel,
    ) -> Result<Credentials, Disconnect> {
        let Identity {
            name,
            standing,
            password,
            ..
        } = &self.identity;
        let Some(transcript) = Transcript::new(&challenge.nonce, channel.privacy(), name) else {
            // A guest only does without its token.
            return match (standing, password) {
                (Standing::Guest(_) | Standing::OwnerIfPrivate(_), None) => {
                    Ok(Credentials::default())
                }
                _ => Err(Disconnect::Refused(
                    "this link is not private, so it carries no password and no claim to a name"
                        .into(),
                )),
            };
        };
        let old_names = &challenge.old_names;
        Ok(Credentials {
            password: password.as_ref().map(|it| transcript.prove_password(it)),
            proof: match standing {
                Standing::Unsaid => None,
                Standing::Guest(token) => Some(transcript.prove(token, false, old_names)),
                Standing::Owner(secret) | Standing::OwnerIfPrivate(secret) => {
                    Some(transcript.prove(secret, true, old_names))
                }
            },
        })
    }
}
