use std::time::Duration;

use macroquad::prelude::*;
use tilewire::channel::Privacy;
use tilewire::{ActError, Client, ClientEvent, Encode, Game};

use super::overlay::Overlay;
use super::spectator::{self, Spectator};
use super::{Chat, panel};
use crate::game::platform::{self, Exit, LocalServer, explain};
use crate::game::{App, Failure, Screen};

const OPEN_LINK: &str = "You are a guest, and nothing is saved: this link is not private.";
const PLAYER_KEYS: &[(&str, &str)] = &[("Enter", "chat")];
const HOST_KEYS: &[(&str, &str)] = &[
    ("Enter", "chat, or a console command such as /help"),
    ("P", "pause"),
    ("F2", platform::F2),
];
const WINDOW_KEYS: &[(&str, &str)] = &[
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
    #[cfg_attr(
        target_os = "unknown",
        expect(dead_code, reason = "a page plays no replay")
    )]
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
}

impl<A: App> Session<A> {
    pub(super) fn new(client: Client<A::Game>, role: Role<A::Game>, shows_overlay: bool) -> Self {
        let mut chat = Chat::new(!matches!(role, Role::Spectator(_)));
        chat.announce("F1 shows the keys");
        Self {
            client,
            role,
            screen: A::Screen::new(),
            chat,
            said: None,
            overlay: Overlay::new(shows_overlay),
            shows_help: false,
        }
    }

    pub(super) fn run_frame(&mut self, elapsed: Duration) {
        for line in self.chat.update(elapsed) {
            self.enter(line);
        }
        if !self.chat.has_keyboard() {
            self.control();
        }
        let elapsed = match &mut self.role {
            Role::Host(server) => server.keep_up(elapsed),
            Role::Guest { .. } | Role::Spectator(_) => elapsed,
        };
        self.update(elapsed);
        self.draw(elapsed);
    }

    /// Whether the user has read why the link ended.
    pub(super) fn is_dismissed(&self) -> bool {
        self.client.disconnect_reason().is_some() && is_key_pressed(KeyCode::Escape)
    }

    /// Whether a window that is asked to close may do so: not while its world cannot be saved.
    pub(super) fn try_stop(&mut self, exit: &Exit) -> bool {
        match &mut self.role {
            Role::Host(server) => server.try_stop(exit),
            Role::Guest { .. } | Role::Spectator(_) => true,
        }
    }

    /// Stops the own server, if there is one. Never having got into the game is a failure too.
    pub(super) fn finish(self) -> Result<(), Failure> {
        if let Role::Host(server) = self.role {
            server.stop()?;
        }
        match self.client.disconnect_reason() {
            Some(reason) if self.client.player().is_none() => Err(explain(reason).into()),
            _ => Ok(()),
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

    fn update(&mut self, elapsed: Duration) {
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
        let is_busy = self.chat.has_keyboard() || self.client.is_paused();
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
            ClientEvent::Joined(player) => self.chat.announce(&format!("{} joined", player.name)),
            ClientEvent::Left(player) => self.chat.announce(&format!("{} left", player.name)),
            ClientEvent::Said(text) => self.chat.announce(&format!("[server] {text}")),
            ClientEvent::Disconnected(reason) => log::warn!("disconnected: {reason}"),
            _ => {}
        }
    }

    fn draw(&mut self, elapsed: Duration) {
        clear_background(panel::BACKDROP);
        if self.client.clock().is_some() {
            let viewport = self.screen.draw(&self.client, elapsed);
            set_default_camera();
            self.overlay.draw_boxes(&self.client, viewport);
        }
        self.draw_notices();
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
    }

    /// The title and the paragraphs that cover the game, if anything stands in its way.
    fn notice(&self) -> Option<(&'static str, Vec<String>)> {
        let host = self.role.host();
        if let Some(reason) = self.client.disconnect_reason() {
            Some(("Disconnected", vec![explain(reason), Exit::HINT.into()]))
        } else if let Some(error) = host.and_then(LocalServer::why_not_stopped) {
            let advice = "The window closes as soon as a save works. Close it again to lose the unsaved play.";
            Some(("Not saved", vec![error.into(), advice.into()]))
        } else if self.client.clock().is_none() {
            Some(("Connecting", vec![]))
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

    fn draw_notices(&self) {
        let (notice, warning) = (self.notice(), self.warning());
        let mut shown = Vec::new();
        if let Some((title, paragraphs)) = &notice {
            shown.push(*title);
            shown.extend(paragraphs.iter().map(String::as_str));
            panel::notice(title, &shown[1..]);
        }
        if let Some(warning) = &warning {
            shown.push(warning);
            panel::banner(warning);
        }
        platform::publish(Some(&self.client), &shown);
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
