use std::fmt;
use std::time::Duration;

use tilewire::{Argument, Decode, Encode};

const SECONDS_A_DAY: u32 = 24 * 3600;
/// A day lasts 20 minutes.
const SPEED: u32 = 72;

/// A time on the game's 24-hour clock. It shows as `09:30`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct TimeOfDay {
    seconds: u32,
}

/// Turns game time into the time of day. It changes only when the time is set, so the passing of
/// the day costs no bandwidth.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Calendar {
    at_creation: TimeOfDay,
}

impl TimeOfDay {
    /// The hours since midnight.
    pub fn hour(self) -> f32 {
        self.seconds as f32 / 3600.0
    }

    pub(crate) fn is_night(self) -> bool {
        !(5.5..19.0).contains(&self.hour())
    }

    fn wrapping(seconds: i64) -> Self {
        let seconds = seconds.rem_euclid(SECONDS_A_DAY.into()) as u32;
        Self { seconds }
    }
}

impl Calendar {
    /// The time of day at a game time.
    pub fn at(&self, time: Duration) -> TimeOfDay {
        TimeOfDay::wrapping(i64::from(self.at_creation.seconds) + seconds_passed(time))
    }

    pub(crate) fn set(&mut self, now: Duration, time: TimeOfDay) {
        self.at_creation = TimeOfDay::wrapping(i64::from(time.seconds) - seconds_passed(now));
    }
}

fn seconds_passed(time: Duration) -> i64 {
    (time.as_millis() * u128::from(SPEED) / 1000 % u128::from(SECONDS_A_DAY)) as i64
}

impl Default for Calendar {
    fn default() -> Self {
        let at_creation = TimeOfDay::wrapping(8 * 3600);
        Self { at_creation }
    }
}

impl Argument for TimeOfDay {
    fn parse(word: &str) -> Result<Self, String> {
        let hours = match word.split_once(':') {
            Some((hours, minutes)) => hours_of(hours, minutes),
            None => <f64 as Argument>::parse(word).ok(),
        };
        let hours = hours.filter(|hours| (0.0..=24.0).contains(hours));
        let hours = hours.ok_or("the range is 0 to 24, written as 9.5, 9,5 or 9:30")?;
        Ok(Self::wrapping((hours * 3600.0).round() as i64))
    }
}

fn hours_of(hours: &str, minutes: &str) -> Option<f64> {
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    (minutes < 60).then(|| f64::from(hours) + f64::from(minutes) / 60.0)
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:02}:{:02}",
            self.seconds / 3600,
            self.seconds / 60 % 60
        )
    }
}

#[test]
fn every_minute_reads_back_as_it_is_shown() {
    for minute in 0..24 * 60 {
        let time = TimeOfDay::wrapping(minute * 60);
        assert_eq!(TimeOfDay::parse(&time.to_string()), Ok(time));
    }
}
