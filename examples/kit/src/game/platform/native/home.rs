use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::builder::{PathBufValueParser, TypedValueParser};
use tilewire::{Game, Rates, Rooms, Server, World};

use crate::game::Failure;

/// Where a server lives: in a folder, if its world is kept, and with threads for its chores.
pub(in crate::game) struct Home {
    path: Option<PathBuf>,
}

impl Home {
    pub(in crate::game) fn new(path: Option<PathBuf>) -> Self {
        Self { path }
    }

    pub(in crate::game) fn open<G: Game + Default>(
        &self,
        rates: Rates,
        create: impl FnOnce() -> World<G>,
    ) -> Result<Server<G>, Failure> {
        let folder = match &self.path {
            None => return Ok(Server::new(create(), rates)),
            Some(save) if save.is_file() => folder_for::<G>(save)?,
            Some(folder) => folder.clone(),
        };
        log::info!("the world is kept in {}", folder.display());
        Ok(Server::open(G::default(), folder, rates, |_| create())?)
    }

    pub(in crate::game) fn repeat(
        &self,
        interval: Duration,
        mut chore: Box<dyn FnMut(Duration) -> bool + Send>,
    ) {
        thread::spawn(move || {
            let mut last = Instant::now();
            loop {
                thread::sleep(interval);
                let elapsed = last.elapsed();
                last += elapsed;
                if !chore(elapsed) {
                    break;
                }
            }
        });
    }
}

/// The folder in which a lone save is played on: `x.world` for `x.save`. It starts with a copy.
fn folder_for<G: Game + Default>(save: &Path) -> Result<PathBuf, Failure> {
    Rooms::read_save(G::default(), save)?;
    if let Some(folder) = save.parent().filter(|it| it.join("lock").exists()) {
        let folder = Path::new(".").join(folder);
        let advice = format!("give that folder instead: {}", folder.display());
        return Err(format!("{} is in a world's folder; {advice}", save.display()).into());
    }
    let (folder, draft) = (save.with_extension("world"), save.with_extension("draft"));
    if !folder.exists() {
        // In one step, since a folder without its save would get a new world.
        let made = fs::create_dir_all(&draft)
            .and_then(|()| fs::copy(save, draft.join("world.save")))
            .and_then(|_| fs::rename(&draft, &folder));
        made.map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    Ok(folder)
}

/// A place in the user's data folder, if there is one, or in a page that name in the browser's storage.
pub fn data_path(relative: impl AsRef<Path>) -> Option<PathBuf> {
    Some(tilewire::net::data_folder()?.join(relative))
}

/// Parses a flag's path, in which `~` is the home folder even where the shell leaves it alone.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(tilewire_host::expand_home)
}
