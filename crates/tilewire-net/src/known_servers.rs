//! The file of remembered keys: a line of `HOST:PORT FINGERPRINT` for each. Lines are only ever
//! added, so that no failure can lose one, and the last for a server counts.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use tilewire_channel::Fingerprint;

pub(crate) fn look_up(path: &Path, server: &str) -> io::Result<Option<Fingerprint>> {
    match File::open(path) {
        Ok(mut file) => {
            file.lock_shared()?;
            find(&read(&mut file)?, server)
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// Remembers `key` in place of `before`. If another client has meanwhile remembered a different
/// key, that one stays, and is returned.
pub(crate) fn remember(
    path: &Path,
    server: &str,
    before: Option<Fingerprint>,
    key: Fingerprint,
) -> io::Result<Fingerprint> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock()?;
    let text = read(&mut file)?;
    if let Some(other) = find(&text, server)?.filter(|&known| Some(known) != before) {
        return Ok(other);
    }
    let gap = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    if let Err(error) = file.write_all(format!("{gap}{server} {key}\n").as_bytes()) {
        file.set_len(text.len() as u64)?;
        return Err(error);
    }
    file.sync_all()?;
    Ok(key)
}

fn read(file: &mut File) -> io::Result<String> {
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    Ok(text)
}

/// A damaged line for this server is an error, since passing over it would trust any key.
pub(crate) fn find(text: &str, server: &str) -> io::Result<Option<Fingerprint>> {
    let mut found = Ok(None);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let mut words = line.split_whitespace();
        if words
            .next()
            .is_some_and(|name| name.eq_ignore_ascii_case(server))
        {
            let key = words.next().unwrap_or_default().parse();
            found = key
                .map(Some)
                .map_err(|error| format!("line {number}: {error}"));
        }
    }
    found.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
}
