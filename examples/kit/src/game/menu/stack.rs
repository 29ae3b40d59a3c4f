//! Where the player is in the menu: the pages that are open, and the keyboard's place on each.

use super::ended::Ended;
use super::files::Folder;
use super::page::{Item, Page};

pub(super) enum Place {
    Main,
    Setup {
        is_hosting: bool,
    },
    Join,
    Files(Folder),
    Connecting(String),
    Ended(Ended),
    CannotStart(String),
    ReplayFailed(String),
    /// With the label of what F2 does, for a host.
    InGame(Option<&'static str>),
    NotSaved(String),
}

pub(super) struct Stack {
    /// The open page is the last, and each has the item that the player has moved to. During a
    /// game there may be none.
    places: Vec<(Place, Option<Item>)>,
    pub(super) after_caret: usize,
    /// Why the last choice on the open page did not work.
    pub(super) problem: Option<String>,
}

impl Stack {
    pub(super) fn at_main() -> Self {
        Self {
            places: vec![(Place::Main, None)],
            after_caret: 0,
            problem: None,
        }
    }

    pub(super) fn top(&self) -> Option<&Place> {
        self.places.last().map(|(place, _)| place)
    }

    /// The open page as `draft` makes it, with the focus, the caret and the problem.
    pub(super) fn page(&self, draft: impl FnOnce(&Place) -> Page) -> Option<Page> {
        let (place, focus) = self.places.last()?;
        let mut page = draft(place);
        page.problem = self.problem.clone();
        page.after_caret = self.after_caret;
        Some(focus.iter().fold(page, Page::focused_on))
    }

    pub(super) fn open(&mut self, place: Place) {
        self.places.push((place, None));
        (self.problem, self.after_caret) = (None, 0);
    }

    /// Closes the open page and returns its place, unless that is the main one.
    pub(super) fn back(&mut self) -> Option<Place> {
        let (place, _) = (self.places).pop_if(|(place, _)| !matches!(place, Place::Main))?;
        (self.problem, self.after_caret) = (None, 0);
        Some(place)
    }

    pub(super) fn close(&mut self, is_closed: impl Fn(&Place) -> bool) {
        self.places.retain(|(place, _)| !is_closed(place));
    }

    pub(super) fn close_all(&mut self) {
        self.places.clear();
    }

    pub(super) fn focus(&mut self, item: Item) {
        if let Some((_, focus)) = self.places.last_mut() {
            (*focus, self.after_caret) = (Some(item), 0);
        }
    }
}
