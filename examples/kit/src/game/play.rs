//! The two ways to play in a window: on a server in this process, or on another.

use std::env;
use std::path::PathBuf;

use tilewire::{Identity, Secret, Server};
use tilewire_host::Options;

use super::link::{self, LinkArgs};
use super::paths::{data_folder, path_parser};
use super::window::{LocalServer, Role, WindowArgs};
use super::{App, Failure};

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
    /// The server. The default port is 7777
    #[arg(value_name = "HOST[:PORT]")]
    address: String,

    /// The server's password
    #[arg(long)]
    password: Option<String>,

    /// Asks for at most this many updates per second [default: as many as the server sends]
    #[arg(long, visible_alias = "cl-updaterate", value_name = "HZ")]
    update_rate: Option<std::num::NonZeroU32>,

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
    /// tilewire/secret in your data folder]
    #[arg(long, value_name = "FILE", value_parser = path_parser())]
    secret: Option<PathBuf>,
}

impl<A: App> Play<A> {
    pub(super) fn run(self) -> Result<(), Failure> {
        let options = self.options.with_config_file()?;
        let addresses = options.addresses()?;
        self.window.open::<A>(async move |window| {
            let identity = self.player.identity(None)?;
            let Some(server) = window.load(|progress| self.app.server(progress)).await else {
                return Ok(());
            };
            let mut server: Server<_> = server?.with_settings(options.settings(A::settings()));
            options.start_recording(&mut server)?;
            let client = self.link.connect_local(server.local_channel(), identity);
            let server = LocalServer::new(server.spawn(), addresses);
            window.play::<A>(client, Role::Host(server)).await
        })
    }
}

impl Join {
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        self.window.open::<A>(async move |window| {
            let identity = self.player.identity(self.password.as_deref())?;
            let mut client = self.link.connect(&self.address, identity, 0);
            if let Some(rate) = self.update_rate {
                // A link that has failed already says why on the screen.
                client.limit_update_rate(rate.get()).ok();
            }
            window.play::<A>(client, Role::Guest).await
        })
    }
}

impl PlayerArgs {
    fn identity(self, password: Option<&str>) -> Result<Identity, Failure> {
        let user = || env::var("USER").or_else(|_| env::var("USERNAME")).ok();
        let name = self.name.or_else(user).unwrap_or_else(|| "player".into());
        let usual = || Some(data_folder()?.join("secret"));
        let path = self.secret.or_else(usual);
        let path = path.ok_or("there is no home folder to keep a secret in; give --secret FILE")?;
        Ok(link::identity(name, password).with_secret(Secret::load_or_create(path)?))
    }
}
