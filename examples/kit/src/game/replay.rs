use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tilewire::{Client, Game, Replay};

use super::window::{Role, Spectator, WindowArgs};
use super::{App, Failure};

#[derive(clap::Subcommand)]
pub(super) enum ReplayCommand {
    /// Shows a recording in a window
    Play {
        /// The recording
        file: PathBuf,

        #[command(flatten)]
        window: WindowArgs,
    },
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
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        let (Self::Play { file, .. } | Self::Verify { file } | Self::Info { file }) = &self;
        let replay = Replay::open(A::Game::default(), file)?;
        let report = match self {
            Self::Verify { file } => verify(&replay, &file)?,
            Self::Info { .. } => describe(&replay),
            Self::Play { window, .. } => {
                return window.open::<A>(async move |window| {
                    let role = Role::Spectator(Spectator::new(&replay)?);
                    window.play::<A>(Client::replay(&replay), role).await
                });
            }
        };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}

fn verify<G: Game>(replay: &Replay<G>, file: &Path) -> Result<String, Failure> {
    let (file, ticks) = (file.display(), replay.ticks().count());
    let hash = replay.verify()?;
    if !replay.is_complete() {
        return Err(format!("{file} is cut short; the {ticks} ticks before the cut match").into());
    }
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
