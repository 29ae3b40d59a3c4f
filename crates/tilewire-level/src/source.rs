//! Where a load's bytes come from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// A store of files, such as [`Disk`], [`Files`] or a game's own archive.
///
/// A file names others by paths relative to itself, and the loader resolves them before it asks.
/// They can lead out of the first file's folder, so a source for strangers' levels should hold
/// nothing but those levels.
pub trait Source {
    /// The bytes of a file. A source may refuse one of more than `max_bytes` with
    /// [`io::ErrorKind::FileTooLarge`], and reports a missing one as [`io::ErrorKind::NotFound`].
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Cow<'_, [u8]>>;

    /// The names of the files in a folder. Only a Tiled world with patterns asks for them.
    fn list(&self, _folder: &Path) -> io::Result<Vec<String>> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "this source cannot list a folder",
        ))
    }

    /// Where the first file of a load really is, if `path` may be a link to it.
    fn locate(&self, path: &Path) -> PathBuf {
        path.into()
    }
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Source for Disk {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Cow<'_, [u8]>> {
        let file = File::open(path)?;
        if file.metadata()?.len() > max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // A pipe has no length to check.
        let mut bytes = Vec::new();
        file.take(max_bytes.saturating_add(1))
            .read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        fs::read_dir(folder)?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    fn locate(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }
}

/// Files in memory: embedded with `include_bytes!`, or fetched by a browser.
#[derive(Clone, Default)]
pub struct Files(BTreeMap<PathBuf, Cow<'static, [u8]>>);

impl Files {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file that is part of the program.
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, bytes: &'static [u8]) -> Self {
        self.0.insert(tidy(path.as_ref()), bytes.into());
        self
    }

    /// Adds a file, or replaces it.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(tidy(path.as_ref()), bytes.into().into());
    }
}

impl Source for Files {
    fn read(&self, path: &Path, _max_bytes: u64) -> io::Result<Cow<'_, [u8]>> {
        let bytes = self.0.get(&tidy(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Cow::Borrowed(bytes))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let inside = self.0.keys().filter(|path| path.parent() == Some(folder));
        let names = inside.filter_map(|path| path.file_name());
        Ok(names
            .map(|name| name.to_string_lossy().into_owned())
            .collect())
    }

    fn locate(&self, path: &Path) -> PathBuf {
        tidy(path)
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// The path that `file` means by `relative`.
pub(crate) fn beside(file: &Path, relative: &str) -> PathBuf {
    tidy(
        &file
            .parent()
            .unwrap_or(file)
            .join(relative.replace('\\', "/")),
    )
}

/// Takes `.` and `folder/..` out of a path, as the editors do.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => {
                tidy.pop();
            }
            _ => tidy.push(part),
        }
    }
    tidy
}
