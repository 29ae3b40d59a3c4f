use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use tilewire::web::{SaveSlot, SlotError, download};
use tilewire::{Game, SaveError, Server};

use super::browser::{Exit, is_hidden};
use super::home::{Chore, Home};

/// Shorter than natively, since a browser may end a page with no warning.
const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(10);
/// A longer frame only slows the game, so no ticks are made up for after a stall.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// The server of a single-player game, which runs between the frames.
pub(in crate::game) struct LocalServer<G: Game> {
    world: Rc<KeptWorld<G>>,
    chores: Vec<Chore>,
    /// The name under which the host plays.
    player: String,
    until_save: Duration,
}

/// Shared with the browser's call as the player leaves.
struct KeptWorld<G: Game> {
    server: RefCell<Server<G>>,
    slot: Option<Result<SaveSlot, SlotError>>,
    encoding_error: RefCell<Option<String>>,
}

impl<G: Game> LocalServer<G> {
    pub(in crate::game) fn new(server: Server<G>, home: Home, player: String) -> Self {
        let world = Rc::new(KeptWorld {
            server: RefCell::new(server),
            slot: home.slot,
            encoding_error: RefCell::default(),
        });
        if let Some(Ok(slot)) = &world.slot {
            // The slot must close when the player goes back to the menu.
            let world = Rc::downgrade(&world);
            slot.on_leave(move || world.upgrade().iter().for_each(|world| world.save()));
        }
        Self {
            world,
            chores: home.chores.into_inner().unwrap_or_default(),
            player,
            until_save: Duration::ZERO,
        }
    }

    /// Runs the server for a frame, and returns how much of its time has passed for the game: none
    /// in a hidden tab, where nobody could defend the player.
    pub(in crate::game) fn keep_up(&mut self, elapsed: Duration) -> Duration {
        if is_hidden() {
            return Duration::ZERO;
        }
        let elapsed = elapsed.min(LONGEST_FRAME);
        self.world.server.borrow_mut().advance(elapsed);
        self.chores.retain_mut(|chore| chore.advance(elapsed));
        self.until_save = self.until_save.checked_sub(elapsed).unwrap_or_else(|| {
            self.world.save();
            AUTOSAVE_INTERVAL
        });
        elapsed
    }

    pub(in crate::game) fn set_paused(&self, paused: bool) {
        self.world.server.borrow_mut().set_paused(paused);
    }

    /// Only a server's own thread times its ticks.
    pub(in crate::game) fn tick_times(&self) -> Option<[Duration; 2]> {
        None
    }

    pub(in crate::game) fn warning(&self) -> Option<String> {
        let cause = match self.world.slot.as_ref()? {
            Ok(slot) => slot.failure().map(|error| error.to_string()),
            Err(error) => Some(error.to_string()),
        };
        let cause = cause.or_else(|| self.world.encoding_error.borrow().clone())?;
        Some(format!("Not saved: {cause}. F2 downloads the world."))
    }

    /// A page learns only later whether a save has worked, so this goes by the last one.
    pub(in crate::game) fn save_to_leave(&self) -> Result<(), String> {
        self.world.save();
        self.warning().map_or(Ok(()), Err)
    }

    pub(in crate::game) fn has_been_shared(&self) -> bool {
        false
    }

    pub(in crate::game) fn opening(&self) -> Option<&str> {
        None
    }

    pub(in crate::game) fn share_label(&self) -> Option<&'static str> {
        self.world.slot.as_ref().map(|_| "Download the world")
    }

    /// Downloads the world, and says how to open it.
    pub(in crate::game) fn share(&mut self) -> String {
        if self.world.slot.is_none() {
            return "This world is not one that is kept".into();
        }
        let server = self.world.server.borrow();
        // With the tick, a later download never gets the folder of an earlier one.
        let file = format!("{}-{}.save", G::NAME, server.rooms().clock().tick());
        match server.to_save() {
            Ok(bytes) => download(&file, &bytes),
            Err(error) => return format!("Not downloaded: {error}"),
        }
        let flags = format!("--world {file} --name {:?}", self.player);
        format!("Downloading the world. The native game opens it with {flags}")
    }

    /// Runs a console command, and returns its answer or its error.
    pub(in crate::game) fn command(&self, line: &str) -> String {
        if line.trim().eq_ignore_ascii_case("save") && self.world.slot.is_some() {
            self.world.save();
            return self.warning().unwrap_or("saving".into());
        }
        let answer = self.world.server.borrow_mut().command(line);
        answer.unwrap_or_else(|error| error.to_string())
    }

    pub(in crate::game) fn try_stop(&mut self, _: &Exit) -> bool {
        true
    }

    pub(in crate::game) fn why_not_stopped(&self) -> Option<&str> {
        None
    }

    pub(in crate::game) fn stop(self) -> Result<(), SaveError> {
        let stopped = self.world.server.borrow_mut().stop();
        self.world.save();
        stopped
    }
}

impl<G: Game> KeptWorld<G> {
    fn save(&self) {
        // A panic in a tick leaves the server borrowed, and half a tick must not replace a save.
        if let (Some(Ok(slot)), Ok(server)) = (&self.slot, self.server.try_borrow()) {
            let outcome = server.to_save().map(|bytes| slot.save(&bytes));
            *self.encoding_error.borrow_mut() = outcome.err().map(|error| error.to_string());
        }
    }
}
