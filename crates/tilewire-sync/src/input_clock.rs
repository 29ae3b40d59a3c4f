use std::time::Duration;

use crate::offset::{Offset, duration};

/// The server time for which a client should be sending input now.
///
/// Each input carries a [`stamp`](Self::stamp). The server subtracts it from its own time at
/// arrival, and reports the highest difference for [`on_transit`](Self::on_transit). The clock then
/// leads the server by what the slowest usual input needs. A rare stall does not move it.
///
/// It runs within 5% of real time, and jumps only when it is more than 200 ms out.
#[derive(Clone, Debug, Default)]
pub struct InputClock {
    local: Duration,
    last_frame: Duration,
    offset: Offset,
}

impl InputClock {
    /// Forgets all reports and sets the clock, as a guess that holds until the next report.
    pub fn restart_at(&mut self, server_time: Duration) {
        self.offset = Offset::guess(server_time.as_secs_f64() - self.local.as_secs_f64());
    }

    /// Lets a frame's real time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        self.local = self.local.saturating_add(elapsed);
        self.last_frame = elapsed;
        self.offset.advance(elapsed);
    }

    /// Input for every tick that the server runs up to this time is due.
    pub fn now(&self) -> Duration {
        duration(self.local.as_secs_f64() + self.offset.value())
    }

    /// The stamp for the input that this frame sends.
    ///
    /// An input can fall due just after a frame and wait for the next, so the stamp is dated back
    /// by a whole frame.
    pub fn stamp(&self) -> Duration {
        self.local.saturating_sub(self.last_frame)
    }

    /// Takes the server's report: its time at an input's arrival less that input's stamp, in
    /// microseconds. Input is then sent so as to arrive `margin` before it is needed.
    pub fn on_transit(&mut self, transit_micros: i64, margin: Duration) {
        let transit = transit_micros as f64 / 1e6;
        self.offset.observe(transit + margin.as_secs_f64());
    }
}

#[test]
fn leads_by_the_transit_a_frame_and_the_margin_whatever_the_guess() {
    let ms = Duration::from_millis;
    let (mut clock, mut server) = (InputClock::default(), ms(90_000));
    clock.restart_at(ms(7));
    for _ in 0..1000 {
        let arrival = server + ms(40);
        let transit = arrival - clock.stamp();
        clock.on_transit(transit.as_micros() as i64, ms(5));
        clock.advance(ms(10));
        server += ms(10);
    }
    assert!(clock.now().abs_diff(server + ms(55)) < Duration::from_micros(2));
}
