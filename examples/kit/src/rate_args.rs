use tilewire_tick::{Rates, RatesError};

/// The three rate flags. The parameters are the program's defaults.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Rates", about = None, long_about = None)]
pub struct RateArgs<const TICKRATE: u32, const PHYSICS_RATE_MIN: u32, const UPDATE_RATE: u32> {
    // `default_value_t` keeps its text in a static, which all choices of defaults would share.
    #[arg(long, value_name = "HZ", help = format!("Game ticks per second [default: {TICKRATE}]"))]
    tickrate: Option<u32>,

    #[arg(long, value_name = "HZ", help = format!(
        "The least physics steps per second [default: {PHYSICS_RATE_MIN}]"
    ))]
    physics_rate_min: Option<u32>,

    #[arg(long, visible_alias = "cl-updaterate", value_name = "HZ", help = format!(
        "Updates to clients per second [default: {UPDATE_RATE}, or the tickrate if that is lower]"
    ))]
    update_rate: Option<u32>,
}

impl<const TICKRATE: u32, const PHYSICS_RATE_MIN: u32, const UPDATE_RATE: u32>
    RateArgs<TICKRATE, PHYSICS_RATE_MIN, UPDATE_RATE>
{
    /// The rates that the flags and the defaults give.
    ///
    /// # Errors
    ///
    /// If [`Rates::new`] refuses them.
    pub fn rates(self) -> Result<Rates, RatesError> {
        let tickrate = self.tickrate.unwrap_or(TICKRATE);
        Rates::new(
            tickrate,
            self.physics_rate_min.unwrap_or(PHYSICS_RATE_MIN),
            self.update_rate.unwrap_or(UPDATE_RATE.min(tickrate)),
        )
    }
}
