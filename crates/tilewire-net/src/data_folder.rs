use std::env;
use std::path::{Path, PathBuf};

/// Where this user's keys and known servers are kept: `$TILEWIRE_DATA`, or else `tilewire` in the
/// system's folder for a user's data. It may not exist yet. `None` if the user has no home.
///
/// A leading `~` in the variable is the home folder, since a service's or a container's file leaves
/// it as it is.
pub fn data_folder() -> Option<PathBuf> {
    match env::var_os("TILEWIRE_DATA").filter(|it| !it.is_empty()) {
        Some(folder) => match Path::new(&folder).strip_prefix("~") {
            Ok(rest) => Some(env::home_dir()?.join(rest)),
            Err(_) => Some(folder.into()),
        },
        None => Some(dirs::data_dir()?.join("tilewire")),
    }
}
