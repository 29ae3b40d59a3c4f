use std::path::PathBuf;

use tilewire::{Game, Replay};

use crate::error::HostError;
use crate::output::print_result;

/// Verifies or describes a recording
#[derive(clap::Subcommand)]
#[non_exhaustive]
pub enum ReplayCommand {
    /// Simulates a recording again; exits with 0 on a match, and with 1 on damage or a mismatch
    Verify {
        /// The recording
        file: PathBuf,
    },
    /// Prints a recording's length, rates and players, and whether every tick of it plays
    Info {
        /// The recording
        file: PathBuf,
    },
}

impl ReplayCommand {
    /// Reads the recording with this build's rules, and prints the answer.
    pub fn run(self, game: impl Game) -> Result<(), HostError> {
        let (Self::Verify { file } | Self::Info { file }) = &self;
        let replay = Replay::open(game, file).map_err(HostError::Replay)?;
        print_result(&match self {
            Self::Verify { file } => verify(&replay, file)?,
            Self::Info { .. } => describe(&replay),
        })
        .map_err(HostError::Print)
    }
}

fn verify<G: Game>(replay: &Replay<G>, path: PathBuf) -> Result<String, HostError> {
    let ticks = replay.ticks().end - replay.ticks().start;
    let hash = replay.verify().map_err(HostError::Verify)?;
    if !replay.is_complete() {
        return Err(HostError::ReplayCutShort { path, ticks });
    }
    let file = path.display();
    Ok(format!("{file} matches: {ticks} ticks, final hash {hash}"))
}

fn describe<G: Game>(replay: &Replay<G>) -> String {
    let ticks = replay.ticks();
    let players: Vec<_> = replay.player_names().collect();
    let yes_or_no = |is_so| if is_so { "yes" } else { "no" };
    [
        format!("game: {}, revision {}", G::NAME, replay.revision()),
        format!("duration: {:.2} s", replay.duration().as_secs_f64()),
        format!("ticks: {}, from {}", ticks.end - ticks.start, ticks.start),
        format!("rates: {}", replay.rates()),
        format!("keyframes: {}", replay.keyframes().len()),
        format!("players ({}): {}", players.len(), players.join(", ")),
        format!("complete: {}", yes_or_no(replay.is_complete())),
        format!(
            "same rules as this build: {}",
            yes_or_no(replay.has_same_rules())
        ),
        match replay.why_not_simulated() {
            None => "plays: every tick".into(),
            Some(reason) => format!("plays: only its keyframes: {reason}"),
        },
    ]
    .join("\n")
}
