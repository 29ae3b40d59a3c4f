use std::path::{Path, PathBuf};
use std::{fmt, io};

use tilewire_codec::EncodeError;

/// Why a save or a replay could not be read or written, and which one.
#[derive(Debug)]
pub struct FileError {
    path: Option<PathBuf>,
    kind: FileErrorKind,
    backup: Option<PathBuf>,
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

    /// For a save that is damaged or missing, the newest backup that opens.
    pub fn backup(&self) -> Option<&Path> {
        self.backup.as_deref()
    }

    pub(crate) fn with_backup(self, backup: Option<PathBuf>) -> Self {
        Self { backup, ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(path) = self.path().map(Path::display) else {
            return self.kind.fmt(f);
        };
        write!(f, "{path}: {}", self.kind)?;
        match self.backup().map(Path::display) {
            Some(backup) => write!(
                f,
                "; the newest backup that opens is {backup}: to restore it, copy it to {path}"
            ),
            None => Ok(()),
        }
    }
}

impl std::error::Error for FileError {}

/// The cause of a [`FileError`]. Only `Io`, `InUse` and `BeingWritten` can pass with another try.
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
    /// One of the game's types has changed, and would misread the file.
    #[error(
        "a saved type has changed, but the data version is still {data_version} ({change}); raise \
         `Game::DATA_VERSION` and convert the old values in `Game::migrate`, or undo the change"
    )]
    ChangedLayout {
        /// The file's [`Game::DATA_VERSION`](crate::Game::DATA_VERSION), which is also the game's.
        data_version: u32,
        /// Which type changed, and how.
        change: String,
    },
    /// A recording would take the place of something that is not a replay.
    #[error("it is not a replay, so nothing is recorded over it")]
    NotReplaceable,
    /// Another recording is being written to it.
    #[error("another server is writing to it")]
    BeingWritten,
}

impl FileErrorKind {
    pub(crate) fn at<'a>(self, path: impl Into<Option<&'a Path>>) -> FileError {
        FileError {
            path: path.into().map(Path::to_owned),
            kind: self,
            backup: None,
        }
    }
}
