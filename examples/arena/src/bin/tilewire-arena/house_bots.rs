//! Opponents in the server's own process. They are clients like any other, on local channels.

use std::time::Duration;

use tilewire::Server;
use tilewire_arena::{Arena, Bot};
use tilewire_kit::game::{Bot as _, Loader};

pub(crate) const NAMES: [&str; 12] = [
    "Bolt", "Cog", "Diode", "Flux", "Gasket", "Piston", "Relay", "Rivet", "Servo", "Sprocket",
    "Valve", "Widget",
];
const FRAME: Duration = Duration::from_millis(33);

/// They play until the server stops.
pub(crate) fn start(server: &mut Server<Arena>, count: usize, loader: &Loader<'_>) {
    let join = |name: &&str| (server.connect_local(*name), Bot::new(fastrand::u64(..)));
    let mut bots: Vec<_> = NAMES.iter().take(count).map(join).collect();
    loader.repeat(FRAME, move |elapsed| {
        bots.retain_mut(|(client, bot)| {
            let input = bot.think(client, elapsed);
            client.update(elapsed, input);
            client.disconnect_reason().is_none()
        });
        !bots.is_empty()
    });
}
