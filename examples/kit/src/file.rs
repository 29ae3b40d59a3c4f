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
    // Windows PowerShell's `>` saves UTF-16.
    let text = match bytes.as_chunks() {
        ([[0xff, 0xfe], pairs @ ..], []) => {
            let units = pairs.iter().map(|&pair| u16::from_le_bytes(pair));
            String::from_utf16(&Vec::from_iter(units)).ok()
        }
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.ok_or(Cause::NotText)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
