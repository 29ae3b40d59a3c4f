//! The address, from which a page starts: it names a server or none, and carries the flags. With
//! neither, the page opens the menu.

use std::path::Path;
use std::pin::pin;
use std::process::ExitCode;
use std::task::{Context, Poll, Waker};

use clap::{CommandFactory, Parser};
use macroquad::prelude::*;
use tilewire::web::{download, page_address};
use tilewire::{Client, Game, Identity, Secret};

use super::menu::{JoinOrder, PlayOrder};
use super::platform::{self, Exit, Home, LocalServer};
use super::window::shell::{Entry, Launcher, Shell};
use super::window::{self, Role, Window, panel};
use super::{App, Failure, Loader};

const WAY_OUT: &str = "Esc opens the menu";

#[derive(Parser)]
#[command(
    no_binary_name = true,
    args_override_self = true,
    disable_help_flag = true
)]
struct PageFlags<A: App> {
    #[command(flatten)]
    app: A,
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    password: Option<String>,
    #[arg(long)]
    overlay: bool,
}

/// Starts the game `A` as the page's address asks. The browser then calls it for each frame.
pub fn main<A: App>() -> ExitCode {
    let mut conf = window::conf(A::NAME);
    conf.miniquad_conf.high_dpi = true;
    macroquad::Window::from_config(conf, async {
        refuse_password_in_query::<A>().await;
        platform::report_to_console();
        let arguments = PageFlags::<A>::arguments_in_address();
        let flags = PageFlags::<A>::from_arguments(&arguments);
        let given = flags.as_ref().ok();
        let window = Window {
            exit: Exit,
            shows_overlay: given.is_some_and(|flags| flags.overlay),
        };
        let name = given.and_then(|flags| flags.name.clone());
        let mut shell = Shell::<A, _>::new(window, Browser, name);
        match (flags, page_address()) {
            (Err(error), _) => shell.enter(Err(error)),
            (Ok(flags), Some(address)) => shell.join(&address, flags.password.as_deref()).await,
            (Ok(_), None) if arguments.is_empty() => {}
            (Ok(flags), None) => {
                let entry = host(flags.app, shell.menu.name().into()).await;
                shell.enter(entry);
            }
        }
        // It would return only if a page could close itself.
        shell.run().await.ok();
    });
    ExitCode::SUCCESS
}

impl<A: App> PageFlags<A> {
    /// `?seed=2&overlay` is `--seed=2 --overlay`. Hosts add names of their own, which are skipped.
    fn arguments_in_address() -> Vec<String> {
        let (known, parameters) = (Self::command(), platform::parameters());
        let flag = |[name, value]: &[String; 2]| {
            let mut flags = known.get_arguments();
            let flag = flags.find(|flag| flag.get_long() == Some(name))?;
            match flag.get_action().takes_values() {
                true => Some(format!("--{name}={value}")),
                false => (!matches!(&**value, "0" | "false")).then(|| format!("--{name}")),
            }
        };
        parameters.as_chunks().0.iter().filter_map(flag).collect()
    }

    fn from_arguments(arguments: &[String]) -> Result<Self, Failure> {
        Self::try_parse_from(arguments).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default();
            cause.replace("error: ", "In the page's address: ").into()
        })
    }
}

struct Browser;

impl<A: App> Launcher<A> for Browser {
    async fn play(
        &mut self,
        _: &Window,
        order: PlayOrder,
    ) -> Result<Option<Entry<A::Game>>, Failure> {
        let flags = PageFlags::<A>::from_arguments(&order.arguments)?;
        host(flags.app, order.name).await
    }

    fn join(
        &mut self,
        order: JoinOrder,
        earlier: Option<Identity>,
    ) -> Result<Entry<A::Game>, Failure> {
        let no_secret = Secret::load_default().err();
        let note = no_secret.map(|cause| format!("You are a guest, and nothing is saved: {cause}"));
        let mut identity = match note {
            Some(_) => Identity::guest(order.name),
            None => Identity::new(order.name),
        };
        if let Some(password) = order.password {
            identity = identity.with_password(password);
        }
        // Only so does a guest get its player back.
        let identity = earlier.unwrap_or(identity);
        let client = Client::connect(A::Game::default(), order.address, identity);
        Ok((client, Role::Guest { note }))
    }

    fn pick_replay(&mut self) {
        platform::pick_file();
    }

    fn picked_replay(&mut self) -> Option<Vec<u8>> {
        platform::take_picked_file()
    }
}

/// `None` if the player goes to the menu instead.
async fn host<A: App>(app: A, name: String) -> Result<Option<Entry<A::Game>>, Failure> {
    let home = match app.world_path()? {
        Some(path) => wait_for_home::<A>(&path).await,
        None => Some(Home::default()),
    };
    let Some(home) = home else {
        return Ok(None);
    };
    // The page stands still while the world is made, so this frame stays.
    panel::progress("Making the world", 0.0);
    next_frame().await;
    let settings = app.settings();
    let mut server = match (app.server(&Loader::new(&home, &|_| ())), home.saved()) {
        (Ok(server), _) => server.with_settings(settings),
        (Err(error), None) => return Err(error),
        (Err(error), Some(saved)) => {
            while !is_key_pressed(KeyCode::Escape) {
                if is_key_pressed(KeyCode::F2) {
                    download(&format!("{}.save", A::Game::NAME), saved);
                }
                let advice = "The saved world is as it was. F2 downloads it.";
                show::<A>("Cannot start", &[&error.to_string(), advice, WAY_OUT]).await;
            }
            return Ok(None);
        }
    };
    let client = server.connect_local(name.as_str());
    Ok(Some((
        client,
        Role::Host(LocalServer::new(server, home, name)),
    )))
}

async fn wait_for_home<A: App>(path: &Path) -> Option<Home> {
    let mut is_in_use = false;
    let mut attempt = pin!(Home::take(path));
    loop {
        // Macroquad's own waker panics, and every frame polls anyway.
        match attempt
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(Ok(home)) => return Some(home),
            Poll::Ready(Err(_)) => {
                is_in_use = true;
                attempt.set(Home::take(path));
            }
            Poll::Pending if is_in_use && is_key_pressed(KeyCode::Escape) => return None,
            Poll::Pending if is_in_use => {
                let advice = "This world is open in another tab. Close that one to play here.";
                show::<A>("Waiting", &[advice, WAY_OUT]).await;
            }
            Poll::Pending => show::<A>("Opening the world", &[]).await,
        }
    }
}

/// A browser sends the query to the page's host, whose log keeps it. The fragment stays here.
async fn refuse_password_in_query<A: App>() {
    let mut names = platform::parameters().into_iter().step_by(2);
    if names.any(|name| name == "password") && tilewire::web::page_field("password").is_none() {
        let advice = "The page's host sees a password after the ?. Put it after the # instead.";
        loop {
            show::<A>("Cannot start", &[advice]).await;
        }
    }
}

/// Shows a notice, and nothing else, for one frame.
async fn show<A: App>(title: &str, paragraphs: &[&str]) {
    clear_background(panel::BACKDROP);
    panel::notice(title, paragraphs);
    let said = [&title].into_iter().chain(paragraphs).map(|&it| it.into());
    platform::publish::<A::Game>(None, &Vec::from_iter(said), false);
    next_frame().await;
}
