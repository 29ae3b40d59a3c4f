/// Carries up to 64 keys, a bit each, from frames to ticks.
///
/// A key that is down for one frame is seen by exactly one tick, whether that frame holds no tick
/// or several. A key that stays down is seen by every tick from then on.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyLatch {
    held: u64,
    /// Keys that went down, and that no tick has seen yet.
    pressed: u64,
    /// Keys that went down in this frame. Nobody knows yet whether they will stay down.
    fresh: u64,
}

impl KeyLatch {
    /// Starts a frame in which these keys are down.
    pub fn on_frame(&mut self, held: u64) {
        self.fresh = held & !self.held;
        self.pressed |= self.fresh;
        self.held = held;
    }

    /// The keys for the next tick. `last_in_frame` says that no other tick follows in this frame.
    pub fn for_tick(&mut self, last_in_frame: bool) -> u64 {
        let withheld = if last_in_frame { 0 } else { self.fresh };
        let keys = (self.held | self.pressed) & !withheld;
        self.pressed &= withheld;
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each tick sees of one key, given whether it is down and the ticks in each frame.
    fn play(frames: impl IntoIterator<Item = (bool, u32)>) -> Vec<u64> {
        let mut latch = KeyLatch::default();
        let mut seen = Vec::new();
        for (down, ticks) in frames {
            latch.on_frame(down.into());
            seen.extend((1..=ticks).map(|tick| latch.for_tick(tick == ticks)));
        }
        seen
    }

    #[test]
    fn a_tap_reaches_exactly_one_tick_however_ticks_fall_into_frames() {
        for pattern in 0..4 * 4 * 4 {
            let [before, during, after] = [pattern % 4, pattern / 4 % 4, pattern / 16];
            let seen = play([(false, before), (true, during), (false, after), (false, 2)]);
            assert_eq!(seen.iter().sum::<u64>(), 1, "{before} {during} {after}");
        }
    }

    #[test]
    fn a_held_key_has_no_gaps_and_ends_when_released() {
        let seen = play([(true, 2), (true, 3), (true, 0), (false, 2)]);
        assert_eq!(seen, [0, 1, 1, 1, 1, 0, 0]);
    }
}
