use std::path::PathBuf;

use tilewire_channel::Limits;

/// How a [`SecureChannel`](crate::SecureChannel) connects, and whom it trusts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConnectOptions {
    pub(crate) limits: Limits,
    pub(crate) accept_changed_key: bool,
    pub(crate) known_servers: Option<PathBuf>,
    pub(crate) remember_loopback: bool,
    pub(crate) udp: bool,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            limits: Limits::client(),
            accept_changed_key: false,
            known_servers: None,
            remember_loopback: false,
            udp: true,
        }
    }
}

impl ConnectOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits of the connection. Default: [`Limits::client`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether a key other than the remembered one is accepted, and remembered in its place. It
    /// never overrides a fingerprint that is given with the address. Default: `false`.
    #[must_use]
    pub fn accept_changed_key(self, accept_changed_key: bool) -> Self {
        Self {
            accept_changed_key,
            ..self
        }
    }

    /// The file in which servers' keys are remembered. Default: `known-servers` in the
    /// [data folder](crate::data_folder).
    #[must_use]
    pub fn known_servers(mut self, path: impl Into<PathBuf>) -> Self {
        self.known_servers = Some(path.into());
        self
    }

    /// Whether servers on this machine are remembered too, as suits a tunnel. Default: `false`,
    /// since many servers come and go on one local port.
    #[must_use]
    pub fn remember_loopback(self, remember_loopback: bool) -> Self {
        Self {
            remember_loopback,
            ..self
        }
    }

    /// Whether QUIC is tried. Without it the link is TLS, and has no datagrams. Default: `true`.
    #[must_use]
    pub fn udp(self, udp: bool) -> Self {
        Self { udp, ..self }
    }
}
