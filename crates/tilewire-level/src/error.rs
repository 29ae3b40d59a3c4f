//! Why a file could not be loaded.

use std::fmt::{self, Write};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a load failed. Its text names the file and the cause, and has no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    file: Option<PathBuf>,
    cause: String,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source has no such file. Supply it, and load again.
    Missing,
    /// The source failed in another way. A retry may help.
    Unreadable,
    /// The file is broken, or is no editor's file.
    Invalid,
    /// The file is sound, but of a kind that this crate does not read, such as an isometric map.
    Unsupported,
    /// The file is past one of the crate's limits.
    TooLarge,
    /// The project has no level of the name that was asked for.
    NoSuchLevel,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault, which may be a tileset or another file that the first one names.
    pub fn file(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(""))
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self {
            kind,
            file: None,
            cause: cause.to_string(),
        }
    }

    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn too_large(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::TooLarge, cause)
    }

    pub(crate) fn unreadable(error: &io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => ErrorKind::Missing,
            _ => ErrorKind::Unreadable,
        };
        Self::new(kind, format_args!("cannot read it: {error}"))
    }

    /// Blames `file`, unless a file that it names is already to blame.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.into());
        self
    }

    /// Says which part of the file is at fault, unless the fault is in another file.
    pub(crate) fn within(mut self, part: &str, name: &str) -> Self {
        if self.file.is_none() {
            self.cause = format!("{part} {name:?}: {}", self.cause);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Paths and parsers' messages quote the file, which must not steer a terminal.
        let text = format!("{}: {}", self.file().display(), self.cause);
        text.chars().try_for_each(|letter| {
            if letter.is_control() {
                write!(f, "{}", letter.escape_debug())
            } else {
                f.write_char(letter)
            }
        })
    }
}

impl std::error::Error for Error {}
