//! Changes to files that hold through a power cut.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// `path` with `suffix` after its whole name.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The file that a write to `path` should reach, which is another if `path` is a link. A link that
/// leads nowhere is an error, since it may lead to a disk that is not mounted.
pub(crate) fn follow_link(path: &Path) -> io::Result<PathBuf> {
    let Ok(target) = fs::read_link(path) else {
        return Ok(path.to_owned());
    };
    fs::canonicalize(path)
        .map_err(|error| io::Error::other(format!("it is a link to {}: {error}", target.display())))
}

/// Creates a folder and those above it.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let is_missing = |it: &&Path| !it.as_os_str().is_empty() && !it.exists();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(path)?;
    missing.into_iter().try_for_each(sync_name)
}

/// Makes the creation or renaming of `path` last, by syncing its folder.
pub(crate) fn sync_name(path: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    // Windows cannot open a folder as a file, and some file systems have nothing to sync.
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(folder_of(path))?.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        outcome => outcome,
    }
}

/// Takes a file's lock until it is closed, and says whether that was free.
pub(crate) fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// A file that is whole on the disk, under a temporary name. Dropping it removes it.
pub(crate) struct Draft {
    temporary: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Writes what is to become `target`, with the owner and the permissions of the file `like`.
    pub(crate) fn write<E: From<io::Error>>(
        target: &Path,
        like: &Path,
        write: impl FnOnce(&mut File) -> Result<(), E>,
    ) -> Result<Self, E> {
        let draft = Self {
            temporary: with_suffix(target, ".new"),
            target: target.to_owned(),
        };
        let like = fs::metadata(like).ok();
        let mut file = create(&draft.temporary, like.as_ref())?;
        write(&mut file)?;
        if let Some(like) = like {
            copy_access(&like, &file)?;
        }
        file.sync_all()?;
        Ok(draft)
    }

    /// Whether the target is known to hold these very bytes already.
    pub(crate) fn changes_nothing(&self) -> bool {
        let (new, old) = (&self.temporary, &self.target);
        let size = |path| fs::metadata(path).map(|file| file.len()).ok();
        size(new) == size(old) && have_same_bytes(new, old).unwrap_or(false)
    }

    /// Replaces the target in one step. [`sync_name`] makes that last.
    pub(crate) fn publish(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // On a full disk it would hold the last of the space.
        fs::remove_file(&self.temporary).ok();
    }
}

/// It holds neither file whole, which for a save would be megabytes that the allocator keeps.
fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(BufReader::new);
    let (mut one, mut other) = (open(one)?, open(other)?);
    loop {
        let (a, b) = (one.fill_buf()?, other.fill_buf()?);
        let length = a.len().min(b.len());
        if length == 0 || a[..length] != b[..length] {
            return Ok(a.is_empty() && b.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}

/// Nobody else may read it until it has its final permissions.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create(path: &Path, like: Option<&Metadata>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    if like.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create(true).truncate(true).open(path)
}

fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a member can give a file to a group, and only root to another user.
        fchown(to, None, Some(from.gid())).ok();
        fchown(to, Some(from.uid()), None).ok();
    }
    // A file system with fixed permissions refuses even a change to the same ones.
    if to.metadata()?.permissions() != from.permissions() {
        to.set_permissions(from.permissions())?;
    }
    Ok(())
}
