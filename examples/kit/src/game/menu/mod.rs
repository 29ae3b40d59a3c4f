//! The menu's logic. It takes keys, clicks and news of the game, and gives a [`Page`] to draw and
//! [`Order`]s to carry out. It draws nothing and opens no socket.

mod ended;
mod files;
mod home;
mod join;
mod order;
mod page;
mod setup;
mod stack;
#[cfg(test)]
mod tests;

pub(super) use join::Lan;
#[cfg(not(target_os = "unknown"))]
pub(super) use join::Listed;
pub(super) use order::{JoinOrder, Order, PlayOrder};
pub(super) use page::{Item, Page, Row, Shape, Value};
pub use setup::MenuFlag;

use std::path::PathBuf;

use tilewire::Ending;

use self::ended::{Attempt, Ended};
use self::files::{FileKind, Folder};
use self::join::Recent;
use self::page::{Field, Texts};
use self::setup::Setup;
use self::stack::{Place, Stack};
use super::typing::{Key, edit};

/// The key under which all games remember the player's name.
const NAME_KEY: &str = "name";
const PAGE_STEPS: isize = 8;

/// Keeps short texts from one run to the next. It is never given a password.
pub(super) trait Memory {
    fn recall(&self, key: &str) -> Option<String>;

    fn remember(&self, key: &str, text: &str);
}

/// What a menu is for.
pub(super) struct Facts {
    /// The program's name, such as `tilewire-arena`.
    pub(super) program: &'static str,
    pub(super) about: &'static str,
    pub(super) flags: &'static [MenuFlag],
    /// Has all the game's own flags.
    pub(super) command: clap::Command,
    /// A page has no disk and no port, and cannot close itself.
    pub(super) is_desktop: bool,
    pub(super) data_folder: Option<PathBuf>,
    /// The name of a player who has not chosen one.
    pub(super) default_name: String,
    /// A name from the command line or the address, which holds for this run alone.
    pub(super) given_name: Option<String>,
}

pub(super) struct Menu {
    facts: Facts,
    memory: Box<dyn Memory>,
    stack: Stack,
    texts: Texts,
    setup: Setup,
    recent: Recent,
    lan: Lan,
    attempt: Option<Attempt>,
    is_in_game: bool,
}

impl Menu {
    pub(super) fn new(facts: Facts, memory: impl Memory + 'static) -> Self {
        let recall = |key| memory.recall(&format!("{}-{key}", facts.program));
        let setup = Setup::new(&facts);
        let mut texts = Texts::default();
        let name = (facts.given_name.clone()).or_else(|| memory.recall(NAME_KEY));
        texts.set(Field::Name, &name.unwrap_or_default());
        for flag in &setup.flags {
            let text = recall(flag.name).unwrap_or_default();
            texts.set(Field::Flag(flag.name), &text);
        }
        Self {
            recent: Recent::from_text(&recall("servers").unwrap_or_default()),
            facts,
            memory: Box::new(memory),
            stack: Stack::at_main(),
            texts,
            setup,
            lan: Ok(Vec::new()),
            attempt: None,
            is_in_game: false,
        }
    }

    pub(super) fn name(&self) -> &str {
        (self.texts.get(Field::Name)).unwrap_or(&self.facts.default_name)
    }

    pub(super) fn is_open(&self) -> bool {
        self.stack.top().is_some()
    }

    pub(super) fn is_in_game(&self) -> bool {
        self.is_in_game
    }

    /// Whether the games on the network are on the screen. Only then may anything look for them.
    pub(super) fn shows_lan(&self) -> bool {
        matches!(self.stack.top(), Some(Place::Join))
    }

    pub(super) fn page(&self) -> Option<Page> {
        self.stack.page(|place| self.page_of(place))
    }

    pub(super) fn press(&mut self, key: &Key) -> Option<Order> {
        let page = self.page()?;
        let steps = match (key, page.focused()?) {
            (Key::Escape, _) => return self.back(),
            (Key::Up, _) => -1,
            (Key::Down, _) => 1,
            (Key::PageUp, _) => -PAGE_STEPS,
            (Key::PageDown, _) => PAGE_STEPS,
            (Key::Enter, Item::Field(_)) => match &page.submit {
                Some(item) => return self.choose(item.clone()),
                None => 1,
            },
            (Key::Enter, item) => return self.choose(item.clone()),
            (key, &Item::Field(field)) => {
                self.type_in(field, key);
                return None;
            }
            _ => return None,
        };
        self.stack.focus(page.neighbour(steps)?.clone());
        None
    }

    pub(super) fn click(&mut self, item: Item) -> Option<Order> {
        self.stack.focus(item.clone());
        self.choose(item)
    }

    /// Joins as if the player had typed the address.
    pub(super) fn join(&mut self, address: &str, password: Option<&str>) -> Option<Order> {
        self.aim_at(address);
        (self.texts).set(Field::Password, password.unwrap_or_default());
        self.try_attempt()
    }

    /// Opens the menu over a game. `share` names what F2 does, if the player is the host.
    pub(super) fn open_in_game(&mut self, share: Option<&'static str>) {
        self.stack.open(Place::InGame(share));
    }

    pub(super) fn found(&mut self, lan: Lan) {
        self.lan = lan;
    }

    /// The player is in a game, or watches one.
    pub(super) fn entered(&mut self) {
        if std::mem::replace(&mut self.is_in_game, true) {
            return;
        }
        self.stack.close_all();
        match &self.attempt {
            Some(Attempt::Join { address, .. }) => {
                self.recent.add(address, self.texts.get(Field::Alias));
                self.remember("servers", &self.recent.to_text());
            }
            Some(Attempt::Play { .. }) => {
                for flag in &self.setup.flags {
                    let text = self.texts.get(Field::Flag(flag.name));
                    self.remember(flag.name, text.unwrap_or_default());
                }
            }
            None => {}
        }
    }

    /// The game is over, or the link to it.
    pub(super) fn ended(&mut self, ending: Ending) {
        let ended = Ended {
            was_in_game: self.is_in_game,
            had_password: self.texts.get(Field::Password).is_some(),
            ending,
        };
        if ended.ending == Ending::WrongPassword {
            self.texts.set(Field::Password, "");
        }
        self.left();
        self.stack.open(Place::Ended(ended));
    }

    pub(super) fn replay_failed(&mut self, why: String) {
        self.left();
        self.stack.open(Place::ReplayFailed(why));
    }

    /// There is no game any more, and no link is being made.
    pub(super) fn left(&mut self) {
        if std::mem::take(&mut self.is_in_game) {
            self.stack = Stack::at_main();
        }
        self.stack
            .close(|place| matches!(place, Place::Connecting(_)));
        self.stack.problem = None;
    }

    /// The last order could not be carried out.
    pub(super) fn failed(&mut self, why: String) {
        self.left();
        match self.stack.top() {
            Some(Place::Main) => self.stack.open(Place::CannotStart(why)),
            _ => self.stack.problem = Some(why),
        }
    }

    /// Leaving would lose the play since the last save.
    pub(super) fn not_saved(&mut self, why: String) {
        self.stack
            .close(|place| matches!(place, Place::NotSaved(_)));
        self.stack.open(Place::NotSaved(why));
    }

    fn page_of(&self, place: &Place) -> Page {
        let (texts, is_desktop) = (&self.texts, self.facts.is_desktop);
        match place {
            Place::Main => home::main_page(&self.facts, texts),
            Place::InGame(share) => home::game_page(*share, is_desktop),
            Place::NotSaved(why) => home::not_saved_page(why),
            &Place::Setup { is_hosting } => self.setup.page(texts, self.name(), is_hosting),
            Place::Join => join::page(texts, is_desktop.then_some(&self.lan), &self.recent),
            Place::Files(folder) => folder.page(texts),
            Place::Ended(ended) => ended.page(texts, self.attempt.as_ref(), self.name()),
            Place::CannotStart(why) => Page::new("Cannot start", &[why], vec![Row::back()]),
            Place::ReplayFailed(why) => {
                Page::new("The replay cannot go on", &[why], vec![Row::back()])
            }
            Place::Connecting(server) => {
                let rows = vec![Row::button(Item::Back, "Cancel")];
                Page::new("Connecting", &[server], rows).shaped(Shape::Narrow)
            }
        }
    }

    fn back(&mut self) -> Option<Order> {
        matches!(self.stack.back()?, Place::Connecting(_)).then_some(Order::Cancel)
    }

    fn type_in(&mut self, field: Field, key: &Key) {
        let text = self.texts.get_mut(field);
        let before = text.clone();
        edit(text, &mut self.stack.after_caret, key, field.max_chars());
        match field {
            Field::Name => self.memory.remember(NAME_KEY, text),
            Field::Flag(_) if *text != before => self.setup.forget_saved_world(&mut self.texts),
            _ => {}
        }
    }

    fn remember(&self, key: &str, text: &str) {
        (self.memory).remember(&format!("{}-{key}", self.facts.program), text);
    }

    fn choose(&mut self, item: Item) -> Option<Order> {
        match item {
            Item::Field(_) => {}
            Item::Back => return self.back(),
            Item::Play => self.stack.open(Place::Setup { is_hosting: false }),
            Item::Host => self.stack.open(Place::Setup { is_hosting: true }),
            Item::Record => self.setup.is_recording ^= true,
            Item::Start => {
                let is_hosting =
                    matches!(self.stack.top(), Some(Place::Setup { is_hosting: true }));
                self.attempt = Some(Attempt::Play { is_hosting });
                return self.try_attempt();
            }
            Item::Join => self.stack.open(Place::Join),
            Item::Connect => match self.texts.get(Field::Address).map(String::from) {
                Some(address) => return self.join(&address, None),
                None => self.stack.problem = Some("Type the server's address first.".into()),
            },
            Item::Recent(address) => return self.join(&address, None),
            Item::Lan { address } => return self.join_listed(&address),
            Item::Retry => return self.try_attempt(),
            Item::AcceptKey => return self.accept_key(),
            Item::Browse(kind) => self.show_folder(self.setup.browse(kind, &self.texts)),
            Item::OpenTypedPath | Item::Folder(_) | Item::File(_) | Item::NewWorld => {
                return self.pick(item);
            }
            Item::Order(order) => {
                if matches!(order, Order::ShowKeys | Order::Share | Order::Quit) && self.is_in_game
                {
                    self.stack.close_all();
                }
                self.attempt.take_if(|_| order == Order::PickReplay);
                return Some(order);
            }
        }
        None
    }

    /// Makes `address` the server to join. What the player has told another does not go to it.
    fn aim_at(&mut self, address: &str) {
        let has_given_name = self.facts.given_name.is_some();
        let alias = Some(self.recent.alias(address)).filter(|_| !has_given_name);
        self.texts.set(Field::Alias, alias.unwrap_or_default());
        self.texts.set(Field::Password, "");
        self.attempt = Some(Attempt::Join {
            address: address.into(),
            accepting_address: None,
        });
    }

    /// Asks for a password first, since a server allows only a few wrong ones.
    fn join_listed(&mut self, address: &str) -> Option<Order> {
        let game = (self.lan.iter().flatten()).find(|game| game.address == address)?;
        if !(game.has_password && game.is_same_version) {
            return self.join(address, None);
        }
        self.aim_at(address);
        self.ended(Ending::WrongPassword);
        None
    }

    fn accept_key(&mut self) -> Option<Order> {
        if let Some(Place::Ended(ended)) = self.stack.top()
            && let Ending::ChangedKey(change) = &ended.ending
            && let Some(Attempt::Join {
                accepting_address, ..
            }) = &mut self.attempt
        {
            *accepting_address = Some(change.accepting_address());
        }
        self.try_attempt()
    }

    fn try_attempt(&mut self) -> Option<Order> {
        self.stack.close(|place| matches!(place, Place::Ended(_)));
        match self.attempt.clone()? {
            Attempt::Play { is_hosting } => {
                let order = self.setup.order(&self.texts, self.name(), is_hosting);
                order.map_err(|why| self.failed(why)).ok().map(Order::Play)
            }
            Attempt::Join {
                address,
                accepting_address,
            } => {
                self.stack
                    .open(Place::Connecting(join::server(&address).into()));
                Some(Order::Join(JoinOrder {
                    address: accepting_address.unwrap_or(address),
                    name: self.texts.get(Field::Alias).unwrap_or(self.name()).into(),
                    password: self.texts.get(Field::Password).map(String::from),
                }))
            }
        }
    }

    fn show_folder(&mut self, folder: Result<Folder, String>) {
        match folder {
            Ok(folder) => {
                self.stack.close(|place| matches!(place, Place::Files(_)));
                self.texts.set(Field::Path, "");
                self.stack.open(Place::Files(folder));
            }
            Err(why) => self.stack.problem = Some(why),
        }
    }

    fn pick(&mut self, item: Item) -> Option<Order> {
        let Place::Files(folder) = self.stack.top()? else {
            return None;
        };
        let (kind, typed) = (folder.kind, self.texts.get(Field::Path));
        let item = match item {
            Item::OpenTypedPath => kind.item(folder.resolve(typed?)),
            item => item,
        };
        match (item, kind) {
            (Item::Folder(path), _) => self.show_folder(Folder::open(kind, &path)),
            (Item::File(Some(path)), _) if !path.exists() => {
                self.stack.problem = Some(format!("There is no {}.", path.display()));
            }
            (Item::File(path), FileKind::Replay) => {
                self.attempt = None;
                return path.map(Order::Watch);
            }
            (Item::NewWorld, FileKind::World(flag)) => {
                let home = self
                    .setup
                    .usual_folder(kind)
                    .unwrap_or_else(|| folder.path.clone());
                let path = files::unused_path(&home, self.facts.program)?;
                self.texts.set(Field::Flag(flag), &path.to_string_lossy());
                self.back();
            }
            (Item::File(path), FileKind::Map(flag) | FileKind::World(flag)) => {
                (self.setup).choose_file(flag, &path.unwrap_or_default(), &mut self.texts);
                self.back();
            }
            _ => {}
        }
        None
    }
}
