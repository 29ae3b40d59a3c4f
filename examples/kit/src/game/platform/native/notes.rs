use std::fs;

use super::data_path;
use crate::game::menu::Memory;

/// The menu's memory: a small file for each key, so that two games never write the same one.
pub(in crate::game) struct Notes;

impl Memory for Notes {
    fn recall(&self, key: &str) -> Option<String> {
        fs::read_to_string(data_path("menu")?.join(key)).ok()
    }

    fn remember(&self, key: &str, text: &str) {
        if let Some(folder) = data_path("menu")
            && let Err(error) =
                fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(key), text))
        {
            log::warn!("nothing is remembered in {}: {error}", folder.display());
        }
    }
}
