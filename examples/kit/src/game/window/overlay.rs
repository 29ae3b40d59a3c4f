use std::time::Duration;

use macroquad::prelude::*;
use macroquad::telemetry;
use tilewire::{Client, ClientStats, Game};

use super::{Viewport, boxes, panel};
use crate::game::platform::LocalServer;

const SAMPLE_TIME: Duration = Duration::from_secs(1);

/// Figures about the frame and the link, and the three switches.
pub(super) struct Overlay {
    is_shown: bool,
    predicts: bool,
    interpolates: bool,
    shows_boxes: bool,
    sample: Sample,
    /// What the last whole sample gave.
    figures: Vec<(&'static str, String)>,
    draw_calls: DrawCalls,
}

/// What adds up until the figures are next worked out.
#[derive(Default)]
struct Sample {
    time: Duration,
    frames: u32,
    client_work: Duration,
    stats_at_start: ClientStats,
}

/// Macroquad's own count of the draw calls in a whole frame, the overlay's included.
///
/// It counts only in a captured frame, and never frees the 64 KiB that it takes for each call in
/// one. So the wait between two captures doubles, until a key starts it again.
#[derive(Default)]
struct DrawCalls {
    age: Duration,
    wait: Duration,
    count: usize,
}

impl Overlay {
    pub(super) fn new(is_shown: bool) -> Self {
        Self {
            is_shown,
            predicts: true,
            interpolates: true,
            shows_boxes: false,
            sample: Sample::default(),
            figures: Vec::new(),
            draw_calls: DrawCalls::default(),
        }
    }

    /// Follows the keys. A switch shows the overlay too, so that its state can be seen.
    pub(super) fn control<G: Game>(&mut self, client: &mut Client<G>) {
        let switches = [
            (KeyCode::F3, &mut self.is_shown),
            (KeyCode::F4, &mut self.predicts),
            (KeyCode::F5, &mut self.interpolates),
            (KeyCode::F6, &mut self.shows_boxes),
        ];
        let pressed = switches.into_iter().find(|&(key, _)| is_key_pressed(key));
        if let Some((key, switch)) = pressed {
            *switch = !*switch;
            self.is_shown |= key != KeyCode::F3;
            self.draw_calls.wait = Duration::ZERO;
        }
        client.show_prediction(self.predicts);
        client.show_interpolation(self.interpolates);
    }

    /// Counts a frame in which [`Client::update`] took `client_work`.
    pub(super) fn measure<G: Game>(
        &mut self,
        elapsed: Duration,
        client_work: Duration,
        client: &Client<G>,
        host: Option<&LocalServer<G>>,
    ) {
        self.sample.time += elapsed;
        self.sample.frames += 1;
        self.sample.client_work += client_work;
        if self.sample.time >= SAMPLE_TIME {
            let stats = client.stats();
            self.figures = self.sample.figures(&stats);
            self.sample = Sample {
                stats_at_start: stats,
                ..Sample::default()
            };
            // Asking waits for the server's thread, which a hidden overlay has no need to.
            if let Some(times) = host
                .filter(|_| self.is_shown)
                .and_then(LocalServer::tick_times)
            {
                let [median, worst] = times.map(millis);
                let times = format!("{median}, 99% {worst}");
                self.figures.push(("server tick time", times));
            }
        }
        if self.is_shown {
            self.draw_calls.advance(elapsed);
        }
    }

    pub(super) fn draw_boxes<G: Game>(&self, client: &Client<G>, viewport: Viewport) {
        if self.shows_boxes {
            boxes::draw(client, viewport);
        }
    }

    pub(super) fn draw<G: Game>(&self, client: &Client<G>) {
        if !self.is_shown {
            return;
        }
        let on_or_off = |is_on| String::from(if is_on { "on" } else { "off" });
        let DrawCalls { count, age, .. } = self.draw_calls;
        let mut rows = self.figures.clone();
        rows.extend(
            client
                .clock()
                .map(|clock| ("rates", clock.rates().to_string())),
        );
        rows.extend([
            ("draw calls", format!("{count} ({} s ago)", age.as_secs())),
            ("F4 prediction", on_or_off(self.predicts)),
            ("F5 interpolation", on_or_off(self.interpolates)),
            ("F6 collision boxes", on_or_off(self.shows_boxes)),
        ]);
        panel::table(&rows, vec2(1.0, 0.0));
    }
}

impl Sample {
    fn figures(&self, stats: &ClientStats) -> Vec<(&'static str, String)> {
        let per_second = |count: u64| (count as f64 / self.time.as_secs_f64()).round();
        let (link, before) = (stats.link, self.stats_at_start);
        let received = per_second(link.bytes_received - before.link.bytes_received);
        let sent = per_second(link.bytes_sent - before.link.bytes_sent);
        // A replay's count starts again when it jumps.
        let corrections = per_second(stats.corrections.saturating_sub(before.corrections));
        let work = millis(self.client_work / self.frames);
        vec![
            (
                "frame rate",
                format!("{} /s", per_second(self.frames.into())),
            ),
            ("link", format!("{}, {} lost", link.link, link.loss)),
            ("ping", link.round_trip.map_or("-".into(), millis)),
            ("bytes a second", format!("{received} in, {sent} out")),
            (
                "corrections",
                format!("{} ({corrections} /s)", stats.corrections),
            ),
            ("client tick time", format!("{work} a frame")),
        ]
    }
}

impl DrawCalls {
    fn advance(&mut self, elapsed: Duration) {
        // The list is empty while a frame is being captured.
        match telemetry::drawcalls().len() {
            0 => {}
            count => self.count = count,
        }
        self.age += elapsed;
        if self.age >= self.wait {
            telemetry::capture_frame();
            self.age = Duration::ZERO;
            self.wait = SAMPLE_TIME.max(2 * self.wait);
        }
    }
}

fn millis(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}
