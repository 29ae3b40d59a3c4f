//! Choosing a map, a world or a replay on the disk.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::page::{Field, Item, Page, Row, Shape, Texts};

const MAX_LISTED: usize = 500;
const MAP_ENDINGS: &[&str] = &["ldtk", "ldtkl", "tmx", "tmj", "world", "json", "txt"];

/// What is looked for, with the flag that takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::game) enum FileKind {
    Map(&'static str),
    World(&'static str),
    Replay,
}

/// One folder, as it was when it was opened.
pub(super) struct Folder {
    pub(super) kind: FileKind,
    pub(super) path: PathBuf,
    /// What can be chosen comes first, and then the folders.
    entries: Vec<(bool, PathBuf)>,
}

impl FileKind {
    /// What a path means here. Any file may be chosen by its path, whatever its ending.
    pub(super) fn item(self, path: PathBuf) -> Item {
        match path.is_dir() && !self.matches(&path) {
            true => Item::Folder(path),
            false => Item::File(Some(path)),
        }
    }

    fn matches(self, path: &Path) -> bool {
        let ending = path.extension().unwrap_or_default();
        let ends_in = |endings: &[&str]| {
            endings.iter().any(|it| ending.eq_ignore_ascii_case(it)) && path.is_file()
        };
        match self {
            Self::Map(_) => ends_in(MAP_ENDINGS),
            Self::World(_) => ends_in(&["save"]) || path.join("world.save").is_file(),
            Self::Replay => ends_in(&["replay"]),
        }
    }
}

impl Folder {
    pub(super) fn open(kind: FileKind, path: &Path) -> Result<Self, String> {
        let read = || {
            let path = std::path::absolute(path)?;
            let visible = (fs::read_dir(&path)?.flatten())
                .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            let mut entries: Vec<_> = visible
                .map(|entry| (!kind.matches(&entry.path()), entry.path()))
                .filter(|(is_other, path)| !is_other || path.is_dir())
                .collect();
            entries.sort();
            io::Result::Ok(Self {
                kind,
                path,
                entries,
            })
        };
        read().map_err(|error| format!("{} cannot be opened: {}.", path.display(), error.kind()))
    }

    /// Where a typed path leads from this folder.
    pub(super) fn resolve(&self, typed: &str) -> PathBuf {
        // A file manager copies a path with quotes around it.
        let typed = Path::new(typed.trim_matches('"'));
        match (typed.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.join(typed),
        }
    }

    pub(super) fn page(&self, texts: &Texts) -> Page {
        let (title, nothing) = match self.kind {
            FileKind::Map(_) => ("Choose a map", "There is no map in this folder."),
            FileKind::World(_) => ("Choose a world", "There is no world in this folder."),
            FileKind::Replay => ("Watch a replay", "There is no replay in this folder."),
        };
        let mut rows = vec![texts.row(Field::Path, "Go to", "a file or a folder")];
        if self.kind != FileKind::Replay {
            rows.push(Row::button(Item::File(None), "None").detail("the game's own choice"));
        }
        if matches!(self.kind, FileKind::World(_)) {
            rows.push(
                Row::button(Item::NewWorld, "New").detail("start afresh, and keep the others"),
            );
        }
        let up = self.path.parent().map(|path| Item::Folder(path.into()));
        rows.extend(up.map(|item| Row::button(item, "..").detail("the folder above")));
        let first = self.entries.first().filter(|(is_folder, _)| !is_folder);
        if first.is_none() {
            rows.push(Row::note(nothing));
        }
        for (is_folder, path) in self.entries.iter().take(MAX_LISTED) {
            let (name, path) = (file_name(path), path.clone());
            rows.push(match is_folder {
                true => Row::button(Item::Folder(path), &name).detail("folder"),
                false => Row::button(Item::File(Some(path)), &name).detail(""),
            });
        }
        if self.entries.len() > MAX_LISTED {
            rows.push(Row::note("There are more. Type the name of one above."));
        }
        rows.push(Row::back());
        let page = Page::new(title, &[&self.path.to_string_lossy()], rows);
        let page = page.shaped(Shape::List).submitting(Item::OpenTypedPath);
        match first {
            Some((_, path)) => page.focused_on(&Item::File(Some(path.clone()))),
            None => page,
        }
    }
}

/// The first of `NAME-1`, `NAME-2` and so on that `folder` does not have.
pub(super) fn unused_path(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut paths = (1..u32::MAX).map(|number| folder.join(format!("{name}-{number}")));
    paths.find(|path| path.symlink_metadata().is_err())
}

pub(super) fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into()
}
