use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use tilewire_codec::{Decode, Encode, Reader, decode, encode};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::error::FileErrorKind;

/// The largest save or replay that is read or written.
const MAX_FILE_BYTES: u64 = 2 << 30;
const HEADER_BYTES: usize = 12;
/// A record's kind and length.
const HEAD_BYTES: usize = 5;
const CHECK_BYTES: usize = 4;

/// A kind of file.
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) magic: [u8; 8],
    pub(crate) version: u32,
}

// The seed ties a record to its place, so that one that is lost or moved is noticed.
fn checksum(bytes: &[u8], offset: u64) -> [u8; CHECK_BYTES] {
    (xxh3_64_with_seed(bytes, offset) as u32).to_be_bytes()
}

/// Writes a file's header and then its records.
pub(crate) struct RecordWriter<W> {
    pub(crate) out: W,
    offset: u64,
}

impl<W: Write> RecordWriter<W> {
    pub(crate) fn new(mut out: W, format: &Format) -> Result<Self, FileErrorKind> {
        out.write_all(&format.magic)?;
        out.write_all(&format.version.to_be_bytes())?;
        Ok(Self {
            out,
            offset: HEADER_BYTES as u64,
        })
    }

    /// How many bytes have been written.
    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub(crate) fn write(&mut self, kind: u8, value: &impl Encode) -> Result<(), FileErrorKind> {
        let mut payload = Vec::new();
        encode(value, &mut payload)?;
        self.write_bytes(kind, &payload)
    }

    pub(crate) fn write_bytes(&mut self, kind: u8, payload: &[u8]) -> Result<(), FileErrorKind> {
        self.write_with(kind, |out| Ok(out.write_all(payload)?))
    }

    /// Writes a record whose payload is never whole in memory. `payload` is called twice, since the
    /// length comes first.
    pub(crate) fn write_with(
        &mut self,
        kind: u8,
        payload: impl Fn(&mut dyn Write) -> Result<(), FileErrorKind>,
    ) -> Result<(), FileErrorKind> {
        let mut trial = Summed::new(io::sink(), 0);
        payload(&mut trial)?;
        check_size(self.offset + trial.length + (HEAD_BYTES + 2 * CHECK_BYTES) as u64)?;
        let [a, b, c, d] = (trial.length as u32).to_be_bytes();
        // The head has its own checksum, or a damaged length would pass for a file cut short.
        self.write_checked(|out| Ok(out.write_all(&[kind, a, b, c, d])?))?;
        self.write_checked(payload)
    }

    fn write_checked(
        &mut self,
        part: impl Fn(&mut dyn Write) -> Result<(), FileErrorKind>,
    ) -> Result<(), FileErrorKind> {
        let mut summed = Summed::new(&mut self.out, self.offset);
        part(&mut summed)?;
        self.offset += summed.length + CHECK_BYTES as u64;
        let check = (summed.hash.digest() as u32).to_be_bytes();
        Ok(self.out.write_all(&check)?)
    }
}

/// Counts what passes through it, and hashes it as [`checksum`] does.
struct Summed<W> {
    out: W,
    length: u64,
    hash: Xxh3,
}

impl<W> Summed<W> {
    fn new(out: W, offset: u64) -> Self {
        let (length, hash) = (0, Xxh3::with_seed(offset));
        Self { out, length, hash }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.hash.update(&bytes[..count]);
        self.length += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A record whose checksums are right.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) offset: usize,
    pub(crate) kind: u8,
    pub(crate) payload: &'a [u8],
}

impl<'a> Record<'a> {
    pub(crate) fn decode<T: Decode<'a>>(&self) -> Result<T, FileErrorKind> {
        decode(self.payload).map_err(|error| self.unreadable(error))
    }

    pub(crate) fn unreadable(&self, problem: impl Display) -> FileErrorKind {
        FileErrorKind::Unreadable {
            offset: self.offset as u64,
            problem: problem.to_string(),
        }
    }
}

/// Reads a file's records in order.
pub(crate) struct Records<'a> {
    file: &'a [u8],
    pub(crate) offset: usize,
}

impl<'a> Records<'a> {
    pub(crate) fn open(file: &'a [u8], format: &Format) -> Result<Self, FileErrorKind> {
        match Reader::new(file).read::<([u8; 8], u32)>() {
            Ok((magic, found)) if magic == format.magic && found > format.version => {
                let supported = format.version;
                Err(FileErrorKind::NewerFormat { found, supported })
            }
            Ok((magic, 1..)) if magic == format.magic => Ok(Self::resume(file, HEADER_BYTES)),
            _ => Err(FileErrorKind::WrongKind(format.name)),
        }
    }

    /// Goes on from the record that begins at `offset`.
    pub(crate) fn resume(file: &'a [u8], offset: usize) -> Self {
        Self { file, offset }
    }

    /// The version of the file's format.
    pub(crate) fn version(&self) -> u32 {
        let version = self.file[..HEADER_BYTES].last_chunk();
        u32::from_be_bytes(*version.expect("the header ends with it"))
    }

    /// The next record, or `None` if the file ends before that record does. A power cut can leave
    /// zeros where the end should be, and they count as missing.
    pub(crate) fn next(&mut self) -> Result<Option<Record<'a>>, FileErrorKind> {
        let Some(&[kind, a, b, c, d]) = self.checked(self.offset, HEAD_BYTES)? else {
            return Ok(None);
        };
        let start = self.offset + HEAD_BYTES + CHECK_BYTES;
        let Some(payload) = self.checked(start, u32::from_be_bytes([a, b, c, d]) as usize)? else {
            return Ok(None);
        };
        let offset = std::mem::replace(&mut self.offset, start + payload.len() + CHECK_BYTES);
        Ok(Some(Record {
            offset,
            kind,
            payload,
        }))
    }

    /// The next record, which must be there and be of this kind.
    pub(crate) fn expect(&mut self, kind: u8) -> Result<Record<'a>, FileErrorKind> {
        match self.next()? {
            Some(record) if record.kind == kind => Ok(record),
            Some(record) => Err(record.unreadable(format_args!("it is not of kind {kind}"))),
            None => Err(self.damaged("the file is cut short")),
        }
    }

    pub(crate) fn expect_end(&self) -> Result<(), FileErrorKind> {
        if !self.is_zero_from(self.offset) {
            return Err(self.damaged("bytes follow the last record"));
        }
        Ok(())
    }

    fn checked(&self, start: usize, length: usize) -> Result<Option<&'a [u8]>, FileErrorKind> {
        let parts = self.file[start..].split_at_checked(length);
        match parts.and_then(|(bytes, rest)| Some((bytes, rest.first_chunk()?))) {
            Some((bytes, check)) if *check == checksum(bytes, start as u64) => Ok(Some(bytes)),
            Some(_) if !self.is_zero_from(start + length + CHECK_BYTES - 1) => {
                Err(self.damaged("wrong checksum"))
            }
            _ => Ok(None),
        }
    }

    fn is_zero_from(&self, offset: usize) -> bool {
        self.file[offset..].iter().all(|&byte| byte == 0)
    }

    fn damaged(&self, problem: &'static str) -> FileErrorKind {
        let offset = self.offset as u64;
        FileErrorKind::Damaged { offset, problem }
    }
}

/// Reads a whole file, if it is within the size limit.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, FileErrorKind> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_size(size: u64) -> Result<(), FileErrorKind> {
    let limit = MAX_FILE_BYTES;
    if size > limit {
        return Err(FileErrorKind::TooLarge { size, limit });
    }
    Ok(())
}
