use std::fmt;

use tilewire_codec::{Decode, Encode};

/// Who a client says it is. A bare name converts into [`Identity::new`].
///
/// A player with a [`Secret`] claims the name, and is saved. A guest is not saved, and cannot take
/// a name that has been claimed.
#[derive(Clone)]
pub struct Identity {
    pub(crate) name: String,
    pub(crate) standing: Standing,
    pub(crate) password: Option<String>,
    pub(crate) is_spectator: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Standing {
    Unsaid,
    /// With the token that lets it take over from its own earlier connection.
    Guest(Secret),
    Owner(Secret),
    /// A guest if the link turns out not to be private, as a page's may.
    #[cfg_attr(not(web), expect(dead_code, reason = "a native link is known at once"))]
    OwnerIfPrivate(Secret),
}

impl Identity {
    /// Just a name. `Client::connect` adds this user's own secret, and a
    /// [local client](crate::Server::connect_local) claims the name for the host. Over any other
    /// channel it is a guest.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            standing: Standing::Unsaid,
            password: None,
            is_spectator: false,
        }
    }

    /// A guest, of whom nothing is saved.
    ///
    /// It holds a random token. If its link dies unnoticed, a new client with a clone of
    /// [`Client::identity`](crate::Client::identity) takes its player over, provided that both links
    /// are private.
    pub fn guest(name: impl Into<String>) -> Self {
        Self {
            standing: Standing::Guest(Secret(random_bytes())),
            ..Self::new(name)
        }
    }

    /// Claims the name, or proves an earlier claim. The player's state is then saved.
    #[must_use]
    pub fn with_secret(mut self, secret: Secret) -> Self {
        self.standing = Standing::Owner(secret);
        self
    }

    /// Gives the server's password.
    #[must_use]
    pub fn with_password(mut self, password: impl Into<String>) -> Self {
        self.password = Some(password.into());
        self
    }

    /// Asks to watch with no body, through a [`Camera`](crate::Camera). The server refuses unless the
    /// game [admits](crate::Game::admits_spectator) it.
    #[must_use]
    pub fn spectating(mut self) -> Self {
        self.is_spectator = true;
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
/// They never leave the machine: they seed a key that signs each login. So one secret serves for
/// every server.
#[derive(Clone, Copy, Encode, Decode)]
pub struct Secret(pub(crate) [u8; 32]);

impl Secret {
    /// A secret from bytes that you keep yourself. They must be random.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// This user's own secret for this page's origin. It is made on first use, and kept in the
    /// browser's storage.
    #[cfg(web)]
    pub fn load_default() -> std::io::Result<Self> {
        tilewire_web::load_or_create_secret().map(Self)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Bytes that nobody can guess.
#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
pub(crate) fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes
}

#[cfg(web)]
pub(crate) use tilewire_web::random_bytes;

/// Bare wasm32 has no source of randomness, and no sockets that a stranger could come through. So
/// these bytes only never repeat.
#[cfg(all(target_arch = "wasm32", target_os = "unknown", not(web)))]
pub(crate) fn random_bytes() -> [u8; 32] {
    use std::sync::atomic::{AtomicU64, Ordering};
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut bytes = [0; 32];
    bytes[..8].copy_from_slice(&COUNT.fetch_add(1, Ordering::Relaxed).to_be_bytes());
    bytes
}
