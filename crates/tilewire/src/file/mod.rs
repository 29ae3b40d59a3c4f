//! What saves and replays share: a header, checksummed records, and errors that name the file.

pub(crate) mod durable;
mod error;
mod records;

pub use error::{FileError, FileErrorKind};
pub(crate) use records::{Format, Record, RecordWriter, Records, read};
