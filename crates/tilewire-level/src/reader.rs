//! A load's access to its source, within the limits.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use tilewire_collide::YAxis;

use crate::error::{Error, Result};
use crate::limits::{Budget, MAX_FILE_BYTES};
use crate::source::Source;

/// The state of one load.
pub(crate) struct Reader<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) budget: Budget,
    pub(crate) y_axis: YAxis,
}

impl Reader<'_> {
    /// Gives a file's text to `parse`, and blames the file for what goes wrong.
    pub(crate) fn parse<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&mut Self, &str) -> Result<T>,
    ) -> Result<T> {
        let parsed = read(self.source, path).and_then(|bytes| {
            self.budget.spend_bytes(bytes.len())?;
            let text = str::from_utf8(&bytes)
                .map_err(|error| Error::invalid(format_args!("it is not UTF-8 text: {error}")))?;
            if text.is_empty() {
                return Err(Error::invalid("the file is empty"));
            }
            parse(self, text.trim_start_matches('\u{feff}'))
        });
        parsed.map_err(|error| error.in_file(path))
    }
}

fn read<'a>(source: &'a dyn Source, path: &Path) -> Result<Cow<'a, [u8]>> {
    match source.read(path, MAX_FILE_BYTES) {
        Ok(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Err(error) if error.kind() != io::ErrorKind::FileTooLarge => Err(Error::unreadable(&error)),
        _ => Err(Error::too_large(format_args!(
            "the file is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ))),
    }
}
