use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::Cause;

pub(crate) const MAX_BYTES: u64 = 128 << 20;

/// A file's text, without the byte order mark that Windows editors put first.
pub(crate) fn read_text(path: &Path) -> Result<String, Cause> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Cause::FileTooLarge);
    }
    let text = str::from_utf8(&bytes).map_err(|_| Cause::NotText)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
