//! Opponents in the server's own process. They are guests like any other, on local channels.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tilewire::{Client, Disconnect, Identity, Server, World};
use tilewire_arena::{Arena, MATCH_SIZE, Opponent};
use tilewire_kit::game::{Bot as _, Loader};

pub(crate) const NAMES: [&str; 12] = [
    "Bolt", "Cog", "Diode", "Flux", "Gasket", "Piston", "Relay", "Rivet", "Servo", "Sprocket",
    "Valve", "Widget",
];
/// Those of a player who has not asked for a number.
const USUAL_COUNT: usize = 3;
const FRAME: Duration = Duration::from_millis(33);

/// They play until the last clone of this is dropped.
#[derive(Clone, Default)]
pub(crate) struct HouseBots(Arc<Mutex<Vec<HouseBot>>>);

struct HouseBot {
    name: &'static str,
    client: Client<Arena>,
    brain: Opponent,
    /// It leaves once so many people are in its match.
    gives_way_to: Option<usize>,
}

impl HouseBots {
    pub(crate) fn new(loader: &Loader<'_>) -> Self {
        let bots = Self::default();
        let weak = Arc::downgrade(&bots.0);
        loader.repeat(FRAME, move |elapsed| {
            weak.upgrade().map(|it| Self(it).play(elapsed)).is_some()
        });
        bots
    }

    /// Adds or removes bots until there are `wanted`, or as many as have a place. Returns that number.
    ///
    /// Bots that nobody has asked for keep a place free in their match, and leave one by one as
    /// people come.
    pub(crate) fn set(&self, server: &mut Server<Arena>, wanted: Option<usize>) -> usize {
        let mut bots = self.lock();
        let is_in = |bot: &&HouseBot| server.player_named(bot.name).is_some();
        let status = server.status();
        let people = status.players - bots.iter().filter(is_in).count();
        let (places, people) = match wanted {
            Some(_) => (status.max_players, people),
            None => {
                let (places, people) = next_match(server, status.max_players, people);
                (places.saturating_sub(1), people)
            }
        };
        let count = (wanted.unwrap_or(USUAL_COUNT)).min(places.saturating_sub(people));
        let kept = count.min(bots.len());
        for player in bots.drain(kept..).filter_map(|bot| bot.client.player()) {
            server.disconnect(player, Disconnect::Quit);
        }
        for name in NAMES {
            let is_taken = bots.iter().any(|bot| bot.name == name);
            if bots.len() < count && !is_taken && server.player_named(name).is_none() {
                bots.push(HouseBot {
                    name,
                    client: server.connect_local(Identity::guest(name)),
                    brain: Opponent::new(fastrand::u64(..)),
                    gives_way_to: None,
                });
            }
        }
        for (index, bot) in bots.iter_mut().enumerate() {
            bot.gives_way_to = wanted.is_none().then(|| places - index);
        }
        bots.len()
    }

    fn play(&self, elapsed: Duration) {
        self.lock().retain_mut(|bot| {
            let client = &mut bot.client;
            let input = bot.brain.think(client, elapsed);
            client.update(elapsed, input);
            let people = (client.players().iter()).filter(|it| !NAMES.contains(&it.name.as_str()));
            if bot.gives_way_to.is_some_and(|most| people.count() >= most) {
                client.quit();
                return false;
            }
            client.disconnect_reason().is_none()
        });
    }

    fn lock(&self) -> MutexGuard<'_, Vec<HouseBot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The places of the match that a newcomer would join, and the people in it, given those of the server.
fn next_match(server: &Server<Arena>, places: usize, people: usize) -> (usize, usize) {
    if server.world().server_only.max_matches.is_none() {
        return (places, people);
    }
    let people_in = |world: &World<Arena>| {
        let players = world.entities.players().filter_map(|it| it.player());
        players.filter(|it| !NAMES.contains(&it.name())).count()
    };
    let sizes = server.rooms().iter().map(people_in);
    let here = sizes.filter(|&size| size < MATCH_SIZE).max().unwrap_or(0);
    let elsewhere = people.saturating_sub(here);
    (places.saturating_sub(elsewhere).min(MATCH_SIZE), here)
}
