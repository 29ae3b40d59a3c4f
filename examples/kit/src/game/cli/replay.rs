use std::path::PathBuf;

use tilewire::{Client, Replay};

use super::window::WindowArgs;
use crate::game::window::{Role, Spectator};
use crate::game::{App, Failure};

#[derive(clap::Subcommand)]
pub(super) enum ReplayCommand {
    /// Shows a recording in a window
    Play {
        /// The recording
        file: PathBuf,

        #[command(flatten)]
        window: WindowArgs,
    },
    #[command(flatten)]
    Check(tilewire_host::ReplayCommand),
}

impl ReplayCommand {
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        let game = A::Game::default();
        match self {
            Self::Check(command) => Ok(command.run(game)?),
            Self::Play { file, window } => {
                let replay = Replay::open(game, file)?;
                window.open::<A>(async move |window| {
                    let role = Role::Spectator(Spectator::new(&replay)?);
                    window.play::<A>(Client::replay(&replay), role).await
                })
            }
        }
    }
}
