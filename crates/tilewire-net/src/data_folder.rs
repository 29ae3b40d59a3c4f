use std::env;
use std::path::PathBuf;

/// Where this user's keys and known servers are kept: `$TILEWIRE_DATA`, or else `tilewire` in the
/// system's folder for a user's data. It may not exist yet. `None` if the user has no home.
pub fn data_folder() -> Option<PathBuf> {
    match env::var_os("TILEWIRE_DATA") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(dirs::data_dir()?.join("tilewire")),
    }
}
