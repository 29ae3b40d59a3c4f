//! The address, from which a page starts: it names a server or none, and carries the flags.

use std::path::Path;
use std::pin::pin;
use std::process::ExitCode;
use std::task::{Context, Poll, Waker};

use clap::{CommandFactory, Parser};
use macroquad::prelude::*;
use tilewire::web::{download, page_address};
use tilewire::{Client, Game, Identity, Secret};

use super::platform::{self, Exit, Home, LocalServer};
use super::window::{self, Role, Window, panel};
use super::{App, Failure, Loader};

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
        let flags = PageFlags::<A>::from_address();
        let window = Window::new(Exit, flags.as_ref().is_ok_and(|flags| flags.overlay));
        if let Err(error) = async { flags?.run(window).await }.await {
            loop {
                show::<A>("Cannot start", &[&error.to_string()]).await;
            }
        }
    });
    ExitCode::SUCCESS
}

impl<A: App> PageFlags<A> {
    /// `?seed=2&overlay` is `--seed=2 --overlay`. Hosts add names of their own, which are skipped.
    fn from_address() -> Result<Self, Failure> {
        let (known, parameters) = (Self::command(), platform::parameters());
        let flag = |[name, value]: &[String; 2]| {
            let mut flags = known.get_arguments();
            let flag = flags.find(|flag| flag.get_long() == Some(name))?;
            match flag.get_action().takes_values() {
                true => Some(format!("--{name}={value}")),
                false => (!matches!(&**value, "0" | "false")).then(|| format!("--{name}")),
            }
        };
        Self::try_parse_from(parameters.as_chunks().0.iter().filter_map(flag)).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default();
            cause.replace("error: ", "In the page's address: ").into()
        })
    }

    async fn run(self, window: Window) -> Result<(), Failure> {
        let (client, role) = match page_address() {
            Some(address) => self.join(&address),
            None => self.host().await?,
        };
        window.play::<A>(client, role).await
    }

    fn join(self, address: &str) -> (Client<A::Game>, Role<A::Game>) {
        let name = self.name.unwrap_or_else(platform::remembered_name);
        let no_secret = Secret::load_default().err();
        let note = no_secret.map(|cause| format!("You are a guest, and nothing is saved: {cause}"));
        let mut identity = match note {
            Some(_) => Identity::guest(name),
            None => Identity::new(name),
        };
        if let Some(password) = self.password {
            identity = identity.with_password(password);
        }
        let client = Client::connect(A::Game::default(), address, identity);
        (client, Role::Guest { note })
    }

    async fn host(self) -> Result<(Client<A::Game>, Role<A::Game>), Failure> {
        let home = match self.app.world_path()? {
            Some(path) => wait_for_home::<A>(&path).await,
            None => Home::default(),
        };
        // The page stands still while the world is made, so this frame stays.
        panel::progress("Making the world", 0.0);
        next_frame().await;
        let settings = self.app.settings();
        let mut server = match (self.app.server(&Loader::new(&home, &|_| ())), home.saved()) {
            (Ok(server), _) => server.with_settings(settings),
            (Err(error), None) => return Err(error),
            (Err(error), Some(saved)) => loop {
                if is_key_pressed(KeyCode::F2) {
                    download(&format!("{}.save", A::Game::NAME), saved);
                }
                let advice = "The saved world is as it was. F2 downloads it.";
                show::<A>("Cannot start", &[&error.to_string(), advice]).await;
            },
        };
        let name = self.name.unwrap_or("player".into());
        let client = server.connect_local(name.as_str());
        Ok((client, Role::Host(LocalServer::new(server, home, name))))
    }
}

async fn wait_for_home<A: App>(path: &Path) -> Home {
    let mut is_in_use = false;
    let mut attempt = pin!(Home::take(path));
    loop {
        // Macroquad's own waker panics, and every frame polls anyway.
        match attempt
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(Ok(home)) => return home,
            Poll::Ready(Err(_)) => {
                is_in_use = true;
                attempt.set(Home::take(path));
            }
            Poll::Pending if is_in_use => {
                let advice = "This world is open in another tab. Close that one to play here.";
                show::<A>("Waiting", &[advice]).await;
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
    platform::publish::<A::Game>(None, &[&[title], paragraphs].concat());
    next_frame().await;
}
