use crate::address::AddressGroup;
use crate::limits::Limits;

/// How many connections that have not been admitted a socket of a listener may have.
pub(crate) const MAX_STRANGERS: usize = 256;
/// How much is read from a connection on probation.
pub(crate) const PROBATION_BYTES: usize = 8 * 1024;

/// Who may connect to a listener, and under which limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListenOptions {
    pub(crate) limits: Limits,
    pub(crate) max_connections: usize,
    pub(crate) max_per_address: usize,
    pub(crate) exempt_loopback: bool,
    pub(crate) backlog: u16,
    pub(crate) probation: bool,
    pub(crate) max_total_incoming_bytes: usize,
    pub(crate) max_total_queued_bytes: usize,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self {
            limits: Limits::server(),
            max_connections: 1024,
            max_per_address: 16,
            exempt_loopback: true,
            backlog: 4096,
            probation: false,
            max_total_incoming_bytes: 64 << 20,
            max_total_queued_bytes: 512 << 20,
        }
    }
}

impl ListenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits of each connection. Default: [`Limits::server`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The most open connections. One more gets `Disconnect::ServerFull`. Default: 1,024.
    #[must_use]
    pub fn max_connections(mut self, count: usize) -> Self {
        self.max_connections = count;
        self
    }

    /// The most open connections from one [`AddressGroup`]. One more gets `Disconnect::Refused`.
    /// Default: 16.
    #[must_use]
    pub fn max_per_address(mut self, count: usize) -> Self {
        self.max_per_address = count;
        self
    }

    /// Whether loopback addresses are free of the cap per address. Default: `true`.
    #[must_use]
    pub fn exempt_loopback(mut self, exempt: bool) -> Self {
        self.exempt_loopback = exempt;
        self
    }

    /// How many new connections may wait in the kernel, and how many more for `accept`; at least 1.
    /// Default: 4,096.
    #[must_use]
    pub fn backlog(mut self, count: u16) -> Self {
        self.backlog = count.max(1);
        self
    }

    /// Whether a connection is on probation until [`Channel::admit`](crate::Channel::admit) says
    /// that it has logged in. Default: `false`.
    ///
    /// Only the first 8 KiB of such a connection are read, and the rest waits. There are at most
    /// 256 of them on TCP, and 128 on QUIC. Further newcomers wait until one is admitted,
    /// or has had its time and is dropped: 1 s if it is silent, and otherwise 4 s.
    #[must_use]
    pub fn probation(self, probation: bool) -> Self {
        Self { probation, ..self }
    }

    /// The most that all peers together may make the listener hold, in messages that are unfinished
    /// or not yet received and in answers to their pings; at least twice the largest incoming
    /// message. Beyond it, the connection that holds the most is dropped. Default: 64 MiB.
    #[must_use]
    pub fn max_total_incoming_bytes(mut self, bytes: usize) -> Self {
        self.max_total_incoming_bytes = bytes;
        self
    }

    /// The most that may wait to be sent on all connections together; at least twice the limit of
    /// one. Beyond it, the one with the longest queue is dropped as too slow. Default: 512 MiB.
    #[must_use]
    pub fn max_total_queued_bytes(mut self, bytes: usize) -> Self {
        self.max_total_queued_bytes = bytes;
        self
    }

    /// The most open connections from `address`, or `None` if it is exempt.
    pub fn cap_for(&self, address: AddressGroup) -> Option<usize> {
        (!(self.exempt_loopback && address.is_loopback())).then_some(self.max_per_address)
    }
}
