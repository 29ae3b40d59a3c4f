use std::fmt;

use tilewire_codec::{Decode, Encode};

/// The most characters in a player's name.
pub const MAX_NAME_CHARS: usize = 32;

/// Who a client says it is. A bare name converts into a guest's identity.
///
/// A guest's state is not saved, and a guest cannot take a name that has been claimed.
#[derive(Clone)]
pub struct Identity {
    pub(crate) name: String,
    pub(crate) secret: Option<Secret>,
    pub(crate) password: Option<String>,
}

impl Identity {
    /// A guest of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            secret: None,
            password: None,
        }
    }

    /// Claims the name, or proves an earlier claim. The player's state is then saved.
    #[must_use]
    pub fn with_secret(mut self, secret: Secret) -> Self {
        self.secret = Some(secret);
        self
    }

    /// Gives the server's password.
    #[must_use]
    pub fn with_password(mut self, password: impl Into<String>) -> Self {
        self.password = Some(password.into());
        self
    }
}

impl From<&str> for Identity {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<&String> for Identity {
    fn from(name: &String) -> Self {
        Self::new(name)
    }
}

impl From<String> for Identity {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Identity");
        fields.field("name", &self.name).finish_non_exhaustive()
    }
}

/// 32 random bytes that a client keeps, to prove that a name is its own.
///
/// A server stores only their hash, but it sees them, and so can anyone on the way to it.
#[derive(Clone, Copy, Encode, Decode)]
pub struct Secret(pub(crate) [u8; 32]);

impl Secret {
    /// A secret from bytes that you keep yourself. They must be random.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Whether a character could break a line, start an escape code or turn the text around.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with U+FFFD for each character that could break a line, start an escape code or turn the
/// text around. Pass players' text through it before it reaches a log, a terminal or other players.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}

/// What two names have in common if they count as the same.
pub(crate) fn name_key(name: &str) -> String {
    name.replace(is_invisible, "").trim().to_lowercase()
}

/// Whether a character has no shape of its own. Some scripts and emoji need such characters, so a
/// name may hold them, but they do not tell it from another.
fn is_invisible(c: char) -> bool {
    matches!(
        u32::from(c),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
            | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xe0000..=0xe0fff
    )
}

/// Says what is wrong with a name, if anything is.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let length = name.chars().count();
    if !(1..=MAX_NAME_CHARS).contains(&length) {
        Err(format!(
            "a name has 1 to {MAX_NAME_CHARS} characters, not {length}"
        ))
    } else if name.contains(is_unprintable) {
        Err("a name cannot hold control characters".into())
    } else if name.contains('"') {
        // Commands quote names with them, so such a player could not be kicked.
        Err("a name cannot hold double quotes".into())
    } else if name.trim() != name {
        Err("a name cannot begin or end with a space".into())
    } else if name_key(name).is_empty() {
        Err("a name needs a visible character".into())
    } else {
        Ok(())
    }
}
