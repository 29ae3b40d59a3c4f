use std::fmt::{self, Write};

use tilewire_codec::DecodeError;

use crate::ending::is_failed_connect;
use crate::privacy::Fingerprint;

/// Why a link ended. Each end learns exactly one reason.
///
/// The texts may come from the peer. `Display` escapes their control characters, so it is safe for
/// a log or a terminal. To a player, show its [`ending`](Self::ending).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Disconnect {
    /// One end left, or dropped its channel.
    #[error("quit")]
    Quit,
    /// The server shut down.
    #[error("server stopped")]
    ServerStopped,
    /// The server removed the client, for the reason given.
    #[error("kicked: {}", Escaped(.0))]
    Kicked(String),
    /// The two ends speak different versions of the game. A retry cannot help.
    #[error("version mismatch: the server has protocol {server}, the client has {client}")]
    VersionMismatch {
        /// The server's protocol number.
        server: i32,
        /// The client's protocol number.
        client: i32,
    },
    /// The server has no room. A later retry can help.
    #[error("server full")]
    ServerFull,
    /// The server would not have this client, or no server could be reached.
    #[error("{}{}", if is_failed_connect(.0) { "" } else { "refused: " }, Escaped(.0))]
    Refused(String),
    /// A connect, a begun message or any sign of life took too long. A retry can help.
    #[error("timed out")]
    TimedOut,
    /// The receiver fell so far behind that the sender's queue passed its cap and was discarded.
    #[error("too slow")]
    TooSlow,
    /// One end sent something malformed or over a limit, or its stream ended inside a message.
    #[error("protocol error: {}", Escaped(.0))]
    ProtocolError(String),
    /// The link broke, or the peer went away without a reason. A retry can help.
    #[error("connection lost: {}", Escaped(.0))]
    ConnectionLost(String),
    /// A close code that this version does not know. Codes from 1,000 up are left to games.
    #[error("closed with code {code}: {}", Escaped(.text))]
    Other {
        /// The close code.
        code: u16,
        /// The text that came with it.
        text: String,
    },
    /// The server's key is not the remembered one, so nothing was sent. Only a client's own check
    /// gives this, and never the peer.
    #[error("{0}")]
    ChangedKey(Box<KeyChange>),
}

/// A server that shows another key than at the last visit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the server's key has changed: {address} had {known}, and now has {new}. Its operator may have \
     replaced the key, or someone may be posing as the server. Nothing was sent. If the operator \
     confirms the new key, connect once to {address}#{new}",
    address = Escaped(.address)
)]
#[non_exhaustive]
pub struct KeyChange {
    /// Its `HOST:PORT`.
    pub address: String,
    /// The key that is remembered.
    pub known: Fingerprint,
    /// The key that it has now.
    pub new: Fingerprint,
}

impl KeyChange {
    /// For a transport that remembers keys.
    pub fn new(address: impl Into<String>, known: Fingerprint, new: Fingerprint) -> Self {
        Self {
            address: address.into(),
            known,
            new,
        }
    }

    /// Connecting to this address accepts the new key and no other, and remembers it.
    pub fn accepting_address(&self) -> String {
        format!("{}#{}", self.address, self.new)
    }
}

impl Disconnect {
    /// The code and text of the close frame that carries this reason.
    pub(crate) fn to_wire(&self) -> (u16, String) {
        match self {
            Self::Quit => (0, self.to_string()),
            Self::ServerStopped => (1, self.to_string()),
            Self::Kicked(text) => (2, text.clone()),
            Self::VersionMismatch { server, client } => {
                (3, format!("server {server}, client {client}"))
            }
            Self::ServerFull => (4, self.to_string()),
            Self::Refused(text) => (5, text.clone()),
            Self::TimedOut => (6, self.to_string()),
            Self::TooSlow => (7, self.to_string()),
            Self::ProtocolError(text) => (8, text.clone()),
            Self::ConnectionLost(text) => (9, text.clone()),
            Self::Other { code, text } => (*code, text.clone()),
            Self::ChangedKey(_) => (5, self.to_string()),
        }
    }

    pub(crate) fn from_wire(code: u16, text: String) -> Self {
        match code {
            0 => Self::Quit,
            1 => Self::ServerStopped,
            2 => Self::Kicked(text),
            3 => Self::parse_versions(&text).unwrap_or(Self::Other { code, text }),
            4 => Self::ServerFull,
            5 => Self::Refused(text),
            6 => Self::TimedOut,
            7 => Self::TooSlow,
            8 => Self::ProtocolError(text),
            9 => Self::ConnectionLost(text),
            _ => Self::Other { code, text },
        }
    }

    fn parse_versions(text: &str) -> Option<Self> {
        let (server, client) = text.strip_prefix("server ")?.split_once(", client ")?;
        Some(Self::VersionMismatch {
            server: server.parse().ok()?,
            client: client.parse().ok()?,
        })
    }
}

/// Tells a peer which of its packets did not decode, and why.
impl From<DecodeError> for Disconnect {
    fn from(error: DecodeError) -> Self {
        Self::ProtocolError(error.to_string())
    }
}

pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            // Line separators, and the marks that change the direction of the text after them.
            let moves_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if c.is_control() || moves_text {
                write!(f, "{}", c.escape_debug())
            } else {
                f.write_char(c)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peers_text_cannot_drive_the_terminal() {
        let reason = Disconnect::Kicked("it's\x1b[2J\n\"Zoë\"".into());
        assert_eq!(reason.to_string(), r#"kicked: it's\u{1b}[2J\n"Zoë""#);
    }

    #[test]
    fn text_in_any_script_is_shown_as_it_is_but_cannot_turn_the_line_around() {
        let text = "नमस्ते สวัสดี می\u{200c}روم ❤\u{fe0f}";
        let reason = Disconnect::Kicked(format!("{text}\u{202e}"));
        assert_eq!(reason.to_string(), format!("kicked: {text}\\u{{202e}}"));
    }

    #[test]
    fn a_version_mismatch_in_other_words_keeps_its_text() {
        let text = String::from("you need 7, not 6");
        let reason = Disconnect::from_wire(3, text.clone());
        assert_eq!(reason, Disconnect::Other { code: 3, text });
    }
}
