//! Gathers a [`Status`] from all the parts of a server. It only reads.

use std::cmp::Reverse;
use std::time::Duration;

use tilewire_channel::{Channel, Loss};

use super::Server;
use super::status::{RoomTime, Status};
use crate::game::Game;

/// How many rooms the status names.
const SLOWEST_ROOMS: usize = 5;

pub(super) fn status<G: Game>(server: &Server<G>) -> Status {
    let [tick_median, tick_p99] = server.profile.percentiles([50, 99]);
    let (rooms, clock) = (server.rooms(), server.rooms().clock());
    let (traffic, saves) = (server.hub.totals(), server.storage.saves());
    let save_age = saves.as_ref().map(|it| server.now - it.saved_at);
    let saves = saves.unwrap_or_default();
    let mut refusals = server.gate.refusals.clone();
    refusals.insert("connections", traffic.refused_connections);
    let links = (server.gate.roster.iter()).filter_map(|(_, it)| server.hub.channel(it.connection));
    let (pings, losses) = pings_and_losses(links);
    Status {
        tick: clock.tick(),
        rates: clock.rates(),
        paused: server.scheduler.is_paused(),
        players: server.gate.roster.players(),
        spectators: server.gate.roster.spectators(),
        rooms: rooms.iter().len(),
        entities: rooms.iter().map(|it| it.entities.iter().count()).sum(),
        dropped_ticks: server.scheduler.dropped_ticks(),
        tick_median,
        tick_p99,
        tick_mean: server.profile.mean(),
        slowest_rooms: slowest_rooms(server),
        workers: server.workers.count(),
        max_players: server.settings.max_players,
        logins: server.gate.roster.logins,
        refusals,
        departures: server.gate.roster.departures.clone(),
        bytes_sent: traffic.bytes_sent,
        bytes_received: traffic.bytes_received,
        pings,
        losses,
        saves: saves.written,
        failed_saves: saves.failed,
        save_age,
        save_error: saves.failure,
        recording_error: server.storage.recorder.failure(),
    }
}

fn slowest_rooms<G: Game>(server: &Server<G>) -> Vec<RoomTime> {
    let awake = server.rooms().awake().filter(|_| server.profile.is_on());
    let rates = server.rooms().clock().rates();
    let times = awake.map(|room| RoomTime {
        name: room.world.room().into(),
        simulate: room.tick_time.get(),
        send: server.clients.round_time(room.world.room()) * rates.update_rate() / rates.tickrate(),
    });
    let mut times: Vec<_> = times.collect();
    times.sort_by_key(|time| Reverse(time.total()));
    times.truncate(SLOWEST_ROOMS);
    times
}

/// [`Status::pings`] and [`Status::losses`].
fn pings_and_losses<'a>(
    links: impl Iterator<Item = &'a dyn Channel>,
) -> (Vec<Duration>, Vec<Loss>) {
    let (mut pings, mut losses) = (Vec::new(), Vec::new());
    for link in links {
        let stats = link.stats();
        pings.extend(stats.round_trip);
        losses.extend(link.max_unreliable_bytes().map(|_| stats.loss));
    }
    pings.sort_unstable();
    losses.sort_unstable();
    (pings, losses)
}
