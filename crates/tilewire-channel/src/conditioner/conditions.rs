use std::time::Duration;

/// How bad a link is, in each direction. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub(super) latency: Duration,
    pub(super) jitter: Duration,
    pub(super) bytes_per_second: Option<u32>,
    pub(super) stall_one_in: u32,
    pub(super) stall: Duration,
    pub(super) seed: u64,
}

impl Conditions {
    /// A perfect link, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The delay in each direction. The round trip grows by twice this.
    #[must_use]
    pub fn latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// A further delay, evenly spread from zero to this. Messages keep their order.
    #[must_use]
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The bandwidth in each direction, frame headers included; at least 1.
    #[must_use]
    pub fn bytes_per_second(mut self, bytes: u32) -> Self {
        self.bytes_per_second = Some(bytes.max(1));
        self
    }

    /// Loses one segment in `one_in` (never, if 0), which holds up all behind it for `stall`, as a
    /// TCP retransmission does. A segment is up to 1,400 bytes that leave at the same instant.
    #[must_use]
    pub fn stalls(mut self, one_in: u32, stall: Duration) -> Self {
        self.stall_one_in = one_in;
        self.stall = stall;
        self
    }

    /// The same seed, traffic and polls give the same delays.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
