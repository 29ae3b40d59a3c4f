use std::path::PathBuf;
use std::time::Duration;

use tilewire::{Client, ClientEvent, Game, Server, Settings};

use super::{Chat, Loader, MenuFlag, Viewport};

/// Why a program ends with exit code 1. Any error converts into it with `?`, and so does a string.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A game as a program: implement it for the game's own flags, and call [`main`](super::main).
///
/// `play` and `serve` take these flags, and a page takes them from its address. Flatten a
/// [`RateArgs`](crate::RateArgs) with the game's default rates into them.
pub trait App: clap::Args + Send + 'static {
    /// The binary's name, which is also the window's title.
    const NAME: &'static str;
    /// One line for `--help`.
    const ABOUT: &'static str;
    /// The game's own keys and what they do, for the help that F1 shows. Enter, Esc, P and F1 to
    /// F6 are the shell's.
    const KEYS: &'static [(&'static str, &'static str)];
    /// Those of the game's flags that the menu offers before a game starts.
    const MENU: &'static [MenuFlag] = &[];
    /// A console command that runs once a player has entered a game on its own server.
    const HOST_COMMAND: Option<&'static str> = None;

    /// The rules. They take no flags, so that `join` and `replay` need none.
    type Game: Game + Default;
    /// What a window shows.
    type Screen: Screen<Self::Game>;
    /// What `bots` runs.
    type Bot: Bot<Self::Game>;

    /// Makes or opens the server, natively away from the window's thread.
    fn server(self, loader: &Loader<'_>) -> Result<Server<Self::Game>, Failure>;

    /// Where [`Loader::open`] keeps the world, if anywhere: a folder, or in a page its name in the
    /// browser's storage. [`data_path`](super::data_path) gives one that suits both.
    fn world_path(&self) -> Result<Option<PathBuf>, Failure> {
        Ok(None)
    }

    /// The server's settings, before `--max-players` and `--password` are laid over them.
    fn settings(&self) -> Settings {
        Settings::new()
    }

    /// The action that says a typed line to everyone, if the game has chat.
    fn chat(_text: String) -> Option<<Self::Game as Game>::Action> {
        None
    }
}

/// The window's side of a game. Each frame runs `input`, then `event` for what has happened, and
/// then `draw`.
pub trait Screen<G: Game> {
    /// Runs when the window is open, so it can make textures. There is a new screen whenever a
    /// replay jumps or the map changes, so no cache outlives its world.
    fn new() -> Self;

    /// Turns keys and mouse into the held input, and into [actions](Client::act).
    ///
    /// It runs only while the player is in the game and can play. While the player types, in the
    /// menu, in a pause and in a replay the input is the default one. Read the keys with
    /// `tilewire_keys`, so that they work on every layout.
    fn input(&mut self, client: &mut Client<G>) -> G::Input;

    /// Closes whatever the game has open, such as a bag, and says whether anything was. Esc calls
    /// it, and otherwise opens the menu.
    fn close(&mut self) -> bool {
        false
    }

    /// Takes an event. The shell itself shows joins, leaves, `say` and disconnects.
    fn event(&mut self, event: ClientEvent<G>, client: &Client<G>, chat: &mut Chat);

    /// Draws a frame that comes `elapsed` after the last, and says which part of the world it
    /// shows. It runs once the first update has come; [`Client::me`] is still `None` in a replay
    /// while nobody plays.
    ///
    /// The shell draws over it: chat at the bottom left, above the lowest 70 pixels, and the
    /// overlay at the top right.
    fn draw(&mut self, client: &Client<G>, elapsed: Duration) -> Viewport;
}

/// A player with no display. Hundreds share a thread, so it should think little.
pub trait Bot<G: Game> {
    /// Each bot of a run has another `seed`.
    fn new(seed: u64) -> Self;

    /// Chooses the held input and [acts](Client::act), `elapsed` after the last time: 30 times a
    /// second by default, and only while [`Client::body`] is `Some`.
    fn think(&mut self, client: &mut Client<G>, elapsed: Duration) -> G::Input;
}
