//! What the menu has the shell do.

use std::path::PathBuf;

/// What the player has asked for.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::game) enum Order {
    Play(PlayOrder),
    Join(JoinOrder),
    Watch(PathBuf),
    /// Has the browser ask for a replay.
    PickReplay,
    /// Gives up on a link that is still being made.
    Cancel,
    ShowKeys,
    Share,
    Leave {
        even_unsaved: bool,
    },
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::game) struct PlayOrder {
    /// Flags of `play`.
    pub(in crate::game) arguments: Vec<String>,
    pub(in crate::game) name: String,
    /// Whether the game is open to others from the start.
    pub(in crate::game) is_hosting: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::game) struct JoinOrder {
    pub(in crate::game) address: String,
    pub(in crate::game) name: String,
    pub(in crate::game) password: Option<String>,
}
