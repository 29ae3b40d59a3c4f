//! The two ways to play in a window: on a server in this process, or on another.

use std::path::PathBuf;

use tilewire::Disconnect;
use tilewire_host::{Options, SimulatedLink};

use super::desktop::Desktop;
use super::link::TrustArgs;
use super::window::WindowArgs;
use crate::game::platform::{explain, path_parser};
use crate::game::window::Role;
use crate::game::window::shell::Shell;
use crate::game::{App, Failure};

#[derive(clap::Args)]
pub(super) struct Play<A: App> {
    #[command(flatten)]
    app: A,

    #[command(flatten)]
    player: PlayerArgs,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    link: SimulatedLink,

    #[command(flatten)]
    window: WindowArgs,
}

#[derive(clap::Args)]
pub(super) struct Join {
    /// The server. The default port is 7777, and a fingerprint says which key it must have
    #[arg(value_name = "HOST[:PORT][#FINGERPRINT]")]
    address: String,

    /// The server's password
    #[arg(long)]
    password: Option<String>,

    /// Asks for at most this many updates per second [default: as many as the server sends]
    #[arg(long, visible_alias = "cl-updaterate", value_name = "HZ")]
    update_rate: Option<std::num::NonZeroU32>,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    player: PlayerArgs,

    #[command(flatten)]
    link: SimulatedLink,

    #[command(flatten)]
    window: WindowArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Player")]
struct PlayerArgs {
    /// Your name in the game [default: the one from the menu, or your user name]
    #[arg(long)]
    name: Option<String>,

    /// The file that proves that the name is yours; it is made if it is missing [default:
    /// secret in your data folder]
    #[arg(long, value_name = "FILE", value_parser = path_parser())]
    secret: Option<PathBuf>,
}

impl<A: App> Play<A> {
    pub(super) fn open_menu(self) -> Result<(), Failure> {
        self.window.open::<A>(async |window| {
            let shell = Shell::<A, _>::new(window, Desktop::default(), None);
            shell.run().await.map(drop)
        })
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let options = self.options.with_config_file()?;
        options.addresses()?;
        self.window.open::<A>(async move |window| {
            let desktop = Desktop::new(self.player.secret, self.link);
            let mut shell = Shell::<A, _>::new(window, desktop, self.player.name);
            let (window, name) = (&shell.window, shell.menu.name().into());
            let started = shell
                .launcher
                .start(window, self.app, options, name)
                .await?;
            shell.enter(Ok(
                started.map(|(client, server)| (client, Role::Host(server)))
            ));
            fail_if_refused(shell.run().await?)
        })
    }
}

impl Join {
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        self.window.open::<A>(async move |window| {
            let desktop = Desktop::new(self.player.secret, self.link);
            let desktop = desktop.joining(self.trust, self.update_rate);
            let mut shell = Shell::<A, _>::new(window, desktop, self.player.name);
            shell.join(&self.address, self.password.as_deref()).await;
            fail_if_refused(shell.run().await?)
        })
    }
}

/// A command that never got its player into a game has failed.
fn fail_if_refused(refusal: Option<Disconnect>) -> Result<(), Failure> {
    refusal.map_or(Ok(()), |reason| Err(explain(&reason).into()))
}
