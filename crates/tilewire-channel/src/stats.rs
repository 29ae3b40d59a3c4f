use std::fmt;
use std::time::Duration;

/// What one end has measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The median time from a ping to its pong, over the last 8; `None` before the first pong.
    pub round_trip: Option<Duration>,
    /// The smoothed distance of a single round trip from `round_trip`.
    pub jitter: Duration,
    /// Bytes that have left, with headers and control frames.
    pub bytes_sent: u64,
    /// Bytes that have arrived, with headers and control frames.
    pub bytes_received: u64,
    /// Messages queued. Control frames are not counted, and a fragmented message counts once.
    pub messages_sent: u64,
    /// Messages that have arrived, counted in the same way.
    pub messages_received: u64,
    /// What carries the link.
    pub link: LinkKind,
    /// How many of the packets that this end sent lately were lost. TCP hides that, and gives none.
    pub loss: Loss,
}

/// What carries a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// A transport of the game's own, or a link that is still being chosen.
    #[default]
    Other,
    /// Memory, within one process.
    Local,
    /// Plain TCP.
    Tcp,
    /// TLS over TCP.
    Tls,
    /// QUIC over UDP.
    Quic,
    /// A browser's WebTransport, over QUIC.
    WebTransport,
    /// A browser's WebSocket, plain or over TLS.
    WebSocket,
}

impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Other => "other",
            Self::Local => "local",
            Self::Tcp => "tcp",
            Self::Tls => "tls",
            Self::Quic => "quic",
            Self::WebTransport => "webtransport",
            Self::WebSocket => "websocket",
        })
    }
}

/// The share of packets that were lost, over about the last 200. It shows as a percentage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    millionths: u32,
}

impl Loss {
    const ALL: u32 = 1_000_000;
    const PACKETS: u32 = 200;

    /// From 0.0 for no loss to 1.0 for all.
    pub fn fraction(self) -> f32 {
        self.millionths as f32 / Self::ALL as f32
    }

    /// Takes one more packet into the average.
    pub fn record(&mut self, is_lost: bool) {
        self.millionths -= self.millionths.div_ceil(Self::PACKETS);
        self.millionths += u32::from(is_lost) * (Self::ALL / Self::PACKETS);
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}%", self.fraction() * 100.0))
    }
}

#[test]
fn loss_settles_at_the_share_that_is_lost_and_returns_to_none() {
    let mut loss = Loss::default();
    (0..4005).for_each(|packet| loss.record(packet % 10 == 9));
    assert_eq!(loss.to_string(), "10.0%");
    (0..4000).for_each(|_| loss.record(false));
    assert_eq!(loss, Loss::default());
}
