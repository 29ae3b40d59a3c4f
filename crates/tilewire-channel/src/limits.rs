use std::time::Duration;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// What one connection may cost, and how long it may stay quiet.
///
/// `Duration::MAX` turns a timeout off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) max_message_bytes: usize,
    pub(crate) max_incoming_message_bytes: usize,
    pub(crate) max_queued_bytes: usize,
    pub(crate) max_received_bytes: usize,
    pub(crate) read_budget_bytes: usize,
    pub(crate) packet_rate: Option<PacketRate>,
    pub(crate) ping_interval: Duration,
    pub(crate) timeout: Duration,
    pub(crate) frame_timeout: Duration,
    pub(crate) min_bytes_per_second: u32,
    pub(crate) connect_timeout: Duration,
    pub(crate) close_timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PacketRate {
    pub(crate) per_second: u32,
    pub(crate) burst: u32,
}

impl Limits {
    /// The defaults at the server's end of a connection.
    pub const fn server() -> Self {
        Self::client().packet_rate(2_000, 20_000)
    }

    /// The defaults at the client's end, and of a local pair: the server's, with no packet rate.
    pub const fn client() -> Self {
        Self {
            max_message_bytes: 16 * MIB,
            max_incoming_message_bytes: 16 * MIB,
            max_queued_bytes: 32 * MIB,
            max_received_bytes: MIB,
            read_budget_bytes: 64 * KIB,
            packet_rate: None,
            ping_interval: Duration::from_secs(1),
            timeout: Duration::from_secs(30),
            frame_timeout: Duration::from_secs(15),
            min_bytes_per_second: 500,
            connect_timeout: Duration::from_secs(10),
            close_timeout: Duration::from_secs(10),
        }
    }

    /// The largest payload sent or accepted; at most `u32::MAX`, which is all that the wire can say.
    /// Default: 16 MiB.
    #[must_use]
    pub const fn max_message_bytes(mut self, bytes: usize) -> Self {
        let most = u32::MAX as usize;
        self.max_message_bytes = if bytes < most { bytes } else { most };
        self.max_incoming_message_bytes = self.max_message_bytes;
        self
    }

    /// The largest payload accepted, whatever may be sent. Set it after
    /// [`max_message_bytes`](Self::max_message_bytes), which sets both. Default: 16 MiB.
    #[must_use]
    pub const fn max_incoming_message_bytes(mut self, bytes: usize) -> Self {
        self.max_incoming_message_bytes = bytes;
        self
    }

    /// The most that may wait to be sent. Passing it closes the link as too slow. Default: 32 MiB.
    #[must_use]
    pub const fn max_queued_bytes(mut self, bytes: usize) -> Self {
        self.max_queued_bytes = bytes;
        self
    }

    /// How much may wait to be received before reading pauses, which makes the peer queue instead.
    /// Default: 1 MiB.
    #[must_use]
    pub const fn max_received_bytes(mut self, bytes: usize) -> Self {
        self.max_received_bytes = bytes;
        self
    }

    /// How much is read from this connection before the others get their turn; at least 1.
    /// Default: 64 KiB.
    #[must_use]
    pub const fn read_budget_bytes(mut self, bytes: usize) -> Self {
        self.read_budget_bytes = if bytes == 0 { 1 } else { bytes };
        self
    }

    /// How many frames the peer may send each second, and how many at once. More is a protocol
    /// error. Default on a server: 2,000 and 20,000. See [`no_packet_rate`](Self::no_packet_rate).
    #[must_use]
    pub const fn packet_rate(mut self, per_second: u32, burst: u32) -> Self {
        self.packet_rate = Some(PacketRate { per_second, burst });
        self
    }

    /// Lets the peer send any number of frames, as [`client`](Self::client) does.
    #[must_use]
    pub const fn no_packet_rate(mut self) -> Self {
        self.packet_rate = None;
        self
    }

    /// The time between pings, which also keep the link alive; at least 1 ms. Default: 1 s.
    #[must_use]
    pub fn ping_interval(mut self, interval: Duration) -> Self {
        self.ping_interval = interval.max(Duration::from_millis(1));
        self
    }

    /// How long the peer may neither send anything nor take any of a backlog. Default: 30 s.
    #[must_use]
    pub const fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The deadline of a begun message. It starts `timeout` ahead, and each `min_bytes_per_second`
    /// bytes of progress move it by a second, but never further ahead than that.
    /// Default: 15 s and 500.
    #[must_use]
    pub fn frame_deadline(mut self, timeout: Duration, min_bytes_per_second: u32) -> Self {
        self.frame_timeout = timeout;
        self.min_bytes_per_second = min_bytes_per_second.max(1);
        self
    }

    /// How long name resolution and connecting may take together. Default: 10 s.
    #[must_use]
    pub const fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// How long a closed link keeps trying to deliver its backlog and its reason. Default: 10 s.
    #[must_use]
    pub const fn close_timeout(mut self, timeout: Duration) -> Self {
        self.close_timeout = timeout;
        self
    }

    /// What [`max_message_bytes`](Self::max_message_bytes) set.
    pub const fn get_max_message_bytes(&self) -> usize {
        self.max_message_bytes
    }

    /// What [`max_queued_bytes`](Self::max_queued_bytes) set.
    pub const fn get_max_queued_bytes(&self) -> usize {
        self.max_queued_bytes
    }

    /// What [`read_budget_bytes`](Self::read_budget_bytes) set. A transport keeps this limit itself.
    pub const fn get_read_budget_bytes(&self) -> usize {
        self.read_budget_bytes
    }

    /// What [`connect_timeout`](Self::connect_timeout) set. A transport keeps this limit itself.
    pub const fn get_connect_timeout(&self) -> Duration {
        self.connect_timeout
    }
}

#[test]
fn a_message_is_never_longer_than_the_wire_can_say() {
    let limit = |bytes| Limits::client().max_message_bytes(bytes).max_message_bytes;
    assert_eq!(limit(1000), 1000);
    assert_eq!(limit(usize::MAX), u32::MAX as usize);
}
