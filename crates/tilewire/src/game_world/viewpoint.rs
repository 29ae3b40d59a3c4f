use std::time::Duration;

use tilewire_codec::{Decode, Encode, Varint};

use crate::clock::Clock;

/// What was on a player's screen when it gave an input or an action, counted back from the start of
/// the tick that this is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Viewpoint {
    /// How long ago the moment was that it drew.
    #[wire(with = Varint)]
    pub(crate) rewind_micros: u32,
    /// How many ticks ago the two updates were that it blended, or zeros if it does not say.
    #[wire(with = [Varint; 2])]
    pub(crate) updates: [u16; 2],
}

impl Viewpoint {
    pub(crate) fn new(rewind: Duration, updates: [u64; 2]) -> Self {
        Self {
            rewind_micros: rewind.as_micros().try_into().unwrap_or(u32::MAX),
            updates: updates.map(|ticks| ticks.try_into().unwrap_or(u16::MAX)),
        }
    }

    pub(crate) fn rewind(self) -> Duration {
        Duration::from_micros(self.rewind_micros.into())
    }

    /// The same screen, for an input that was meant for `tick` and runs where `clock` stands.
    pub(crate) fn delayed(self, tick: u64, clock: &Clock) -> Self {
        let delay = clock.time().saturating_sub(clock.epoch.start_of(tick));
        let ticks = clock.tick().saturating_sub(tick);
        let updates = self.updates.map(|ago| ticks.saturating_add(ago.into()));
        Self::new(self.rewind() + delay, updates)
    }

    /// As much of it as a server believes.
    pub(crate) fn within(self, max_rewind: Duration) -> Self {
        if self.rewind() > max_rewind {
            return Self::new(max_rewind, [0; 2]);
        }
        self
    }
}
