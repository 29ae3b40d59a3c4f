use std::path::PathBuf;

use tilewire::Replay;

use super::desktop::Desktop;
use super::window::WindowArgs;
use crate::game::window::shell::{Shell, watch};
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
                    let mut shell = Shell::<A, _>::new(window, Desktop::default(), None);
                    shell.enter(Ok(watch(&replay)?));
                    shell.run().await.map(drop)
                })
            }
        }
    }
}
