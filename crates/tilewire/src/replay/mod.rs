//! A game as its causes: writing, verifying and playing back.

mod contents;
mod cursor;
mod format;
mod playback;
mod recorded;
mod verify;
mod verify_error;
mod writer;

pub(crate) use format::{EntryEncoder, FORMAT};
pub use playback::Playback;
pub use recorded::Replay;
pub use verify_error::{RuleChange, VerifyError};
pub(crate) use writer::ReplayWriter;
