use std::fmt;
use std::ops::Range;

use crate::file::FileError;
use crate::old_value::StateKind;

/// Why a replay does not verify, or its game is not deterministic.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// Other rules recorded it, so it cannot show whether these are deterministic.
    #[error("the replay has simulation revision {recorded}, and this game has revision {current}")]
    Revision {
        /// The replay's [`Game::REVISION`](crate::Game::REVISION).
        recorded: u32,
        /// This game's.
        current: u32,
    },
    /// An earlier data version recorded it, so its hashes cannot be compared. That stops
    /// `check_determinism`, and `verify` if there is no second keyframe to compare instead.
    #[error("the replay has data version {recorded}, and this game has data version {current}")]
    DataVersion {
        /// The replay's [`Game::DATA_VERSION`](crate::Game::DATA_VERSION).
        recorded: u32,
        /// This game's.
        current: u32,
    },
    /// Simulating it again gives another state than was recorded.
    #[error("tick {tick} differs from the recording in: {}", list(kinds))]
    Diverged {
        /// The first tick after which the state differs, of those that have a hash.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// Two simulations differ: a hook reads something that is not in the world.
    #[error("tick {tick} differs between two runs in: {}", list(kinds))]
    NotRepeatable {
        /// The first tick after which the state differs.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// A world goes on differently after a save and a load: a type's encoding loses something.
    #[error("tick {tick} differs after a save and a load in: {}", list(kinds))]
    LostInSave {
        /// The first tick after which the state differs.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// It plays differently from how it was recorded, and the rules have changed since.
    #[error(
        "these ticks differ from the recording: {}; {change}",
        list_spans(spans)
    )]
    #[non_exhaustive]
    OtherRules {
        /// The ticks that may differ. Each span ends where the state is as recorded again, at the
        /// next keyframe at the latest.
        spans: Vec<Range<u64>>,
        /// What has changed.
        change: RuleChange,
    },
    /// This game cannot read its inputs or its actions, for the reason given.
    #[error("the replay has only its keyframes left: {0}")]
    CannotSimulate(String),
    /// A record cannot be read, or the state cannot be encoded.
    #[error(transparent)]
    File(#[from] FileError),
}

fn list(kinds: &[StateKind]) -> String {
    kinds
        .iter()
        .map(StateKind::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A number that has changed since a replay was recorded: its value then, and now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleChange {
    /// [`Game::REVISION`](crate::Game::REVISION).
    Revision(u32, u32),
    /// [`Game::DATA_VERSION`](crate::Game::DATA_VERSION).
    DataVersion(u32, u32),
    /// The engine's own revision, which rises when a correction changes what happens in a game.
    EngineRevision(u32, u32),
}

impl fmt::Display for RuleChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, recorded, current) = match *self {
            Self::Revision(then, now) => {
                ("the game's rules have changed, from revision", then, now)
            }
            Self::DataVersion(then, now) => {
                ("the game's data has changed, from version", then, now)
            }
            Self::EngineRevision(then, now) => {
                ("the engine has been corrected, from revision", then, now)
            }
        };
        write!(f, "{what} {recorded} to {current}")
    }
}

fn list_spans(spans: &[Range<u64>]) -> String {
    const MAX_SHOWN: usize = 8;
    let shown = spans.iter().take(MAX_SHOWN);
    let mut parts: Vec<_> = shown
        .map(|span| format!("{} to {}", span.start, span.end.saturating_sub(1)))
        .collect();
    if spans.len() > MAX_SHOWN {
        parts.push(format!("and {} more spans", spans.len() - MAX_SHOWN));
    }
    parts.join(", ")
}
