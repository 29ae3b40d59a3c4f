//! What saves and replays share: a header, checksummed records, and errors that name the file.

mod error;
mod records;

pub use error::{FileError, FileErrorKind};
pub(crate) use records::{Format, Record, RecordWriter, Records};

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tilewire_codec::{Decode, Encode};

use crate::Game;

/// The largest save or replay that is read or written.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Which game wrote a file, at which versions. It is the first record of each.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Origin {
    pub(crate) game: String,
    pub(crate) data_version: u32,
    pub(crate) revision: u32,
}

impl Origin {
    pub(crate) const KIND: u8 = 0;

    pub(crate) fn of<G: Game>() -> Self {
        Self {
            game: G::NAME.to_owned(),
            data_version: G::DATA_VERSION,
            revision: G::REVISION,
        }
    }

    /// Reads the first record, and checks that `G` can read the rest.
    pub(crate) fn read<G: Game>(records: &mut Records<'_>) -> Result<Self, FileErrorKind> {
        let origin: Self = records.expect(Self::KIND)?.decode()?;
        if origin.game != G::NAME {
            return Err(FileErrorKind::OtherGame {
                found: origin.game,
                expected: G::NAME,
            });
        }
        if origin.data_version > G::DATA_VERSION {
            return Err(FileErrorKind::NewerData {
                found: origin.data_version,
                supported: G::DATA_VERSION,
            });
        }
        Ok(origin)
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
