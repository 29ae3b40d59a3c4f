//! The menu and the game in one window, frame by frame.

use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Client, Disconnect, Game, Identity, Replay};

use super::input::{Input, Reader};
use super::menu_view::MenuView;
use super::session::{Role, Session};
use super::spectator::Spectator;
use super::{Window, backdrop};
use crate::game::menu::{Facts, JoinOrder, Lan, Menu, Order, PlayOrder};
use crate::game::typing::Key;
use crate::game::{App, Failure, platform};

const DIMMING: Color = Color::new(0.0, 0.0, 0.0, 0.45);

/// A client that has been started, and what its user is to the game.
pub(in crate::game) type Entry<G> = (Client<G>, Role<G>);

/// Starts what the menu asks for, in the way of the desktop or of a page.
pub(in crate::game) trait Launcher<A: App> {
    /// `None` if the player has given up on the way.
    async fn play(
        &mut self,
        window: &Window,
        order: PlayOrder,
    ) -> Result<Option<Entry<A::Game>>, Failure>;

    /// `earlier` is who the player was, if this same order has led into the game before.
    fn join(
        &mut self,
        order: JoinOrder,
        earlier: Option<Identity>,
    ) -> Result<Entry<A::Game>, Failure>;

    /// The games on the network. It looks for them only while they are wanted.
    fn lan(&mut self, _is_wanted: bool) -> Lan {
        Ok(Vec::new())
    }

    /// Has the player choose a replay outside the window, for [`Self::picked_replay`].
    fn pick_replay(&mut self) {}

    fn picked_replay(&mut self) -> Option<Vec<u8>> {
        None
    }
}

pub(in crate::game) struct Shell<A: App, L> {
    pub(in crate::game) window: Window,
    pub(in crate::game) menu: Menu,
    pub(in crate::game) launcher: L,
    view: MenuView,
    reader: Reader,
    session: Option<Session<A>>,
    /// The latest order to join, and who the player became by it.
    joined: Option<(JoinOrder, Option<Identity>)>,
    /// Why the player got into no game, as long as that is so.
    refusal: Option<Disconnect>,
    has_played: bool,
    last_frame: Duration,
}

impl<A: App, L: Launcher<A>> Shell<A, L> {
    /// `name` is the player's name for this run, if it was given.
    pub(in crate::game) fn new(window: Window, launcher: L, name: Option<String>) -> Self {
        let facts = Facts {
            program: A::NAME,
            about: A::ABOUT,
            flags: A::MENU,
            command: A::augment_args(clap::Command::new(A::NAME)),
            is_desktop: platform::IS_DESKTOP,
            data_folder: platform::data_path("").filter(|_| platform::IS_DESKTOP),
            default_name: platform::default_name(),
            given_name: name,
        };
        Self {
            window,
            menu: Menu::new(facts, platform::Notes),
            launcher,
            view: MenuView::default(),
            reader: Reader::new(),
            session: None,
            joined: None,
            refusal: None,
            has_played: false,
            last_frame: platform::now(),
        }
    }

    /// Goes into a game that runs in this process, or says why not.
    pub(in crate::game) fn enter(&mut self, entry: Result<Option<Entry<A::Game>>, Failure>) {
        match entry {
            Ok(Some(entry)) => {
                self.joined = None;
                self.begin(entry);
                self.menu.entered();
            }
            Ok(None) => {}
            Err(error) => self.menu.failed(error.to_string()),
        }
        // The keys and the time of a long load are not the game's.
        self.reader.read();
        self.last_frame = platform::now();
    }

    pub(in crate::game) async fn join(&mut self, address: &str, password: Option<&str>) {
        if let Some(order) = self.menu.join(address, password) {
            self.carry_out(order).await;
        }
    }

    /// Runs until the window is closed. Returns why the player got into no game, if one was tried.
    pub(in crate::game) async fn run(mut self) -> Result<Option<Disconnect>, Failure> {
        while !self.may_close() {
            if let Some(order) = self.take_input() {
                self.carry_out(order).await;
            }
            if let Some(bytes) = self.launcher.picked_replay()
                && self.session.is_none()
            {
                let replay = Replay::from_bytes(A::Game::default(), bytes);
                self.enter(replay.map_err(Failure::from).and_then(|it| watch(&it)));
            }
            self.menu.found(self.launcher.lan(self.menu.shows_lan()));
            self.run_frame();
            next_frame().await;
        }
        self.session.map_or(Ok(()), Session::finish)?;
        Ok(self.refusal.filter(|_| !self.has_played))
    }

    fn may_close(&mut self) -> bool {
        let exit = &self.window.exit;
        exit.is_wanted() && (self.session.as_mut()).is_none_or(|session| session.try_stop(exit))
    }

    /// Hands each input to what is in front when its turn comes.
    fn take_input(&mut self) -> Option<Order> {
        let was_open = self.menu.is_open();
        if let Some(session) = &mut self.session {
            session.begin_frame(was_open);
        }
        for input in self.reader.read() {
            let order = match (self.menu.page(), input, &mut self.session) {
                (Some(_), Input::Key(key), _) => self.menu.press(&key),
                (Some(page), Input::Press(at), _) => {
                    self.view.press(&page, at);
                    None
                }
                (Some(page), Input::Release(at), _) => {
                    (self.view.release(&page, at)).and_then(|item| self.menu.click(item))
                }
                (Some(_), Input::Wheel(up), _) => {
                    self.view.scroll(up);
                    None
                }
                (None, Input::Key(key), Some(session)) => {
                    if !session.take_key(&key) && key == Key::Escape {
                        self.menu.open_in_game(session.share_label());
                    }
                    None
                }
                (None, ..) => None,
            };
            if order.is_some() {
                return order;
            }
        }
        None
    }

    async fn carry_out(&mut self, order: Order) {
        match (order, &mut self.session) {
            (Order::Play(order), _) => {
                let entry = self.launcher.play(&self.window, order).await;
                self.enter(entry);
            }
            (Order::Join(order), _) => {
                let earlier = self.joined.take().filter(|it| it.0 == order);
                let earlier = earlier.and_then(|it| it.1);
                self.joined = Some((order.clone(), earlier.clone()));
                match self.launcher.join(order, earlier) {
                    Ok(entry) => self.begin(entry),
                    Err(error) => self.menu.failed(error.to_string()),
                }
            }
            (Order::Watch(path), _) => {
                let replay = Replay::open(A::Game::default(), path);
                self.enter(replay.map_err(Failure::from).and_then(|it| watch(&it)));
            }
            (Order::PickReplay, _) => self.launcher.pick_replay(),
            (Order::Quit, _) => self.window.exit.request(),
            (Order::ShowKeys, Some(session)) => session.show_keys(),
            (Order::Share, Some(session)) => session.share(),
            (Order::Leave { even_unsaved }, Some(session)) => match session.save_to_leave() {
                Err(why) if !even_unsaved => self.menu.not_saved(why),
                _ => self.leave(),
            },
            (Order::Cancel, _) => self.leave(),
            (Order::ShowKeys | Order::Share | Order::Leave { .. }, None) => {}
        }
    }

    fn begin(&mut self, (client, role): Entry<A::Game>) {
        self.session = Some(Session::new(client, role, self.window.shows_overlay));
    }

    fn leave(&mut self) {
        if let Some(Err(error)) = self.session.take().map(Session::finish) {
            log::error!("{error}");
        }
        show_mouse(true);
        self.menu.left();
    }

    fn run_frame(&mut self) {
        let now = platform::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        let mut said = Vec::new();
        if let Some(session) = &mut self.session {
            session.update(elapsed, self.menu.is_open());
            self.follow_link();
        }
        match &mut self.session {
            Some(session) if self.menu.is_in_game() => said = session.draw(),
            _ => backdrop::draw(now),
        }
        let mut is_typing = self.session.as_ref().is_some_and(Session::is_typing);
        if let Some(page) = self.menu.page() {
            is_typing = page.is_typing();
            if self.menu.is_in_game() {
                draw_rectangle(0.0, 0.0, screen_width(), screen_height(), DIMMING);
            }
            self.view.draw(&page);
            let words = [page.title].into_iter().chain(page.paragraphs);
            said.splice(..0, words.chain(page.problem));
        }
        platform::publish(self.session.as_ref().map(Session::client), &said, is_typing);
    }

    /// Tells the menu when the player has got in, and when the link has ended.
    fn follow_link(&mut self) {
        let Some(client) = self.session.as_ref().map(Session::client) else {
            return;
        };
        if client.player().is_some() || client.clock().is_some() {
            self.has_played = true;
            self.menu.entered();
            if let Some((_, identity @ None)) = &mut self.joined {
                *identity = client.identity().cloned();
            }
        }
        if let Some(reason) = client.disconnect_reason().cloned() {
            match (
                &reason,
                self.session.as_ref().is_some_and(Session::is_replay),
            ) {
                (Disconnect::ConnectionLost(cause), true) => self.menu.replay_failed(cause.clone()),
                (_, true) => self.menu.replay_failed(reason.to_string()),
                (_, false) => self.menu.ended(reason.ending()),
            }
            self.leave();
            self.refusal = Some(reason);
        }
    }
}

pub(in crate::game) fn watch<G: Game>(replay: &Replay<G>) -> Result<Option<Entry<G>>, Failure> {
    let role = Role::Spectator(Spectator::new(replay)?);
    Ok(Some((Client::replay(replay), role)))
}
