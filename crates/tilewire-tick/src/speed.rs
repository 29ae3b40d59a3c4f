/// How fast game time runs against real time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Speed {
    time_scale: f64,
    nudge: f64,
}

/// A time scale that is not a number from 0 to 1,000.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("time scale {0} is outside 0 to {max}", max = Speed::MAX_TIME_SCALE)]
pub struct TimeScaleError(f64);

impl Speed {
    pub(crate) const NORMAL: Self = Self {
        time_scale: 1.0,
        nudge: 0.0,
    };
    /// The value of [`millionths`](Self::millionths) at normal speed.
    pub(crate) const MILLION: u64 = 1_000_000;
    const MAX_TIME_SCALE: f64 = 1000.0;
    const MAX_NUDGE: f64 = 0.1;

    pub(crate) fn time_scale(self) -> f64 {
        self.time_scale
    }

    pub(crate) fn set_time_scale(&mut self, time_scale: f64) -> Result<(), TimeScaleError> {
        if !(0.0..=Self::MAX_TIME_SCALE).contains(&time_scale) {
            return Err(TimeScaleError(time_scale));
        }
        self.time_scale = time_scale;
        Ok(())
    }

    pub(crate) fn nudge(self) -> f64 {
        self.nudge
    }

    pub(crate) fn set_nudge(&mut self, nudge: f64) {
        self.nudge = if nudge.is_nan() {
            0.0
        } else {
            nudge.clamp(-Self::MAX_NUDGE, Self::MAX_NUDGE)
        };
    }

    /// The speed as an integer, so that no rounding builds up from frame to frame.
    pub(crate) fn millionths(self) -> u64 {
        (self.time_scale * (1.0 + self.nudge) * Self::MILLION as f64).round() as u64
    }
}
