use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use tilewire_world::Tile;

use super::format::{END, ENTRIES, FORMAT, KEYFRAME, MAX_UNPACKED_BYTES};
use crate::file::{FileErrorKind, RecordWriter};
use crate::state::{Maps, Origin, Snapshot};

type Written = Result<(), FileErrorKind>;

/// Compresses and writes a replay. Each call flushes, so that a crash does not lose what it wrote.
pub(crate) struct ReplayWriter<W, T> {
    records: RecordWriter<W>,
    stream: DeflateEncoder<Vec<u8>>,
    /// Those of the last keyframe.
    maps: Maps<T>,
    first_keyframe_end: u64,
}

impl<W: Write, T: Tile> ReplayWriter<W, T> {
    pub(crate) fn start(
        out: W,
        origin: &Origin,
        rooms: &Snapshot<T>,
    ) -> Result<Self, FileErrorKind> {
        let mut writer = Self {
            records: RecordWriter::new(out, &FORMAT)?,
            stream: DeflateEncoder::new(Vec::new(), Compression::default()),
            maps: Maps::new(),
            first_keyframe_end: 0,
        };
        writer.records.write(Origin::KIND, origin)?;
        writer.keyframe(rooms)?;
        writer.first_keyframe_end = writer.records.offset();
        Ok(writer)
    }

    pub(crate) fn out(&self) -> &W {
        &self.records.out
    }

    /// How much has been written behind the first keyframe.
    pub(crate) fn grown_bytes(&self) -> u64 {
        self.records.offset() - self.first_keyframe_end
    }

    /// Writes whole entries, as [`EntryEncoder`](super::EntryEncoder) gives them.
    pub(crate) fn entries(&mut self, entries: &[u8]) -> Written {
        self.stream.get_mut().clear();
        self.stream.write_all(within_limit(entries)?)?;
        self.stream.flush()?;
        self.records.write_bytes(ENTRIES, self.stream.get_ref())?;
        Ok(self.records.out.flush()?)
    }

    /// The chunks are compressed already, and stay apart so that a seek need not unpack the state
    /// of every keyframe before its own.
    pub(crate) fn keyframe(&mut self, rooms: &Snapshot<T>) -> Written {
        let mut keyframe = rooms.keyframe(&self.maps);
        self.stream.reset(Vec::new())?;
        self.stream.write_all(within_limit(keyframe.state)?)?;
        let state = self.stream.reset(Vec::new())?;
        keyframe.state = &state;
        (self.records).write_with(KEYFRAME, |out| keyframe.write_to(out))?;
        self.maps = rooms.maps.clone();
        Ok(self.records.out.flush()?)
    }

    pub(crate) fn end(&mut self) -> Written {
        self.records.write(END, &())?;
        Ok(self.records.out.flush()?)
    }
}

fn within_limit(bytes: &[u8]) -> Result<&[u8], FileErrorKind> {
    let [size, limit] = [bytes.len(), MAX_UNPACKED_BYTES].map(|bytes| bytes as u64);
    if size > limit {
        return Err(FileErrorKind::TooLarge { size, limit });
    }
    Ok(bytes)
}
