use std::collections::VecDeque;
use std::time::Duration;

/// Past this the oldest samples are dropped.
const MAX_SAMPLES: usize = 1024;

#[derive(Clone, Debug)]
struct Sample<T> {
    time: Duration,
    value: T,
    /// Whether the value travelled here from the sample before.
    continuous: bool,
}

/// The recent history of a remote value, to be read at any time. It holds at most 1,024 samples.
#[derive(Clone, Debug)]
pub struct Track<T> {
    samples: VecDeque<Sample<T>>,
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self {
            samples: VecDeque::new(),
        }
    }
}

impl<T> Track<T> {
    /// Adds a value that was reached smoothly. It replaces any samples that are not older.
    pub fn push(&mut self, time: Duration, value: T) {
        self.add(time, value, true);
    }

    /// Adds a value that was reached at once, as by a teleport: the one before holds until `time`.
    pub fn push_jump(&mut self, time: Duration, value: T) {
        self.add(time, value, false);
    }

    /// The newest value.
    pub fn latest(&self) -> Option<&T> {
        self.samples.back().map(|sample| &sample.value)
    }

    /// Whether any sample is later than `time`.
    pub fn is_ahead_of(&self, time: Duration) -> bool {
        self.samples.back().is_some_and(|sample| sample.time > time)
    }

    /// The value of the last sample at or before `time`, for what cannot be blended.
    pub fn at(&self, time: Duration) -> Option<&T> {
        Some(&self.samples[self.index_at(time)?].value)
    }

    /// The value at `time`, or `None` before the first sample.
    ///
    /// `lerp(a, b, t)` blends two samples. Past the newest sample `t` is above 1, so bound `time`,
    /// as [`PlayoutClock`](crate::PlayoutClock) does.
    pub fn sample<R>(&self, time: Duration, lerp: impl FnOnce(&T, &T, f64) -> R) -> Option<R> {
        let index = self.index_at(time)?;
        let next = (index + 1).min(self.samples.len() - 1);
        let (from, to) = (&self.samples[next.saturating_sub(1)], &self.samples[next]);
        if next == 0 || !to.continuous {
            let held = &self.samples[index].value;
            return Some(lerp(held, held, 0.0));
        }
        let t = (time - from.time).div_duration_f64(to.time - from.time);
        Some(lerp(&from.value, &to.value, t))
    }

    /// Drops the samples that reading at `time` or later does not need.
    pub fn forget_before(&mut self, time: Duration) {
        while self.pop_before(time).is_some() {}
    }

    /// Takes out the oldest value that [`forget_before`](Self::forget_before) would drop, so that
    /// its memory can be used again.
    pub fn pop_before(&mut self, time: Duration) -> Option<T> {
        // The last two give the speed to extrapolate with.
        let is_needless = self.samples.len() > 2 && self.samples[1].time <= time;
        let oldest = is_needless.then(|| self.samples.pop_front())?;
        oldest.map(|sample| sample.value)
    }

    fn add(&mut self, time: Duration, value: T, mut continuous: bool) {
        while let Some(replaced) = self.samples.back().filter(|sample| sample.time >= time) {
            continuous &= replaced.continuous;
            self.samples.pop_back();
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample {
            time,
            value,
            continuous,
        });
    }

    fn index_at(&self, time: Duration) -> Option<usize> {
        let reached = self.samples.partition_point(|sample| sample.time <= time);
        reached.checked_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(samples: &[(u64, f64)]) -> Track<f64> {
        let mut track = Track::default();
        for &(seconds, value) in samples {
            track.push(Duration::from_secs(seconds), value);
        }
        track
    }

    fn read(track: &Track<f64>, seconds: f64) -> Option<f64> {
        track.sample(Duration::from_secs_f64(seconds), |a, b, t| a + (b - a) * t)
    }

    #[test]
    fn interpolates_between_samples_and_extrapolates_past_them() {
        let track = track(&[(1, 10.0), (2, 20.0), (4, 0.0)]);
        let values = [0.5, 1.0, 1.5, 3.0, 4.0, 4.5].map(|seconds| read(&track, seconds));
        let expected = [
            None,
            Some(10.0),
            Some(15.0),
            Some(10.0),
            Some(0.0),
            Some(-5.0),
        ];
        assert_eq!(values, expected);
    }

    #[test]
    fn a_jump_is_neither_smeared_nor_continued() {
        let mut track = track(&[(0, 0.0), (1, 1.0)]);
        track.push_jump(Duration::from_secs(2), 99.0);
        track.push(Duration::from_secs(2), 100.0);
        let values = [1.9, 2.0, 2.5].map(|seconds| read(&track, seconds));
        assert_eq!(values, [1.0, 100.0, 100.0].map(Some));
    }

    #[test]
    fn forgetting_changes_no_later_reading() {
        let whole = track(&[(0, 0.0), (1, 3.0), (2, 4.0), (3, 9.0)]);
        let mut trimmed = whole.clone();
        for seconds in (0..10).map(|half| f64::from(half) / 2.0) {
            trimmed.forget_before(Duration::from_secs_f64(seconds));
            assert_eq!(read(&trimmed, seconds), read(&whole, seconds));
        }
        assert_eq!(read(&trimmed, 1.5), None);
    }

    #[test]
    fn popping_gives_the_oldest_values_and_spares_the_last_two() {
        let mut track = track(&[(0, 5.0), (1, 3.0), (2, 4.0), (3, 9.0)]);
        let popped = [0, 1, 1, 9, 9].map(|time| track.pop_before(Duration::from_secs(time)));
        assert_eq!(popped, [None, Some(5.0), None, Some(3.0), None]);
    }
}
