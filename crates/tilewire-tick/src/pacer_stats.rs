use std::fmt;
use std::time::Duration;

/// Each doubling of lateness is split into this many buckets.
const BUCKETS_PER_DOUBLING: u64 = 8;
/// Enough for 17 s. The last bucket takes all that is later.
const BUCKETS: usize = 256;

/// How punctual a [`Pacer`](crate::Pacer)'s loop has been.
///
/// Lateness is the time from a tick's deadline to the end of the wait for it.
#[derive(Clone)]
pub struct PacerStats {
    overruns: u64,
    total_lateness: Duration,
    max_lateness: Duration,
    histogram: [u64; BUCKETS],
}

impl PacerStats {
    /// The deadlines waited for. A wait that ends with several ticks due counts once.
    pub fn deadlines(&self) -> u64 {
        self.histogram.iter().sum()
    }

    /// The deadlines that passed while the loop was still at work.
    pub fn overruns(&self) -> u64 {
        self.overruns
    }

    /// The mean lateness, or zero before the first deadline.
    pub fn mean_lateness(&self) -> Duration {
        let nanoseconds = self.total_lateness.as_nanos() / u128::from(self.deadlines().max(1));
        Duration::from_nanos(nanoseconds as u64)
    }

    /// The worst lateness.
    pub fn max_lateness(&self) -> Duration {
        self.max_lateness
    }

    /// The lateness that `percent` of the deadlines stayed within: 50 gives the median.
    ///
    /// Up to 16 s it is at most an eighth too high; it is never too low.
    pub fn lateness_percentile(&self, percent: f64) -> Duration {
        let rank = (self.deadlines() as f64 * percent / 100.0).ceil() as u64;
        let mut seen = 0;
        for (bucket, count) in self.histogram[..BUCKETS - 1].iter().enumerate() {
            seen += count;
            if seen >= rank.max(1) {
                return Duration::from_nanos(least_in(bucket + 1) - 1).min(self.max_lateness);
            }
        }
        self.max_lateness
    }

    pub(crate) fn record(&mut self, lateness: Duration, overran: bool) {
        self.overruns += u64::from(overran);
        self.total_lateness += lateness;
        self.max_lateness = self.max_lateness.max(lateness);
        self.histogram[bucket_of(lateness.as_nanos() as u64)] += 1;
    }
}

fn bucket_of(nanoseconds: u64) -> usize {
    let shift = (nanoseconds / BUCKETS_PER_DOUBLING).max(1).ilog2();
    let bucket = u64::from(shift) * BUCKETS_PER_DOUBLING + (nanoseconds >> shift);
    (bucket as usize).min(BUCKETS - 1)
}

/// The fewest nanoseconds that fall in `bucket`.
fn least_in(bucket: usize) -> u64 {
    let shift = (bucket as u64 / BUCKETS_PER_DOUBLING).saturating_sub(1);
    (bucket as u64 - shift * BUCKETS_PER_DOUBLING) << shift
}

impl Default for PacerStats {
    fn default() -> Self {
        Self {
            overruns: 0,
            total_lateness: Duration::ZERO,
            max_lateness: Duration::ZERO,
            histogram: [0; BUCKETS],
        }
    }
}

/// One line for a log: `lateness median 1.0µs, p99 48.0µs, max 1.2ms; overruns 0 of 600`.
impl fmt::Display for PacerStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "lateness median {:.1?}, p99 {:.1?}, max {:.1?}; overruns {} of {}",
            self.lateness_percentile(50.0),
            self.lateness_percentile(99.0),
            self.max_lateness,
            self.overruns,
            self.deadlines(),
        )
    }
}

impl fmt::Debug for PacerStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PacerStats({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_at_most_an_eighth_too_high() {
        let samples: Vec<_> = (0..100_u64)
            .map(|n| Duration::from_nanos(n.pow(5)))
            .collect();
        let mut stats = PacerStats::default();
        samples
            .iter()
            .for_each(|&lateness| stats.record(lateness, false));
        for (percent, &exact) in (1..).zip(&samples) {
            let reported = stats.lateness_percentile(f64::from(percent));
            assert!(
                exact <= reported && reported <= exact + exact / 8,
                "{percent}%: {reported:?}"
            );
        }
    }

    #[test]
    fn lateness_beyond_the_histogram_is_not_understated() {
        let mut stats = PacerStats::default();
        stats.record(Duration::from_secs(3600), true);
        assert_eq!(stats.lateness_percentile(50.0), Duration::from_secs(3600));
    }

    #[test]
    fn no_deadlines_means_no_lateness() {
        let stats = PacerStats::default();
        assert_eq!(stats.mean_lateness(), Duration::ZERO);
        assert_eq!(
            stats.to_string(),
            "lateness median 0.0ns, p99 0.0ns, max 0.0ns; overruns 0 of 0"
        );
    }
}
