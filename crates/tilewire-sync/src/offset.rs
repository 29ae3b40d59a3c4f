use std::time::Duration;

const BUCKET_SECONDS: f64 = 0.25;
const BUCKETS: usize = 18;
/// From each of these numbers of buckets on, one more is taken for a stall and not planned for.
const BUCKETS_FOR_OUTLIERS: [usize; 2] = [3, 12];
/// Older samples count only this far above the newest: beyond it the other clock has jumped.
const MEMORY_SECONDS: f64 = 0.1;
/// An error is corrected at the rate that would remove it in this time.
const SETTLE_SECONDS: f64 = 0.5;
const MAX_SLEW: f64 = 0.05;
/// An error above this is corrected at once.
const SNAP_SECONDS: f64 = 0.2;

/// Smoothly follows the high end of a noisy offset between two clocks, in seconds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Offset {
    /// The highest sample in each recent stretch of time that had any, newest first.
    peaks: [f64; BUCKETS],
    peak_count: usize,
    newest_peak_age: f64,
    target: f64,
    value: f64,
}

impl Offset {
    /// An offset that holds `value` until the first sample replaces it.
    pub(crate) fn guess(value: f64) -> Self {
        Self {
            target: value,
            value,
            ..Self::default()
        }
    }

    pub(crate) fn value(&self) -> f64 {
        self.value
    }

    pub(crate) fn observe(&mut self, sample: f64) {
        if self.peak_count == 0 {
            self.value = sample;
        }
        if self.peak_count == 0 || self.newest_peak_age >= BUCKET_SECONDS {
            self.peaks.rotate_right(1);
            (self.peak_count, self.newest_peak_age) = ((self.peak_count + 1).min(BUCKETS), 0.0);
        } else if sample <= self.peaks[0] {
            return;
        }
        self.peaks[0] = sample;
        self.target = self.usual_peak();
    }

    pub(crate) fn advance(&mut self, elapsed: Duration) {
        let seconds = elapsed.as_secs_f64();
        self.newest_peak_age += seconds;
        let error = self.target - self.value;
        let step = (error / SETTLE_SECONDS).clamp(-MAX_SLEW, MAX_SLEW) * seconds;
        let arrives = error.abs() > SNAP_SECONDS || step.abs() > error.abs();
        self.value += if arrives { error } else { step };
    }

    fn usual_peak(&self) -> f64 {
        let peaks = &self.peaks[..self.peak_count];
        let mut highest = [f64::MIN; BUCKETS_FOR_OUTLIERS.len() + 1];
        for mut peak in peaks.iter().copied() {
            for high in &mut highest {
                if peak > *high {
                    std::mem::swap(high, &mut peak);
                }
            }
        }
        let ceiling = higher(peaks[0], *peaks.get(1).unwrap_or(&f64::MIN)) + MEMORY_SECONDS;
        let outliers = BUCKETS_FOR_OUTLIERS.partition_point(|&count| count <= peaks.len());
        highest[outliers].clamp(f64::MIN, ceiling)
    }
}

fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A time in seconds as a `Duration`, with times before the origin at zero.
pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Duration = Duration::from_millis(10);

    fn run(offset: &mut Offset, frames: u32, mut sample: impl FnMut() -> f64) {
        for _ in 0..frames {
            offset.observe(sample());
            offset.advance(FRAME);
        }
    }

    fn settled_at(value: f64) -> Offset {
        let mut offset = Offset::default();
        run(&mut offset, 600, || value);
        offset
    }

    #[test]
    fn settles_at_the_top_of_the_jitter() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut offset = Offset::default();
        run(&mut offset, 500, || 0.035 + 0.03 * rng.f64());
        assert!((0.063..=0.065).contains(&offset.value()), "{offset:?}");
    }

    #[test]
    fn one_stall_changes_nothing() {
        let mut offset = settled_at(0.05);
        run(&mut offset, 10, || 2.0);
        assert_eq!(offset.value(), 0.05);
    }

    #[test]
    fn a_small_change_is_followed_by_slewing() {
        let mut offset = settled_at(0.05);
        for _ in 0..600 {
            let before = offset.value();
            run(&mut offset, 1, || 0.15);
            assert!((0.0..=0.000_501).contains(&(offset.value() - before)));
        }
        assert!((offset.value() - 0.15).abs() < 0.001);
    }

    #[test]
    fn a_jump_either_way_is_followed_within_a_second() {
        for jumped in [-3.0, 3.0] {
            let mut offset = settled_at(0.05);
            run(&mut offset, 100, || jumped);
            assert!((offset.value() - jumped).abs() < 0.11, "{offset:?}");
        }
    }
}
