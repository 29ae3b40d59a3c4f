use std::fmt;
use std::time::Duration;

use log::Level;

use super::throttle::{Allowance, Rate};

const MAX_LINE_CHARS: usize = 240;

/// Logs one kind of line that peers can cause, so that they cannot fill a disk or drown the rest.
pub(crate) struct PeerLog {
    /// What the lines are about.
    subject: &'static str,
    level: Level,
    rate: Rate,
    allowance: Allowance,
    left_out: u64,
}

impl PeerLog {
    /// Logs `burst` lines at once, and then one a second.
    pub(crate) fn new(subject: &'static str, level: Level, burst: u32) -> Self {
        let interval = Duration::from_secs(1);
        Self {
            subject,
            level,
            rate: Rate { burst, interval },
            allowance: Allowance::default(),
            left_out: 0,
        }
    }

    pub(crate) fn write(&mut self, now: Duration, line: fmt::Arguments<'_>) {
        if self.allowance.wait(self.rate, now).is_some() {
            self.left_out += 1;
            return;
        }
        self.allowance.spend(self.rate, now);
        self.report_left_out();
        let line = line.to_string();
        match line.char_indices().nth(MAX_LINE_CHARS) {
            Some((end, _)) => log::log!(self.level, "{}…", &line[..end]),
            None => log::log!(self.level, "{line}"),
        }
    }

    /// Says how many lines were left out, once no more are coming.
    pub(crate) fn poll(&mut self, now: Duration) {
        let earlier = now.saturating_sub(self.rate.interval);
        if self.allowance.wait(self.rate, earlier).is_none() {
            self.report_left_out();
        }
    }

    fn report_left_out(&mut self) {
        let (count, subject) = (std::mem::take(&mut self.left_out), self.subject);
        if count > 0 {
            log::log!(
                self.level,
                "lines about {subject} that were left out: {count}"
            );
        }
    }
}
