//! Opponents in the server's own process. They are clients like any other, on local channels.

use std::thread;
use std::time::{Duration, Instant};

use tilewire::{Client, Server};
use tilewire_arena::{Arena, Bot};
use tilewire_kit::game::Bot as _;

pub(crate) const NAMES: [&str; 12] = [
    "Bolt", "Cog", "Diode", "Flux", "Gasket", "Piston", "Relay", "Rivet", "Servo", "Sprocket",
    "Valve", "Widget",
];
const FRAME: Duration = Duration::from_millis(33);

/// They play until the server stops.
pub(crate) fn start(server: &mut Server<Arena>, count: usize) {
    let join = |name: &&str| (server.connect_local(*name), Bot::new(fastrand::u64(..)));
    let bots = NAMES.iter().take(count).map(join).collect();
    thread::spawn(move || play(bots));
}

fn play(mut bots: Vec<(Client<Arena>, Bot)>) {
    let mut last_frame = Instant::now();
    while !bots.is_empty() {
        thread::sleep(FRAME);
        let elapsed = last_frame.elapsed();
        last_frame += elapsed;
        bots.retain_mut(|(client, bot)| {
            let input = bot.think(client, elapsed);
            client.update(elapsed, input);
            client.disconnect_reason().is_none()
        });
    }
}
