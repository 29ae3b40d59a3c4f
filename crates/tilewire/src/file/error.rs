use std::path::{Path, PathBuf};
use std::{fmt, io};

use tilewire_codec::EncodeError;

/// Why a save or a replay could not be read or written, and which one.
#[derive(Debug)]
pub struct FileError {
    path: Option<PathBuf>,
    kind: FileErrorKind,
}

impl FileError {
    /// The file or folder, unless the data was in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause.
    pub fn kind(&self) -> &FileErrorKind {
        &self.kind
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for FileError {}

/// The cause of a [`FileError`]. Only `Io` and `InUse` can pass with another try.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The system refused to read or write it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another server has this world open.
    #[error("the world is in use by another server")]
    InUse,
    /// It does not begin as such a file does.
    #[error("not a Tilewire {0}")]
    WrongKind(&'static str),
    /// It is too large to open, or would grow so.
    #[error("the file has {size} bytes, and the limit is {limit}")]
    TooLarge {
        /// Its size in bytes.
        size: u64,
        /// The largest size that opens.
        limit: u64,
    },
    /// A later version of the engine wrote it.
    #[error("written by a newer engine: format {found}, and this one reads up to {supported}")]
    NewerFormat {
        /// The version of its format.
        found: u32,
        /// The latest that this engine reads.
        supported: u32,
    },
    /// A later version of the game wrote it.
    #[error("written by a newer game: data version {found}, and this one reads up to {supported}")]
    NewerData {
        /// Its [`Game::DATA_VERSION`](crate::Game::DATA_VERSION).
        found: u32,
        /// This game's.
        supported: u32,
    },
    /// Another game wrote it.
    #[error("it belongs to the game {found:?}, not to {expected:?}")]
    OtherGame {
        /// Its [`Game::NAME`](crate::Game::NAME).
        found: String,
        /// This game's.
        expected: &'static str,
    },
    /// A record is not as it was written.
    #[error("damaged at byte {offset}: {problem}")]
    Damaged {
        /// Where the record begins.
        offset: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A record is whole, but this game cannot decode or migrate what it holds.
    #[error("cannot read the record at byte {offset}: {problem}")]
    Unreadable {
        /// Where the record begins.
        offset: u64,
        /// What failed.
        problem: String,
    },
    /// The game's state has a value that cannot be encoded.
    #[error("cannot encode the state: {0}")]
    Encode(#[from] EncodeError),
}

impl FileErrorKind {
    pub(crate) fn at<'a>(self, path: impl Into<Option<&'a Path>>) -> FileError {
        FileError {
            path: path.into().map(Path::to_owned),
            kind: self,
        }
    }
}
