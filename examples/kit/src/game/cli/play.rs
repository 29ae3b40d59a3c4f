//! The two ways to play in a window: on a server in this process, or on another.

use std::env;
use std::path::PathBuf;

use tilewire::{Identity, Secret, Server, Settings};
use tilewire_host::Options;

use super::link::{self, LinkArgs, TrustArgs};
use super::window::{WindowArgs, load};
use crate::game::platform::{Home, LocalServer, path_parser};
use crate::game::window::Role;
use crate::game::{App, Failure, Loader};

#[derive(clap::Args)]
pub(super) struct Play<A: App> {
    #[command(flatten)]
    app: A,

    #[command(flatten)]
    player: PlayerArgs,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    link: LinkArgs,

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
    link: LinkArgs,

    #[command(flatten)]
    window: WindowArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Player")]
struct PlayerArgs {
    /// Your name in the game [default: your user name]
    #[arg(long)]
    name: Option<String>,

    /// The file that proves that the name is yours; it is made if it is missing [default:
    /// secret in your data folder]
    #[arg(long, value_name = "FILE", value_parser = path_parser())]
    secret: Option<PathBuf>,
}

impl<A: App> Play<A> {
    pub(super) fn run(self) -> Result<(), Failure> {
        let options = self.options.with_config_file()?;
        let addresses = options.addresses()?;
        self.window.open::<A>(async move |window| {
            let identity = self.player.identity(None)?;
            let settings = options.settings(self.app.settings());
            let settings = options
                .load_key()?
                .into_iter()
                .fold(settings, Settings::key);
            let home = Home::new(self.app.world_path()?);
            let server = load(&window, move |bar| {
                self.app.server(&Loader::new(&home, bar))
            });
            let Some(server) = server.await else {
                return Ok(());
            };
            let mut server: Server<_> = server?.with_settings(settings);
            options.start_recording(&mut server)?;
            let client = self.link.connect_local(server.local_channel(), identity);
            let server = LocalServer::new(server.spawn(), addresses, &window.exit);
            window.play::<A>(client, Role::Host(server)).await
        })
    }
}

impl Join {
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        self.window.open::<A>(async move |window| {
            let identity = self.player.identity(self.password.as_deref())?;
            let channel = self.trust.connect(&self.address);
            let mut client = self.link.log_in(channel, identity, 0);
            if let Some(rate) = self.update_rate {
                // A link that has failed already says why on the screen.
                client.limit_update_rate(rate.get()).ok();
            }
            window.play::<A>(client, Role::Guest { note: None }).await
        })
    }
}

impl PlayerArgs {
    fn identity(self, password: Option<&str>) -> Result<Identity, Failure> {
        let user = || env::var("USER").or_else(|_| env::var("USERNAME")).ok();
        let name = self.name.or_else(user).unwrap_or_else(|| "player".into());
        let secret = self
            .secret
            .map_or_else(Secret::load_default, Secret::load_or_create)?;
        Ok(link::identity(name, password).with_secret(secret))
    }
}
