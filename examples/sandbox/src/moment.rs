use tilewire::{Clock, Decode, Encode};

/// A point in game time, in milliseconds. Unlike a countdown, a deadline does not change in every
/// tick, so it is sent once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Moment(u64);

impl Moment {
    pub(crate) fn now(clock: Clock) -> Self {
        Self(clock.time().as_millis() as u64)
    }

    pub(crate) fn plus_millis(self, millis: u32) -> Self {
        Self(self.0.saturating_add(millis.into()))
    }
}
