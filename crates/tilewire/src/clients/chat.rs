//! Keeps one player from drowning out the others.
//!
//! The engine does not know a game's actions. It takes one for a line of chat if it holds a string
//! and has an event sent to everyone or to another player. The second shows only once it has run, so
//! each action with a string has a line set aside for it, and only chat uses that up.

/// The lines that may be said at once are those of this many seconds, and at least `MIN_BURST`.
const BURST_SECONDS: f32 = 5.0;
const MIN_BURST: f32 = 5.0;

pub(super) struct ChatAllowance {
    lines: f32,
    /// The indices, among this tick's actions, of those that have a line set aside.
    set_aside: Vec<usize>,
}

/// What becomes of an action that holds a string.
pub(super) enum Verdict {
    Run,
    /// Until the next tick, when it is known whether those before it were chat.
    Wait,
    Refuse,
}

impl ChatAllowance {
    pub(super) fn new() -> Self {
        Self {
            lines: f32::MAX,
            set_aside: Vec::new(),
        }
    }

    pub(super) fn begin_tick(&mut self, lines_per_minute: u32, seconds: f32) {
        let rate = lines_per_minute as f32 / 60.0;
        let burst = (rate * BURST_SECONDS).clamp(MIN_BURST, f32::MAX);
        self.lines = (self.lines + rate * seconds).clamp(0.0, burst);
        self.set_aside.clear();
    }

    /// `index` is the one that the action would have among this tick's.
    pub(super) fn judge(&mut self, index: usize) -> Verdict {
        if self.lines < 1.0 {
            Verdict::Refuse
        } else if self.lines < (self.set_aside.len() + 1) as f32 {
            Verdict::Wait
        } else {
            self.set_aside.push(index);
            Verdict::Run
        }
    }

    /// Notes that an action of this tick has been told to others.
    pub(super) fn on_heard(&mut self, index: usize) {
        self.lines -= f32::from(self.set_aside.contains(&index));
    }
}
