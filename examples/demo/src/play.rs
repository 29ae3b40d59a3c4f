//! The match from start to end. One thread drives the server and all of its bots.

#![expect(clippy::disallowed_methods, reason = "the driver reads the clock")]

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use tilewire_channel::{Limits, ListenOptions, TcpChannel};
use tilewire_tick::{Pacer, Scheduler};

use crate::Result;
use crate::bot::Bot;
use crate::flags::Flags;
use crate::screen::Screen;
use crate::server::Server;
use crate::world::{World, player_size};

const MAX_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct Match {
    pub(crate) server: Server,
    pub(crate) bots: Vec<Bot>,
    /// `None` with `--fast`.
    pub(crate) pacer: Option<Pacer>,
    pub(crate) ticks: u64,
    pub(crate) updates: u64,
    started: Instant,
}

impl Match {
    pub(crate) fn new(flags: &Flags) -> Result<Self> {
        let rates = flags.rates.rates()?;
        let level = flags.map.load(include_str!("level.txt"), player_size())?;
        let world = World::new(level, flags.bots.into(), rates, flags.seed);
        Ok(Self {
            server: Server::new(world),
            bots: Vec::new(),
            pacer: (!flags.fast).then(Pacer::new),
            ticks: 0,
            updates: 0,
            started: Instant::now(),
        })
    }

    /// Starts with local bots and no socket, then opens a port for the others.
    pub(crate) fn gather(&mut self, flags: &Flags) -> Result {
        let (rates, names) = (self.server.world.rates, self.server.names());
        let all_in = |game: &Self| game.server.players_in() == game.bots.len();
        for name in names.iter().step_by(2) {
            let (_, channel) = self.server.hub.local_channel();
            let bot = Bot::log_in(channel, name, rates, flags.seed)?;
            self.bots.push(bot);
        }
        self.wait_until("the local bots", all_in)?;

        // With `--fast`, honest bots would pass a server's usual limit on packets per real second.
        let options = ListenOptions::new().limits(Limits::client());
        let wanted = (Ipv4Addr::LOCALHOST, flags.port);
        let address = self.server.hub.bind_with(wanted, options)?;
        log::info!("listening on {address}");
        for name in names.iter().skip(1).step_by(2) {
            let bot = Bot::log_in(TcpChannel::connect(address), name, rates, flags.seed)?;
            self.bots.push(bot);
        }
        self.wait_until("the TCP bots", all_in)
    }

    pub(crate) fn play(&mut self, flags: &Flags) -> Result {
        let rates = self.server.world.rates;
        // Counted in steps, the match ends at the same moment whatever the tickrate.
        let steps = (flags.seconds * f64::from(rates.physics_rate())).round() as u64;
        let mut screen = Screen::open().filter(|_| !flags.json);
        let mut scheduler = Scheduler::new(rates);
        while self.server.world.steps < steps {
            let Some(tick) = scheduler.next_tick() else {
                match &mut self.pacer {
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
            if let Some(screen) = &mut screen {
                screen.draw(&self.server.world, self.started.elapsed())?;
            }
        }
        Ok(())
    }

    /// Closes every link. A bot gets all that was sent to it, and then the reason.
    pub(crate) fn stop(&mut self) -> Result {
        self.server.hub.stop();
        self.wait_until("the bots to leave", |game| {
            game.bots.iter().all(|bot| bot.has_left)
        })?;
        // Spectators get a second for theirs.
        std::mem::take(&mut self.server.hub).shut_down(Duration::from_secs(1));
        Ok(())
    }

    /// Lets every bot, and then the server, handle what has arrived.
    fn exchange(&mut self) -> Result {
        let now = self.started.elapsed();
        self.bots.iter_mut().try_for_each(|bot| bot.update(now))?;
        self.server.receive(now)
    }

    fn wait_until(&mut self, what: &str, done: impl Fn(&Self) -> bool) -> Result {
        let since = Instant::now();
        while !done(self) {
            if since.elapsed() > MAX_WAIT {
                return Err(format!("waited {MAX_WAIT:?} for {what}").into());
            }
            // Short, because what arrives for a bot does not wake the hub.
            self.server.hub.wait(Duration::from_micros(200));
            self.exchange()?;
        }
        Ok(())
    }
}
