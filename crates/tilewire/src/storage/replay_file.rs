//! A replay's file: taking its path without destroying anything, and the thread that writes it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use tilewire_world::Tile;

use crate::file::{FileErrorKind, durable};
use crate::replay::{FORMAT, ReplayWriter};
use crate::state::{Capture, Origin, Snapshot};

/// With this many parts not yet written, the tick waits for the disk.
const MAX_WAITING_PARTS: usize = 600;

type Writer<T> = ReplayWriter<BufWriter<File>, T>;
type Written = Result<(), FileErrorKind>;

pub(super) enum Part<T> {
    Entries(Vec<u8>),
    /// If the file has grown by `max_bytes`, a new one begins with this keyframe.
    Keyframe {
        rooms: Capture<T>,
        max_bytes: u64,
    },
    End,
}

pub(super) struct ReplayFile<T> {
    parts: SyncSender<Part<T>>,
    thread: JoinHandle<Written>,
}

impl<T: Tile> ReplayFile<T> {
    /// Takes the file, and leaves all writing to a thread.
    pub(super) fn start(
        path: &Path,
        origin: Origin,
        rooms: Capture<T>,
    ) -> Result<Self, FileErrorKind> {
        let path = std::path::absolute(durable::follow_link(path)?)?;
        let file = take(&path)?;
        let (parts, queue) = mpsc::sync_channel(MAX_WAITING_PARTS);
        let thread = thread::Builder::new().name("tilewire-record".into());
        let thread = thread.spawn(move || {
            let writer = begin(file, &path, &origin, &rooms.finish()?)?;
            write_parts(writer, &queue, &path, &origin)
        })?;
        Ok(Self { parts, thread })
    }

    /// A part that comes after a failure is dropped, and [`close`](Self::close) gives the cause.
    pub(super) fn send(&self, part: Part<T>) {
        self.parts.send(part).ok();
    }

    pub(super) fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until all that was sent is on the disk.
    pub(super) fn close(self) -> Written {
        drop(self.parts);
        let panicked = |_| Err(io::Error::other("the recording's thread panicked").into());
        self.thread.join().unwrap_or_else(panicked)
    }
}

fn write_parts<T: Tile>(
    mut writer: Writer<T>,
    parts: &Receiver<Part<T>>,
    path: &Path,
    origin: &Origin,
) -> Written {
    for part in parts {
        match part {
            Part::Entries(entries) => writer.entries(&entries)?,
            Part::Keyframe { rooms, max_bytes } => {
                let rooms = rooms.finish()?;
                writer.keyframe(&rooms)?;
                if writer.grown_bytes() >= max_bytes {
                    writer.end()?;
                    sync(&writer)?;
                    drop(writer);
                    writer = begin(take(path)?, path, origin, &rooms)?;
                } else {
                    sync(&writer)?;
                }
            }
            Part::End => writer.end()?,
        }
    }
    sync(&writer)
}

fn sync<T: Tile>(writer: &Writer<T>) -> Written {
    Ok(writer.out().get_ref().sync_all()?)
}

fn begin<T: Tile>(
    file: File,
    path: &Path,
    origin: &Origin,
    rooms: &Snapshot<T>,
) -> Result<Writer<T>, FileErrorKind> {
    let writer = ReplayWriter::start(BufWriter::new(file), origin, rooms)?;
    sync(&writer)?;
    durable::sync_name(path)?;
    Ok(writer)
}

/// An empty file at `path`, locked. A replay that was there moves aside, and anything else stays.
fn take(path: &Path) -> Result<File, FileErrorKind> {
    durable::create_folder(durable::folder_of(path))?;
    // Opening a pipe would wait for its other end.
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return Err(FileErrorKind::NotReplaceable);
    }
    let file = open_locked(path)?;
    let mut start = Vec::new();
    let magic = FORMAT.magic;
    (&file).take(magic.len() as u64).read_to_end(&mut start)?;
    if start.is_empty() {
        return Ok(file);
    }
    if start != magic {
        return Err(FileErrorKind::NotReplaceable);
    }
    let kept = next_name(path)?;
    fs::rename(path, &kept)?;
    log::info!("the earlier replay is kept as {}", kept.display());
    take(path)
}

fn open_locked(path: &Path) -> Result<File, FileErrorKind> {
    let mut options = File::options();
    let file = options.read(true).append(true).create(true).open(path)?;
    // Another server may have moved the file aside, and begun its own, just before the lock.
    let stamp = |file: fs::Metadata| (file.len(), file.modified().ok());
    if durable::try_lock(&file)? && stamp(file.metadata()?) == stamp(fs::metadata(path)?) {
        return Ok(file);
    }
    Err(FileErrorKind::BeingWritten)
}

/// For `last.replay` it is `last.1.replay`, or the number after the highest that is there.
fn next_name(path: &Path) -> io::Result<PathBuf> {
    let numbered = |number: u64| {
        let mut extension = OsString::from(number.to_string());
        if let Some(own) = path.extension() {
            extension.extend([".".as_ref(), own]);
        }
        path.with_extension(extension)
    };
    let mut highest = 0;
    for entry in fs::read_dir(durable::folder_of(path))? {
        let name = entry?.file_name();
        let text = name.to_string_lossy();
        let numbers = text.split('.').filter_map(|part| part.parse::<u32>().ok());
        let is_ours = |&number: &u64| numbered(number).file_name() == Some(&name);
        highest = numbers
            .map(u64::from)
            .filter(is_ours)
            .fold(highest, u64::max);
    }
    // A file system that ignores case may have it under another spelling.
    while fs::symlink_metadata(numbered(highest + 1)).is_ok() {
        highest += 1;
    }
    Ok(numbered(highest + 1))
}
