use clap::{Parser, value_parser};
use tilewire_kit::{MapArgs, RateArgs};

/// Plays a headless multiplayer match: a server, bots in its process and bots over loopback TCP.
#[derive(Parser)]
#[command(version, allow_negative_numbers = true)]
pub(crate) struct Flags {
    /// How many bots play, from 1 to 128; every second one joins over TCP
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u16).range(1..=128))]
    pub(crate) bots: u16,

    /// The length of the match in game time, up to a day
    #[arg(long, default_value_t = 10.0, value_parser = parse_seconds)]
    pub(crate) seconds: f64,

    /// Decides the spawns, the bots' moves and every other random number
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u64,

    /// Run as fast as possible, instead of in real time
    #[arg(long)]
    pub(crate) fast: bool,

    /// Print one JSON object, instead of the picture and the summary
    #[arg(long)]
    pub(crate) json: bool,

    /// The loopback port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    pub(crate) port: u16,

    #[command(flatten)]
    pub(crate) rates: RateArgs<60, 60, 20>,

    #[command(flatten)]
    pub(crate) map: MapArgs,
}

fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.ok_or("expected a number of seconds from 0 to 86400, such as 2.5")
}
