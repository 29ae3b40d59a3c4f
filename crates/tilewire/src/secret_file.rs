use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::file::durable;
use crate::identity::{Secret, random_bytes};

impl Secret {
    /// This user's own secret: the file `secret` in the [data folder](tilewire_net::data_folder),
    /// which is made on first use.
    #[cfg(net)]
    pub fn load_default() -> io::Result<Self> {
        let missing = || io::Error::other("this user has no data folder; set TILEWIRE_DATA to one");
        let folder = tilewire_net::data_folder().ok_or_else(missing)?;
        Self::load_or_create(folder.join("secret"))
    }

    /// Reads the secret in a file. If there is no such file, or it is empty, makes a secret and
    /// stores it there. Programs that do so at the same moment get the same one.
    pub fn load_or_create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let secret = match fs::read(path).map(<[u8; 32]>::try_from) {
            Ok(Ok(bytes)) => Ok(bytes),
            _ => read_or_fill(path),
        };
        let with_path =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        secret.map(Self).map_err(with_path)
    }
}

/// Under the file's lock, so that only one program fills it.
fn read_or_fill(path: &Path) -> io::Result<[u8; 32]> {
    durable::create_folder(durable::folder_of(path))?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let options = options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(durable::follow_link(path)?)?;
    file.lock()?;
    let mut bytes = [0; 32];
    match file.metadata()?.len() {
        32 => file.read_exact(&mut bytes)?,
        0 => {
            bytes = random_bytes();
            let stored = file.write_all(&bytes).and_then(|()| file.sync_all());
            // A part of a secret would fail every later start.
            stored.inspect_err(|_| drop(file.set_len(0)))?;
            durable::sync_name(path)?;
        }
        size => {
            let problem = format!("a secret has 32 bytes, not {size}");
            return Err(io::Error::other(problem));
        }
    }
    Ok(bytes)
}
