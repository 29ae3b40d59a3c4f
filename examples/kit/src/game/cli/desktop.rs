//! How a native program starts a game, for the command line and for the menu alike.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::{fs, io, mem};

use clap::Parser;
use tilewire::lan::{Finder, LanGame};
use tilewire::{Client, Identity, Secret, Server, Settings};
use tilewire_host::{Options, SimulatedLink};

use super::link::{self, TrustArgs};
use super::window::load;
use crate::game::menu::{JoinOrder, Lan, Listed, PlayOrder};
use crate::game::platform::{Home, LocalServer};
use crate::game::window::shell::{Entry, Launcher};
use crate::game::window::{Role, Window};
use crate::game::{App, Failure, Loader};

/// What the command line has said that holds for every game of this run.
#[derive(Default)]
pub(super) struct Desktop {
    secret: Option<PathBuf>,
    link: SimulatedLink,
    /// For the first link alone.
    trust: TrustArgs,
    update_rate: Option<NonZeroU32>,
    finder: Option<io::Result<Finder>>,
}

/// The flags that the menu fills in.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct MenuFlags<A: App> {
    #[command(flatten)]
    app: A,
    #[command(flatten)]
    options: Options,
}

impl Desktop {
    pub(super) fn new(secret: Option<PathBuf>, link: SimulatedLink) -> Self {
        Self {
            secret,
            link,
            ..Self::default()
        }
    }

    pub(super) fn joining(self, trust: TrustArgs, update_rate: Option<NonZeroU32>) -> Self {
        Self {
            trust,
            update_rate,
            ..self
        }
    }

    /// Starts a server with the player on it. `None` if the window is closed first.
    pub(super) async fn start<A: App>(
        &self,
        window: &Window,
        app: A,
        options: Options,
        name: String,
    ) -> Result<Option<(Client<A::Game>, LocalServer<A::Game>)>, Failure> {
        let (identity, addresses) = (self.identity(name, None)?, options.addresses()?);
        let settings = options.settings(app.settings());
        let settings = (options.load_key()?.into_iter()).fold(settings, Settings::key);
        let home = Home::new(app.world_path()?);
        let server = load(window, move |bar| app.server(&Loader::new(&home, bar)));
        let Some(server) = server.await else {
            return Ok(None);
        };
        let mut server: Server<_> = server?.with_settings(settings);
        options.start_recording(&mut server)?;
        let client = link::connect_local(self.link, server.local_channel(), identity);
        let server = LocalServer::new(server.spawn(), addresses, &window.exit);
        Ok(Some((client, server)))
    }

    fn identity(&self, name: String, password: Option<&str>) -> Result<Identity, Failure> {
        let secret =
            (self.secret.clone()).map_or_else(Secret::load_default, Secret::load_or_create)?;
        Ok(link::identity(name, password).with_secret(secret))
    }
}

impl<A: App> Launcher<A> for Desktop {
    async fn play(
        &mut self,
        window: &Window,
        order: PlayOrder,
    ) -> Result<Option<Entry<A::Game>>, Failure> {
        let MenuFlags::<A> { app, options } = MenuFlags::try_parse_from(order.arguments)?;
        if let Some(folder) = options.record.as_ref().and_then(|file| file.parent()) {
            fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        }
        let Some((client, mut server)) = self.start(window, app, options, order.name).await? else {
            return Ok(None);
        };
        if order.is_hosting {
            server.open().map_err(|error| match error.kind() {
                io::ErrorKind::AddrInUse => "Another program has that port. Choose another.".into(),
                _ => format!("The game cannot be opened to others: {error}."),
            })?;
        }
        Ok(Some((client, Role::Host(server))))
    }

    fn join(&mut self, order: JoinOrder, _: Option<Identity>) -> Result<Entry<A::Game>, Failure> {
        let identity = self.identity(order.name, order.password.as_deref())?;
        let channel = mem::take(&mut self.trust).connect(&order.address);
        let mut client = self.link.log_in(A::Game::default(), channel, identity, 0);
        if let Some(rate) = self.update_rate {
            // A link that has failed already says why on the screen.
            client.limit_update_rate(rate.get()).ok();
        }
        Ok((client, Role::Guest { note: None }))
    }

    fn lan(&mut self, is_wanted: bool) -> Lan {
        if !is_wanted {
            self.finder = None;
            return Ok(Vec::new());
        }
        match self
            .finder
            .get_or_insert_with(Client::<A::Game>::find_on_lan)
        {
            Ok(finder) => Ok(finder.games().into_iter().map(listed).collect()),
            Err(error) => Err(error.kind().to_string()),
        }
    }
}

fn listed(game: LanGame) -> Listed {
    Listed {
        name: game.name,
        address: game.address.to_string(),
        players: game.players,
        max_players: game.max_players,
        has_password: game.has_password,
        is_same_version: game.is_same_version,
        ping: game.ping,
    }
}
