//! How a match went, as a summary or as JSON.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use tilewire_tick::{PacerStats, Rates};

use crate::world::Totals;

pub(crate) struct Report {
    pub(crate) level: String,
    pub(crate) bots: usize,
    pub(crate) address: SocketAddr,
    pub(crate) rates: Rates,
    pub(crate) seed: u64,
    pub(crate) ticks: u64,
    pub(crate) updates: u64,
    /// By the bot that got the fewest, as is `tile_sets_received`.
    pub(crate) updates_received: u64,
    pub(crate) tile_sets_received: u64,
    pub(crate) totals: Totals,
    pub(crate) state_hash: u64,
    pub(crate) real_time: Duration,
    pub(crate) pacing: Option<PacerStats>,
}

impl Report {
    pub(crate) fn to_json(&self) -> String {
        let object = serde_json::json!({
            "ticks": self.ticks,
            "physics_steps": self.totals.steps,
            "updates": self.updates,
            // As text, because many readers of JSON round a number this large.
            "state_hash": format!("{:016x}", self.state_hash),
            "bodies_in_walls": self.totals.bodies_in_walls,
            "distance_travelled": self.totals.distance_travelled,
        });
        object.to_string()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rates,
            ticks,
            updates,
            ..
        } = self;
        let Totals {
            steps,
            shots,
            bodies_in_walls,
            distance_travelled,
        } = self.totals;
        let (local, tcp) = (self.bots.div_ceil(2), self.bots / 2);
        let game_time = steps as f64 / f64::from(rates.physics_rate());
        let real_time = self.real_time.as_secs_f64();

        writeln!(f, "Level            {}", self.level)?;
        writeln!(
            f,
            "Bots             {local} local, {tcp} over TCP to {}",
            self.address
        )?;
        writeln!(
            f,
            "Rates            {rates} (tick/physics/update), seed {}",
            self.seed
        )?;
        writeln!(
            f,
            "Time             {game_time:.2} s of game time in {real_time:.2} s"
        )?;
        writeln!(
            f,
            "Server ran       {ticks} ticks, {steps} physics steps, {updates} updates"
        )?;
        writeln!(
            f,
            "Each bot got     {} updates, {} tile edits",
            self.updates_received, self.tile_sets_received
        )?;
        writeln!(
            f,
            "Action           {distance_travelled:.1} tiles travelled, {shots} bullets fired"
        )?;
        if let Some(pacing) = &self.pacing {
            writeln!(f, "Pacing           {pacing}")?;
        }
        writeln!(f, "Bodies in walls  {bodies_in_walls}")?;
        write!(f, "State hash       {:016x}", self.state_hash)
    }
}
