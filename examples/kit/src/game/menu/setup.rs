//! The pages Play and Host. They fill in the flags of `play`, so a game needs no second way to start.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;

use super::Facts;
use super::files::{FileKind, Folder, file_name};
use super::order::PlayOrder;
use super::page::{Field, Item, Page, Row, Texts};

const DEFAULT_PORT: &str = "7777";

/// One of a game's own flags, which the menu offers before a game starts. Its help is the hint, and
/// its default is what an empty line means.
#[derive(Clone, Copy, Debug)]
pub struct MenuFlag {
    pub(super) name: &'static str,
    label: &'static str,
    file: Option<FileKind>,
    /// Where the choosing begins, within the data folder.
    folder: Option<&'static str>,
    needs_disk: bool,
}

impl MenuFlag {
    /// `--NAME`, as a line of text.
    pub const fn text(name: &'static str, label: &'static str) -> Self {
        Self {
            name,
            label,
            file: None,
            folder: None,
            needs_disk: false,
        }
    }

    /// As [`text`](Self::text), for a flag that goes with a file. A page leaves it out.
    pub const fn text_for_file(name: &'static str, label: &'static str) -> Self {
        Self {
            needs_disk: true,
            ..Self::text(name, label)
        }
    }

    /// `--NAME`, as a map that is chosen on the disk. A page leaves it out.
    pub const fn map(name: &'static str, label: &'static str) -> Self {
        Self {
            file: Some(FileKind::Map(name)),
            ..Self::text_for_file(name, label)
        }
    }

    /// `--NAME`, as a saved world that is chosen on the disk, starting from `folder` in the data
    /// folder, where new worlds go too. A change to another flag drops the choice of a saved one.
    /// A page leaves it out.
    pub const fn world(name: &'static str, label: &'static str, folder: &'static str) -> Self {
        Self {
            file: Some(FileKind::World(name)),
            folder: Some(folder),
            ..Self::text_for_file(name, label)
        }
    }
}

pub(super) struct Setup {
    pub(super) flags: Vec<MenuFlag>,
    /// All the game's own flags.
    command: clap::Command,
    is_desktop: bool,
    data_folder: Option<PathBuf>,
    /// Where a replay would go.
    replay: Option<PathBuf>,
    pub(super) is_recording: bool,
}

impl Setup {
    pub(super) fn new(facts: &Facts) -> Self {
        let flags = facts.flags.iter().copied();
        let replays = (facts.data_folder.as_ref()).map(|it| it.join("replays").join(facts.program));
        Self {
            flags: (flags.filter(|flag| facts.is_desktop || !flag.needs_disk)).collect(),
            command: facts.command.clone().no_binary_name(true),
            is_desktop: facts.is_desktop,
            data_folder: facts.data_folder.clone(),
            replay: replays.map(|folder| folder.join("game.replay")),
            is_recording: false,
        }
    }

    pub(super) fn page(&self, texts: &Texts, player: &str, is_hosting: bool) -> Page {
        let mut rows = Vec::new();
        if is_hosting {
            rows.extend([
                (texts.row(Field::GameName, "Game's name", &game_name(player)))
                    .hint("Players on your network see the game under this name."),
                (texts.row(Field::HostPassword, "Password", "none"))
                    .hint("With no password, anyone who can reach this machine may join."),
                (texts.row(Field::Port, "Port", DEFAULT_PORT))
                    .hint("A firewall must let this port in, for UDP and for TCP."),
            ]);
        }
        rows.extend(self.flags.iter().map(|flag| self.row(flag, texts)));
        if self.replay.is_some() {
            let state = if self.is_recording { "yes" } else { "no" };
            let row = Row::button(Item::Record, "Record").detail(state);
            rows.push(row.hint("Records the game, so that you can watch it as a replay."));
        }
        let hint = match is_hosting {
            true => "Others on your network then find the game under Join.",
            false => "An empty line keeps the choice that it shows in grey.",
        };
        rows.extend([Row::button(Item::Start, "Start").hint(hint), Row::back()]);
        let title = if is_hosting { "Host a game" } else { "Play" };
        let page = Page::new(title, &[], rows).submitting(Item::Start);
        page.focused_on(&Item::Start)
    }

    /// What Start asks for, or what is wrong with the page.
    pub(super) fn order(
        &self,
        texts: &Texts,
        player: &str,
        is_hosting: bool,
    ) -> Result<PlayOrder, String> {
        let mut arguments = self.arguments(texts)?;
        if self.is_desktop {
            arguments.extend(network_arguments(texts, player, is_hosting)?);
        }
        Ok(PlayOrder {
            arguments,
            name: player.into(),
            is_hosting,
        })
    }

    /// Starts beside the last choice, or where the game keeps such files, or in the working folder.
    pub(super) fn browse(&self, kind: FileKind, texts: &Texts) -> Result<Folder, String> {
        let last = match self.flag_for(kind) {
            Some(flag) => texts.get(Field::Flag(flag.name)).map(Path::new),
            None => self.replay.as_deref(),
        };
        let usual = self.usual_folder(kind);
        let starts = [last.and_then(Path::parent), usual.as_deref()];
        let start = starts.into_iter().flatten().find(|path| path.is_dir());
        Folder::open(kind, start.unwrap_or(Path::new(".")))
    }

    pub(super) fn usual_folder(&self, kind: FileKind) -> Option<PathBuf> {
        Some(
            self.data_folder
                .as_ref()?
                .join(self.flag_for(kind)?.folder?),
        )
    }

    /// An empty path goes back to the game's own choice.
    pub(super) fn choose_file(&self, flag: &'static str, path: &Path, texts: &mut Texts) {
        if path != Path::new(texts.get(Field::Flag(flag)).unwrap_or_default()) {
            self.forget_saved_world(texts);
        }
        texts.set(Field::Flag(flag), &path.to_string_lossy());
    }

    /// The game's own flags and `--record`, or what is wrong with them.
    fn arguments(&self, texts: &Texts) -> Result<Vec<String>, String> {
        let given = |flag: &MenuFlag| {
            let value = texts.get(Field::Flag(flag.name))?;
            Some(format!("--{}={value}", flag.name))
        };
        let mut arguments: Vec<_> = self.flags.iter().filter_map(given).collect();
        let parsed = self.command.clone().try_get_matches_from(&arguments);
        parsed.map_err(|error| self.explain(&error))?;
        let replay = self.replay.as_ref().filter(|_| self.is_recording);
        arguments.extend(replay.map(|path| format!("--record={}", path.display())));
        Ok(arguments)
    }

    /// A saved world has its own map, seed and size, and would hide a new choice of those.
    pub(super) fn forget_saved_world(&self, texts: &mut Texts) {
        for flag in &self.flags {
            let field = Field::Flag(flag.name);
            let is_world = matches!(flag.file, Some(FileKind::World(_)));
            if is_world && texts.get(field).is_some_and(|it| Path::new(it).exists()) {
                texts.set(field, "");
            }
        }
    }

    fn flag_for(&self, kind: FileKind) -> Option<&MenuFlag> {
        self.flags.iter().find(|flag| flag.file == Some(kind))
    }

    fn row(&self, flag: &MenuFlag, texts: &Texts) -> Row {
        let argument = (self.command.get_arguments())
            .find(|argument| argument.get_long() == Some(flag.name))
            .expect("App::MENU names only the game's own flags");
        let help = argument.get_help().unwrap_or_default().to_string();
        let (hint, rest) = help.split_once(" [default: ").unwrap_or((&help, ""));
        let default = match argument.get_default_values() {
            [value, ..] => value.to_string_lossy(),
            [] => rest.split(']').next().unwrap_or_default().into(),
        };
        let field = Field::Flag(flag.name);
        let row = match flag.file {
            None => texts.row(field, flag.label, &default),
            Some(kind) => {
                let chosen = texts.get(field).map(|path| file_name(Path::new(path)));
                Row::button(Item::Browse(kind), flag.label)
                    .detail(&chosen.unwrap_or(default.into()))
            }
        };
        row.hint(&format!("{hint}."))
    }

    /// Names the row, where clap would name the flag.
    fn explain(&self, error: &clap::Error) -> String {
        let text = error.to_string();
        let text = text.split("\n\n").next().unwrap_or_default();
        let flag = (self.flags.iter()).find(|flag| text.contains(&format!("--{} <", flag.name)));
        match (flag, error.source()) {
            (Some(flag), Some(cause)) => format!("{}: {cause}.", flag.label),
            (Some(flag), None) if error.kind() == ErrorKind::MissingRequiredArgument => {
                format!("{}: choose one first.", flag.label)
            }
            _ => text.replace("error: ", ""),
        }
    }
}

/// The flags that say how the game is opened to others, whenever it is.
fn network_arguments(texts: &Texts, player: &str, is_hosting: bool) -> Result<Vec<String>, String> {
    let given = |field| texts.get(field).filter(|_| is_hosting);
    let port = given(Field::Port).unwrap_or(DEFAULT_PORT).parse::<u16>();
    let port = port.map_err(|_| "Port: a port is a number up to 65535.")?;
    let name = given(Field::GameName).map_or_else(|| game_name(player), String::from);
    let password = given(Field::HostPassword).map(|it| format!("--password={it}"));
    let announce = is_hosting.then(|| format!("--announce={name}"));
    let bind = Some(format!("--bind=0.0.0.0:{port}"));
    Ok([announce, bind, password].into_iter().flatten().collect())
}

fn game_name(player: &str) -> String {
    format!("{player}'s game")
}
