use std::time::Duration;

use macroquad::prelude::*;
use tilewire::channel::Privacy;
use tilewire::{ActError, Client, ClientEvent, Encode, Game};
use tilewire_keys::is_key_pressed;

use super::overlay::Overlay;
use super::spectator::{self, Spectator};
use super::{Chat, panel};
use crate::game::platform::{self, Exit, LocalServer};
use crate::game::typing::Key;
use crate::game::{App, Failure, Screen};

const OPEN_LINK: &str = "You are a guest, and nothing is saved: this link is not private.";
const PLAYER_KEYS: &[(&str, &str)] = &[("Enter", "chat")];
const HOST_KEYS: &[(&str, &str)] = &[
    ("Enter", "chat, or a console command such as /help"),
    ("P", "pause"),
    ("F2", platform::F2),
];
const WINDOW_KEYS: &[(&str, &str)] = &[
    ("Esc", "close what is open, or the menu"),
    ("F1", "this help"),
    ("F3", "overlay"),
    ("F4, F5, F6", "prediction, interpolation, collision boxes"),
];

/// What the window's user is to the game.
pub(in crate::game) enum Role<G: Game> {
    Host(LocalServer<G>),
    Guest {
        /// Why the server will not keep this player, if that is known beforehand.
        note: Option<String>,
    },
    Spectator(Spectator),
}

/// One client in a window, frame by frame.
pub(super) struct Session<A: App> {
    client: Client<A::Game>,
    role: Role<A::Game>,
    screen: A::Screen,
    chat: Chat,
    /// The action of the latest line of chat, encoded, to know it by if it is refused.
    said: Option<Vec<u8>>,
    overlay: Overlay,
    shows_help: bool,
    /// Whether the chat or the menu has had the keyboard at any time in this frame.
    are_keys_taken: bool,
    is_under_menu: bool,
    /// Whether it was the menu that paused the game, which then goes on when the menu closes.
    is_paused_by_menu: bool,
    /// How much time the last update was for.
    elapsed: Duration,
}

impl<A: App> Session<A> {
    pub(super) fn new(client: Client<A::Game>, role: Role<A::Game>, shows_overlay: bool) -> Self {
        let mut chat = Chat::new(!matches!(role, Role::Spectator(_)));
        chat.announce("F1 shows the keys, and Esc the menu");
        if let Some(opening) = role.host().and_then(LocalServer::opening) {
            chat.announce(opening);
        }
        Self {
            client,
            role,
            screen: A::Screen::new(),
            chat,
            said: None,
            overlay: Overlay::new(shows_overlay),
            shows_help: false,
            are_keys_taken: false,
            is_under_menu: false,
            is_paused_by_menu: false,
            elapsed: Duration::ZERO,
        }
    }

    pub(super) fn client(&self) -> &Client<A::Game> {
        &self.client
    }

    pub(super) fn is_typing(&self) -> bool {
        self.chat.is_typing()
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.role, Role::Spectator(_))
    }

    /// Comes before the frame's keys.
    pub(super) fn begin_frame(&mut self, is_menu_open: bool) {
        self.are_keys_taken = is_menu_open || self.chat.is_typing();
    }

    /// Says whether the key went to the chat, or closed something.
    pub(super) fn take_key(&mut self, key: &Key) -> bool {
        if self.chat.take_key(key) {
            self.are_keys_taken = true;
            return true;
        }
        *key == Key::Escape && (std::mem::take(&mut self.shows_help) || self.screen.close())
    }

    pub(super) fn update(&mut self, elapsed: Duration, is_menu_open: bool) {
        for line in self.chat.update(elapsed) {
            self.enter(line);
        }
        self.follow_menu(is_menu_open);
        if !self.are_keys_taken {
            self.control();
        }
        self.elapsed = match &mut self.role {
            Role::Host(server) => server.keep_up(elapsed),
            Role::Guest { .. } | Role::Spectator(_) => elapsed,
        };
        self.update_client(self.elapsed);
    }

    pub(super) fn show_keys(&mut self) {
        self.shows_help = true;
    }

    /// What [`Self::share`] would do, if the player is the host.
    pub(super) fn share_label(&self) -> Option<&'static str> {
        self.role.host()?.share_label()
    }

    pub(super) fn share(&mut self) {
        if let Role::Host(server) = &mut self.role {
            self.chat.announce(&server.share());
        }
    }

    /// Says why leaving would lose something, if it would.
    pub(super) fn save_to_leave(&self) -> Result<(), String> {
        self.role.host().map_or(Ok(()), LocalServer::save_to_leave)
    }

    /// Whether a window that is asked to close may do so: not while its world cannot be saved.
    pub(super) fn try_stop(&mut self, exit: &Exit) -> bool {
        match &mut self.role {
            Role::Host(server) => server.try_stop(exit),
            Role::Guest { .. } | Role::Spectator(_) => true,
        }
    }

    /// Stops the own server, or tells another that the player has left.
    pub(super) fn finish(mut self) -> Result<(), Failure> {
        match self.role {
            Role::Host(server) => server.stop()?,
            Role::Guest { .. } => self.client.quit(),
            Role::Spectator(_) => {}
        }
        Ok(())
    }

    /// Under the menu a replay stands still, and so does a game that nobody else can be in.
    fn follow_menu(&mut self, is_open: bool) {
        self.are_keys_taken |= is_open;
        if std::mem::replace(&mut self.is_under_menu, is_open) == is_open {
            return;
        }
        if let Some(playback) = self.client.playback() {
            // The replay's controls set it again once they have the keys.
            playback.set_speed(0.0);
        }
        if let Some(server) = self.role.host() {
            let pauses = is_open && !server.has_been_shared() && !self.client.is_paused();
            if std::mem::replace(&mut self.is_paused_by_menu, pauses) != pauses {
                server.set_paused(pauses);
            }
        }
    }

    fn enter(&mut self, line: String) {
        let answer = match (line.strip_prefix('/'), &self.role) {
            (Some(command), Role::Host(server)) => server.command(command),
            (Some(_), _) => "Only the host can run commands".into(),
            (None, _) => match A::chat(line).map(|action| self.say(action)) {
                Some(Ok(())) => return,
                Some(Err(error)) => format!("Not sent: {error}"),
                None => "This game has no chat".into(),
            },
        };
        self.chat.announce(&answer);
    }

    fn say(&mut self, action: <A::Game as Game>::Action) -> Result<(), ActError> {
        self.said = encoded(&action);
        self.client.act(action)
    }

    /// Follows the shell's own keys.
    fn control(&mut self) {
        self.shows_help ^= is_key_pressed(KeyCode::F1);
        self.overlay.control(&mut self.client);
        let [pause, share] = [KeyCode::P, KeyCode::F2].map(is_key_pressed);
        match &mut self.role {
            Role::Host(server) if share => self.chat.announce(&server.share()),
            Role::Host(server) if pause => server.set_paused(!self.client.is_paused()),
            Role::Guest { .. } if pause || share => self.chat.announce("Only the host can do that"),
            Role::Host(_) | Role::Guest { .. } => {}
            Role::Spectator(spectator) => {
                match self
                    .client
                    .playback()
                    .map(|playback| spectator.control(playback))
                {
                    Some(Ok(true)) => self.screen = A::Screen::new(),
                    Some(Err(error)) => self.chat.announce(&error.to_string()),
                    Some(Ok(false)) | None => {}
                }
            }
        }
    }

    fn update_client(&mut self, elapsed: Duration) {
        let input = if self.can_play() {
            self.screen.input(&mut self.client)
        } else {
            Default::default()
        };
        let (followed, started) = (self.client.player(), platform::now());
        let events = self.client.update(elapsed, input);
        let (work, host) = (platform::now() - started, self.role.host());
        self.overlay.measure(elapsed, work, &self.client, host);
        if matches!(self.role, Role::Spectator(_)) && self.client.player() != followed {
            self.screen = A::Screen::new();
        }
        for event in events {
            if matches!(event, ClientEvent::WorldReplaced) {
                self.screen = A::Screen::new();
            }
            self.announce(&event);
            self.screen.event(event, &self.client, &mut self.chat);
        }
    }

    fn can_play(&self) -> bool {
        let is_in_game = self.client.body().is_some() && self.client.disconnect_reason().is_none();
        let is_busy = self.are_keys_taken || self.client.is_paused();
        is_in_game && !is_busy && !matches!(self.role, Role::Spectator(_))
    }

    fn announce(&mut self, event: &ClientEvent<A::Game>) {
        match event {
            ClientEvent::Connected(_) => {
                if let (Some(command), Some(server)) = (A::HOST_COMMAND, self.role.host()) {
                    self.chat.announce(&server.command(command));
                }
            }
            ClientEvent::Denied(action) if encoded(action) == self.said => {
                self.chat.announce("Not sent: too many lines at once");
            }
            // The own player joins each room that it enters.
            ClientEvent::Joined(player) if Some(player.id) == self.client.player() => {}
            ClientEvent::Joined(player) => self.chat.announce(&format!("{} joined", player.name)),
            ClientEvent::Left(player) => self.chat.announce(&format!("{} left", player.name)),
            ClientEvent::Said(text) => self.chat.announce(&format!("[server] {text}")),
            ClientEvent::Disconnected(reason) => log::warn!("disconnected: {reason}"),
            _ => {}
        }
    }

    /// Returns the words of the notices that it has drawn.
    pub(super) fn draw(&mut self) -> Vec<String> {
        clear_background(panel::BACKDROP);
        if self.client.clock().is_some() {
            let viewport = self.screen.draw(&self.client, self.elapsed);
            set_default_camera();
            self.overlay.draw_boxes(&self.client, viewport);
        }
        let said = self.draw_notices();
        if let (Role::Spectator(spectator), Some(playback)) = (&self.role, self.client.playback()) {
            spectator.draw(playback);
        }
        self.chat.draw();
        self.overlay.draw(&self.client);
        if self.shows_help {
            let keys = match self.role {
                Role::Host(_) => [A::KEYS, HOST_KEYS, WINDOW_KEYS].concat(),
                Role::Guest { .. } => [A::KEYS, PLAYER_KEYS, WINDOW_KEYS].concat(),
                Role::Spectator(_) => [spectator::KEYS, WINDOW_KEYS].concat(),
            };
            panel::table(&[&keys, platform::KEYS].concat(), vec2(0.5, 0.5));
        }
        said
    }

    /// The title and the paragraphs that cover the game, if anything stands in its way.
    fn notice(&self) -> Option<(&'static str, Vec<String>)> {
        let host = self.role.host();
        if self.is_under_menu {
            None
        } else if let Some(error) = host.and_then(LocalServer::why_not_stopped) {
            let advice = "The window closes as soon as a save works. Close it again to lose the unsaved play.";
            Some(("Not saved", vec![error.into(), advice.into()]))
        } else if self.client.clock().is_none() {
            Some(("Connecting", vec![]))
        } else if let Some(silence) = self.client.server_silence() {
            let wait = format!("Waiting for it: {} s", silence.as_secs_f32().round());
            Some((
                "The server is silent",
                vec![wait, "Esc opens the menu".into()],
            ))
        } else if self.client.is_paused() {
            let hint = host.map_or("by the server", |_| "P resumes");
            Some(("Paused", vec![hint.into()]))
        } else {
            None
        }
    }

    /// Why this play will not last, if it will not.
    fn warning(&self) -> Option<String> {
        match &self.role {
            Role::Host(server) => server.warning(),
            Role::Guest { .. } if self.client.clock().is_none() => None,
            Role::Guest { .. } if self.client.privacy() == Privacy::Open => Some(OPEN_LINK.into()),
            Role::Guest { note } => note.clone(),
            Role::Spectator(_) => None,
        }
    }

    fn draw_notices(&self) -> Vec<String> {
        let mut said = Vec::new();
        if let Some((title, paragraphs)) = self.notice() {
            panel::notice(
                title,
                &Vec::from_iter(paragraphs.iter().map(String::as_str)),
            );
            said.push(title.into());
            said.extend(paragraphs);
        }
        if let Some(warning) = self.warning() {
            panel::banner(&warning);
            said.push(warning);
        }
        said
    }
}

fn encoded(value: &impl Encode) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    tilewire::codec::encode(value, &mut bytes).ok()?;
    Some(bytes)
}

impl<G: Game> Role<G> {
    fn host(&self) -> Option<&LocalServer<G>> {
        match self {
            Self::Host(server) => Some(server),
            Self::Guest { .. } | Self::Spectator(_) => None,
        }
    }
}
