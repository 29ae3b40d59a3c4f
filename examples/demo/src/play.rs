//! The match from start to end. One thread drives the server and all of its clients.

#![expect(
    clippy::disallowed_methods,
    reason = "this is the driver that reads the clock"
)]

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use tilewire_channel::{Limits, ListenOptions, TcpChannel};
use tilewire_tick::{Pacer, Rates, Scheduler};

use crate::Result;
use crate::bot::Bot;
use crate::client::{Client, Role};
use crate::flags::Flags;
use crate::report::Report;
use crate::screen::Screen;
use crate::server::Server;
use crate::world::{World, player_size};

const MAX_WAIT: Duration = Duration::from_secs(30);

pub(crate) fn play(flags: &Flags) -> Result<Report> {
    let rates = flags.rates.rates()?;
    let level = flags.map.load(include_str!("level.txt"), player_size())?;
    let names: Vec<_> = (0..flags.bots).map(|id| format!("bot-{id}")).collect();
    let world = World::new(level, names.len(), rates, flags.seed);
    let server = Server::new(world, &names, rates, flags.seed);
    let mut game = Match {
        server,
        clients: Vec::new(),
        started: Instant::now(),
        ticks: 0,
        updates: 0,
    };

    let address = game.gather(&names, flags.port)?;
    if !flags.json && Screen::is_available() {
        game.join_locally("screen", Screen::new(game.server.world.level.clone()))?;
        game.exchange()?;
    }

    // Counted in steps, the match ends at the same moment whatever the tickrate.
    let steps = (flags.seconds * f64::from(rates.physics_rate())).round() as u64;
    let mut pacer = (!flags.fast).then(Pacer::new);
    game.run(rates, steps, pacer.as_mut())?;

    game.server.hub.stop();
    game.wait_until("the clients to leave", |game| {
        game.clients.iter().all(|client| client.server_stopped)
    })?;
    let (world, bots) = (&game.server.world, &game.clients[..names.len()]);
    Ok(Report {
        level: format!(
            "{} ({} by {} tiles)",
            world.level.name(),
            world.level.width(),
            world.level.height()
        ),
        bots: bots.len(),
        address,
        rates,
        seed: flags.seed,
        ticks: game.ticks,
        updates: game.updates,
        updates_received: bots.iter().map(|bot| bot.updates).min().unwrap_or(0),
        tile_sets_received: bots.iter().map(|bot| bot.tile_sets).min().unwrap_or(0),
        totals: world.totals,
        state_hash: world.hash()?,
        real_time: game.started.elapsed(),
        pacing: pacer.map(|pacer| pacer.stats().clone()),
    })
}

struct Match {
    server: Server,
    /// The bots, and then the screen.
    clients: Vec<Client>,
    started: Instant,
    ticks: u64,
    updates: u64,
}

impl Match {
    /// Starts with local bots and no socket, then opens a port for the others.
    fn gather(&mut self, names: &[String], port: u16) -> Result<SocketAddr> {
        for name in names.iter().step_by(2) {
            self.join_locally(name, Bot::new(name))?;
        }
        self.wait_until("the local bots", |game| {
            game.server.players_in() == game.clients.len()
        })?;

        // With `--fast`, honest bots would pass a server's usual limit on packets per real second.
        let options = ListenOptions::new().limits(Limits::client());
        let bound = self
            .server
            .hub
            .bind_with((Ipv4Addr::LOCALHOST, port), options);
        let address = bound.map_err(|error| format!("cannot listen on port {port}: {error}"))?;
        log::info!("listening on {address}");
        for name in names.iter().skip(1).step_by(2) {
            self.clients.push(Client::log_in(
                name,
                TcpChannel::connect(address),
                Bot::new(name),
            )?);
        }
        self.wait_until("the TCP bots", |game| {
            game.server.players_in() == names.len()
        })?;
        Ok(address)
    }

    fn join_locally(&mut self, name: &str, role: impl Role + 'static) -> Result {
        let (_, channel) = self.server.hub.connect_local();
        self.clients.push(Client::log_in(name, channel, role)?);
        Ok(())
    }

    fn run(&mut self, rates: Rates, steps: u64, mut pacer: Option<&mut Pacer>) -> Result {
        let mut scheduler = Scheduler::new(rates);
        while self.server.world.totals.steps < steps {
            let Some(tick) = scheduler.next_tick() else {
                match &mut pacer {
                    Some(pacer) => pacer.wait(&mut scheduler),
                    None => scheduler.advance(rates.duration_of(1)),
                };
                self.exchange()?;
                continue;
            };
            for _ in tick.steps().take_while(|&step| step < steps) {
                self.wait_until("the bots' inputs", |game| game.server.can_step())?;
                self.server.step()?;
            }
            self.server.send(tick.update_due())?;
            self.ticks += 1;
            self.updates += u64::from(tick.update_due());
        }
        Ok(())
    }

    /// Lets every client, and then the server, handle what has arrived.
    fn exchange(&mut self) -> Result {
        let now = self.started.elapsed();
        self.clients
            .iter_mut()
            .try_for_each(|client| client.update(now))?;
        self.server.receive(now)
    }

    fn wait_until(&mut self, what: &str, done: impl Fn(&Self) -> bool) -> Result {
        let since = Instant::now();
        while !done(self) {
            if since.elapsed() > MAX_WAIT {
                return Err(format!("waited {MAX_WAIT:?} for {what}").into());
            }
            // Short, because what arrives for a client does not wake the hub.
            self.server.hub.wait(Duration::from_micros(200));
            self.exchange()?;
        }
        Ok(())
    }
}
