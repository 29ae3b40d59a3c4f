use crate::stats::Stats;

/// What a [`Hub`](crate::Hub) has counted since it was made. No figure ever falls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// [`Stats::bytes_sent`], over all connections up to their disconnect.
    pub bytes_sent: u64,
    /// The same for [`Stats::bytes_received`].
    pub bytes_received: u64,
    /// Connections that a listener refused at one of its caps, and that so gave no event.
    pub refused_connections: u64,
}

impl Totals {
    pub(super) fn add(&mut self, stats: Stats) {
        self.bytes_sent += stats.bytes_sent;
        self.bytes_received += stats.bytes_received;
    }
}
