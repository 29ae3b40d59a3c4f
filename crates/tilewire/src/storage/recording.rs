//! A replay while it is being recorded: what the tick does for it.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tilewire_world::Tile;

use super::replay_file::{Part, ReplayFile};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::replay::ReplayWriter;
use crate::settings::Settings;
use crate::state::{Capture, Origin};

/// A file's entries gather for this long, which makes them smaller. A killed process loses them.
const FILE_INTERVAL: Duration = Duration::from_millis(100);
/// More entries than this are written at once, however little time has passed.
const MAX_GATHERED_BYTES: usize = 64 << 10;
/// A file can end only at a keyframe, so one follows this many bytes of entries at the latest.
const MAX_BYTES_BETWEEN_KEYFRAMES: usize = 64 << 20;

type Written = Result<(), FileErrorKind>;

pub(super) struct Recording<T> {
    pub(super) path: Option<PathBuf>,
    sink: Sink<T>,
    entries: Vec<u8>,
    /// In real time.
    last_write: Duration,
    /// In game time.
    last_keyframe: Duration,
    bytes_since_keyframe: usize,
}

enum Sink<T> {
    File(ReplayFile<T>),
    /// The user's own, which is written on the server's thread.
    Writer(Box<ReplayWriter<BufWriter<Box<dyn Write + Send>>, T>>),
}

impl<T: Tile> Recording<T> {
    pub(super) fn to_file<G: Game<Tile = T>>(
        path: &Path,
        rooms: &Rooms<G>,
    ) -> Result<Self, FileError> {
        Self::start(Some(path), rooms, |origin, rooms| {
            ReplayFile::start(path, origin, rooms).map(Sink::File)
        })
    }

    pub(super) fn to_writer<G: Game<Tile = T>>(
        out: Box<dyn Write + Send>,
        rooms: &Rooms<G>,
    ) -> Result<Self, FileError> {
        Self::start(None, rooms, |origin, rooms| {
            let writer = ReplayWriter::start(BufWriter::new(out), &origin, &rooms.finish()?)?;
            Ok(Sink::Writer(Box::new(writer)))
        })
    }

    pub(super) fn add(&mut self, entry: &[u8]) -> Written {
        self.entries.extend_from_slice(entry);
        self.bytes_since_keyframe += entry.len();
        if self.entries.len() > MAX_GATHERED_BYTES {
            self.write_entries()?;
        }
        Ok(())
    }

    pub(super) fn wants_keyframe(&self, time: Duration, settings: &Settings) -> bool {
        time.saturating_sub(self.last_keyframe) >= settings.keyframe_interval
            || self.bytes_since_keyframe >= MAX_BYTES_BETWEEN_KEYFRAMES
    }

    /// A file that has grown by `max_bytes` ends with this keyframe, and the next begins with it.
    pub(super) fn keyframe<G: Game<Tile = T>>(
        &mut self,
        rooms: &Rooms<G>,
        max_bytes: u64,
    ) -> Written {
        self.write_entries()?;
        (self.last_keyframe, self.bytes_since_keyframe) = (rooms.clock().time(), 0);
        let rooms = Capture::of(rooms)?;
        match &mut self.sink {
            Sink::File(file) => file.send(Part::Keyframe { rooms, max_bytes }),
            Sink::Writer(writer) => writer.keyframe(&rooms.finish()?)?,
        }
        Ok(())
    }

    /// Writes what has gathered, if it is time.
    pub(super) fn poll(&mut self, now: Duration) -> Written {
        if matches!(self.sink, Sink::Writer(_)) || now - self.last_write >= FILE_INTERVAL {
            self.last_write = now;
            self.write_entries()?;
        }
        Ok(())
    }

    pub(super) fn has_failed(&self) -> bool {
        matches!(&self.sink, Sink::File(file) if file.has_failed())
    }

    /// Marks the replay as complete.
    pub(super) fn end(&mut self) -> Written {
        self.write_entries()?;
        match &mut self.sink {
            Sink::File(file) => file.send(Part::End),
            Sink::Writer(writer) => writer.end()?,
        }
        Ok(())
    }

    /// Waits until all is written. The first failure is the result, and may be the one given.
    pub(super) fn close(mut self, so_far: Written) -> Result<(), FileError> {
        // Whatever is wrong with the world, what led up to it is worth keeping.
        let mut outcome = so_far.and(self.write_entries());
        if let Sink::File(file) = self.sink {
            outcome = outcome.and(file.close());
        }
        outcome.map_err(|error| error.at(self.path.as_deref()))
    }

    fn start<G: Game<Tile = T>>(
        path: Option<&Path>,
        rooms: &Rooms<G>,
        open: impl FnOnce(Origin, Capture<T>) -> Result<Sink<T>, FileErrorKind>,
    ) -> Result<Self, FileError> {
        // Each chunk's first hash is paid for here, and not in the first tick.
        rooms.state_hash().ok();
        let capture = Capture::of(rooms).map_err(FileErrorKind::from);
        let sink = capture.and_then(|capture| open(Origin::of::<G>(), capture));
        Ok(Self {
            sink: sink.map_err(|error| error.at(path))?,
            path: path.map(Path::to_owned),
            entries: Vec::new(),
            last_write: Duration::ZERO,
            last_keyframe: rooms.clock().time(),
            bytes_since_keyframe: 0,
        })
    }

    fn write_entries(&mut self) -> Written {
        let written = match &mut self.sink {
            _ if self.entries.is_empty() => Ok(()),
            Sink::File(file) => {
                file.send(Part::Entries(self.entries.clone()));
                Ok(())
            }
            Sink::Writer(writer) => writer.entries(&self.entries),
        };
        self.entries.clear();
        written
    }
}
