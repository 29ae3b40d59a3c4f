//! The player's side of `.ci/lan`. It broadcasts, so no test runs it.

use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use tilewire::{Client, Identity};

use crate::process::PATIENCE;
use crate::tally::Tally;
use crate::{connect, run_until};

pub(crate) const FIND: &str = "find";

/// Waits for the game "Zoë's", joins it, and prints the list once that shows the new player.
pub(crate) fn main() -> ExitCode {
    let finder = Client::<Tally>::find_on_lan().unwrap();
    let find = |players| {
        let pause = Duration::from_millis(20);
        let found = (0..PATIENCE.div_duration_f32(pause) as u32).find_map(|_| {
            thread::sleep(pause);
            let mut games = finder.games().into_iter();
            games.find(|game| game.name == "Zoë's" && game.players == players)
        });
        found.unwrap_or_else(|| panic!("still waiting: {:?}", finder.games()))
    };
    let identity = Identity::guest("ann").with_password("word");
    let mut client = connect(&find(0).address.to_string(), identity);
    run_until(&mut client, |client, _| client.body().is_some());
    find(1);
    for game in finder.games() {
        assert!(game.is_same_version && !game.ping.is_zero());
        let (name, address, lock) = (game.name, game.address, game.has_password);
        let players = format!("{}/{}", game.players, game.max_players);
        println!("{name} {address} {players} password={lock}");
    }
    ExitCode::SUCCESS
}
