//! What the end of a link means to a player.
//!
//! A [`Disconnect`] is what the two ends tell each other, and it has one `Refused` for every failed
//! connect and login. Those are told apart by their opening words, which are part of the protocol.
//! This file alone writes and reads them.

use std::fmt;

use crate::disconnect::{Disconnect, Escaped, KeyChange};

const BAD_ADDRESS: &str = "bad address: ";
const UNKNOWN_HOST: &str = "cannot find the address ";
const NO_SERVER: &str = "no server is running at ";
const UNREACHABLE: &str = "cannot connect: ";
const WRONG_KEY: &str = "the server's key is not the one in its address: ";
const WRONG_PASSWORD: &str = "the password is wrong or missing";
const NAME_TAKEN: &str = "that name is taken";
const BAD_NAME: &str = "that name is not allowed: ";
const BANNED: &str = "you are banned from this server";
const OTHER_VERSION: &str = "the server runs another game or version: ";
const TOO_MANY: &str = "too many ";
/// These two are the texts of a kick.
const BAN: &str = "banned";
const LOGGED_IN_ELSEWHERE: &str = "you have logged in again";

/// Why a player could not join, or is no longer in the game. [`Disconnect::ending`] gives it.
///
/// A menu matches on it to choose what to offer, and shows its `Display`, which is whole sentences
/// with the peer's control characters escaped. A server turns one [into](From) a `Disconnect`.
///
/// ```
/// use tilewire_channel::{Disconnect, Ending};
///
/// let reason = Disconnect::ConnectionLost("Connection reset by peer (os error 104)".into());
/// assert_eq!(reason.ending(), Ending::LinkLost);
/// assert_eq!(reason.ending().to_string(), "The connection to the server was lost.");
/// assert!(reason.ending().can_retry());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// What was typed is no address. The text says why.
    BadAddress(String),
    /// The name in this address was not found.
    UnknownHost(String),
    /// Nobody listens at this address.
    NoServer(String),
    /// No link could be made, for the other cause that the text gives.
    Unreachable(String),
    /// The server's key is not the remembered one. The player may
    /// [accept](KeyChange::accepting_address) the new one.
    ChangedKey(Box<KeyChange>),
    /// The server's key is not the one that came with its address. The text names both, for a log.
    WrongKey(String),
    /// The server wants a password, and got none or another.
    WrongPassword,
    /// The name is someone else's, or is in the game.
    NameTaken,
    /// The name breaks the rule that the text gives.
    BadName(String),
    /// The player is banned, for the reason in the text, which may be empty.
    Banned(String),
    /// The server has no room.
    Full,
    /// The server runs another game, or another version of it. The text says which.
    OtherVersion(String),
    /// The player's address has made too many of what the text names, and has to wait.
    TooManyTries(String),
    /// The login failed for another cause, such as the game's own.
    Refused(String),
    /// One end left by choice.
    Quit,
    /// The server shut down.
    ServerClosed,
    /// The server removed the player, for the reason given.
    Kicked(String),
    /// The same player has joined over another link.
    LoggedInElsewhere,
    /// The server did not answer, or stopped answering.
    TimedOut,
    /// The link broke, or the server crashed.
    LinkLost,
    /// The link could not keep up with the game.
    TooSlow,
    /// One end sent what the other could not read. The `Disconnect` has the details.
    Fault,
    /// A close code of the game's own, or one that this version does not know.
    Other {
        /// The close code.
        code: u16,
        /// The text that came with it.
        text: String,
    },
}

impl Ending {
    /// Whether joining again can work with the same address, name and password.
    pub fn can_retry(&self) -> bool {
        !matches!(
            self,
            Self::BadAddress(_)
                | Self::ChangedKey(_)
                | Self::WrongKey(_)
                | Self::WrongPassword
                | Self::NameTaken
                | Self::BadName(_)
                | Self::Banned(_)
                | Self::OtherVersion(_)
        )
    }

    fn of_refusal(text: &str) -> Self {
        let after = |opening| text.strip_prefix(opening).map(String::from);
        let fixed = match text {
            WRONG_PASSWORD => Some(Self::WrongPassword),
            NAME_TAKEN => Some(Self::NameTaken),
            BANNED => Some(Self::Banned(String::new())),
            _ => None,
        };
        fixed
            .or_else(|| after(BAD_ADDRESS).map(Self::BadAddress))
            .or_else(|| after(UNKNOWN_HOST).map(Self::UnknownHost))
            .or_else(|| after(NO_SERVER).map(Self::NoServer))
            .or_else(|| after(UNREACHABLE).map(Self::Unreachable))
            .or_else(|| after(WRONG_KEY).map(Self::WrongKey))
            .or_else(|| after(BAD_NAME).map(Self::BadName))
            .or_else(|| after(OTHER_VERSION).map(Self::OtherVersion))
            .or_else(|| after(TOO_MANY).map(Self::TooManyTries))
            .unwrap_or_else(|| Self::Refused(text.into()))
    }

    fn of_kick(text: &str) -> Self {
        match text.split_once(": ").unwrap_or((text, "")) {
            (BAN, reason) => Self::Banned(reason.into()),
            (LOGGED_IN_ELSEWHERE, "") => Self::LoggedInElsewhere,
            _ => Self::Kicked(text.into()),
        }
    }
}

/// Whether the text of a `Refused` says that connecting failed, so that no server has refused.
pub(crate) fn is_failed_connect(text: &str) -> bool {
    [BAD_ADDRESS, UNKNOWN_HOST, NO_SERVER, UNREACHABLE, WRONG_KEY]
        .iter()
        .any(|opening| text.starts_with(opening))
}

impl Disconnect {
    /// What this means to the player whose link it was.
    pub fn ending(&self) -> Ending {
        match self {
            Self::Quit => Ending::Quit,
            Self::ServerStopped => Ending::ServerClosed,
            Self::Kicked(text) => Ending::of_kick(text),
            Self::VersionMismatch { server, client } if server > client => {
                Ending::OtherVersion("it is newer, so update your game".into())
            }
            Self::VersionMismatch { .. } => {
                Ending::OtherVersion("it is older, so ask its operator to update it".into())
            }
            Self::ServerFull => Ending::Full,
            Self::Refused(text) => Ending::of_refusal(text),
            Self::TimedOut => Ending::TimedOut,
            Self::TooSlow => Ending::TooSlow,
            // The link broke in the middle of a message.
            Self::ProtocolError(text) if text.starts_with("truncated") => Ending::LinkLost,
            Self::ProtocolError(_) => Ending::Fault,
            Self::ConnectionLost(_) => Ending::LinkLost,
            Self::Other { code, text } => Ending::Other {
                code: *code,
                text: text.clone(),
            },
            Self::ChangedKey(change) => Ending::ChangedKey(change.clone()),
        }
    }
}

impl From<Ending> for Disconnect {
    fn from(ending: Ending) -> Self {
        let refused = |opening: &str, rest: &str| Self::Refused(format!("{opening}{rest}"));
        match ending {
            Ending::BadAddress(why) => refused(BAD_ADDRESS, &why),
            Ending::UnknownHost(address) => refused(UNKNOWN_HOST, &address),
            Ending::NoServer(address) => refused(NO_SERVER, &address),
            Ending::Unreachable(why) => refused(UNREACHABLE, &why),
            Ending::ChangedKey(change) => Self::ChangedKey(change),
            Ending::WrongKey(keys) => refused(WRONG_KEY, &keys),
            Ending::WrongPassword => refused(WRONG_PASSWORD, ""),
            Ending::NameTaken => refused(NAME_TAKEN, ""),
            Ending::BadName(rule) => refused(BAD_NAME, &rule),
            Ending::Banned(why) if why.is_empty() => refused(BANNED, ""),
            Ending::Banned(why) => Self::Kicked(format!("{BAN}: {why}")),
            Ending::Full => Self::ServerFull,
            Ending::OtherVersion(which) => refused(OTHER_VERSION, &which),
            Ending::TooManyTries(what) => refused(TOO_MANY, &what),
            Ending::Refused(why) => Self::Refused(why),
            Ending::Quit => Self::Quit,
            Ending::ServerClosed => Self::ServerStopped,
            Ending::Kicked(why) => Self::Kicked(why),
            Ending::LoggedInElsewhere => Self::Kicked(LOGGED_IN_ELSEWHERE.into()),
            Ending::TimedOut => Self::TimedOut,
            Ending::LinkLost => Self::ConnectionLost("the other end went away".into()),
            Ending::TooSlow => Self::TooSlow,
            Ending::Fault => Self::ProtocolError("a message could not be read".into()),
            Ending::Other { code, text } => Self::Other { code, text },
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadAddress(why) => sentence(f, "That address cannot be used", why),
            Self::UnknownHost(address) => write!(
                f,
                "The address {} was not found. Check its spelling, and that you are online.",
                Escaped(address)
            ),
            Self::NoServer(address) => write!(
                f,
                "No server is running at {}. Check the address, and that the game is open to others.",
                Escaped(address)
            ),
            Self::Unreachable(why) => sentence(f, "The game cannot connect", why),
            Self::ChangedKey(change) => write!(
                f,
                "The server at {} has another key than at your last visit. Its operator may have \
                 replaced the key, or someone may be posing as the server. Accept the new key only if \
                 you expected that.",
                Escaped(&change.address)
            ),
            Self::WrongKey(_) => f.write_str(
                "The server's key is not the one in its address. The address is out of date, or \
                 someone is posing as the server. Ask its operator for the address again.",
            ),
            Self::WrongPassword => f.write_str("The password is wrong or missing."),
            Self::NameTaken => f.write_str(
                "Someone else has that name on this server. Choose another name, and join again.",
            ),
            Self::BadName(rule) => sentence(f, "Choose another name", rule),
            Self::Banned(why) => sentence(f, "You are banned from this server", why),
            Self::Full => f.write_str("The server is full. Try again when someone has left."),
            Self::OtherVersion(which) => {
                sentence(f, "The server runs another game or version", which)
            }
            Self::TooManyTries(what) => write!(f, "There are too many {}.", Escaped(what)),
            Self::Refused(why) => sentence(f, "You cannot join", why),
            Self::Quit => f.write_str("The connection was closed."),
            Self::ServerClosed => f.write_str("The server has closed."),
            Self::Kicked(why) => sentence(f, "You were removed from the game", why),
            Self::LoggedInElsewhere => {
                f.write_str("You have joined this game from somewhere else.")
            }
            Self::TimedOut => f.write_str(
                "The server does not answer. It may be down, or your connection may be.",
            ),
            Self::LinkLost => f.write_str("The connection to the server was lost."),
            Self::TooSlow => f.write_str("Your connection could not keep up with the game."),
            Self::Fault => f.write_str(
                "The game and the server did not understand each other. Check that both are up to \
                 date.",
            ),
            Self::Other { text, .. } => sentence(f, "The server ended the connection", text),
        }
    }
}

/// `OPENING: DETAIL.`, for a detail that may be empty or have its own full stop.
fn sentence(f: &mut fmt::Formatter<'_>, opening: &str, detail: &str) -> fmt::Result {
    let colon = if detail.is_empty() { "" } else { ": " };
    let has_stop = detail.ends_with(['.', '!', '?']);
    let stop = if has_stop { "" } else { "." };
    write!(f, "{opening}{colon}{}{stop}", Escaped(detail))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::privacy::Fingerprint;

    fn all_that_a_server_can_say(text: &str) -> Vec<Ending> {
        let with_text = [
            Ending::BadAddress,
            Ending::UnknownHost,
            Ending::NoServer,
            Ending::Unreachable,
            Ending::WrongKey,
            Ending::BadName,
            Ending::Banned,
            Ending::OtherVersion,
            Ending::TooManyTries,
            Ending::Refused,
            Ending::Kicked,
            |text| Ending::Other { code: 1000, text },
        ];
        let others = [
            Ending::WrongPassword,
            Ending::NameTaken,
            Ending::Full,
            Ending::Quit,
            Ending::ServerClosed,
            Ending::LoggedInElsewhere,
            Ending::TimedOut,
            Ending::LinkLost,
            Ending::TooSlow,
            Ending::Fault,
        ];
        let with_text = with_text.map(|ending| ending(text.into()));
        with_text.into_iter().chain(others).collect()
    }

    #[test]
    fn each_ending_crosses_the_wire_and_reads_as_sentences_with_no_control_character() {
        for text in ["", "a: b", "go!", "\x1b[2J\n\u{202e}"] {
            for ending in all_that_a_server_can_say(text) {
                let (code, text) = Disconnect::from(ending.clone()).to_wire();
                assert_eq!(Disconnect::from_wire(code, text).ending(), ending);
                let shown = ending.to_string();
                assert!(shown.starts_with(char::is_uppercase), "{shown}");
                assert!(shown.ends_with(['.', '!']), "{shown}");
                assert!(!shown.contains(['\x1b', '\n', '\u{202e}']), "{shown}");
            }
        }
    }

    #[test]
    fn no_peer_can_make_a_client_offer_a_key() {
        let [known, new] = [1, 2].map(|byte| Fingerprint::from_bytes([byte; 32]));
        let change = KeyChange::new("example.org:7777", known, new);
        assert_eq!(
            change.accepting_address(),
            format!("example.org:7777#{new}")
        );
        let (code, text) = Disconnect::ChangedKey(change.into()).to_wire();
        let ending = Disconnect::from_wire(code, text).ending();
        assert!(matches!(ending, Ending::Refused(_)), "{ending:?}");
    }

    #[test]
    fn a_link_that_breaks_inside_a_message_is_lost_and_no_fault() {
        let mut protocol = crate::Protocol::new(crate::Limits::client());
        protocol.feed(&[0, 4, 0, 9, b'h']);
        protocol.feed_end();
        assert_eq!(protocol.receive().unwrap_err().ending(), Ending::LinkLost);
    }
}
