//! The maps that the flags and the console name.

use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};
use tilewire::{Server, World};
use tilewire_arena::{Arena, BUILT_IN_LEVEL, Layout, change_level, fighter_size, take_turns};
use tilewire_kit::{MapArgs, MapError};

/// The usual map flags, in which `--map` and `--level` may come several times. There is at least one.
#[derive(Clone)]
pub(crate) struct Maps(Vec<MapArgs>);

impl Maps {
    pub(crate) fn load(&self) -> Result<World<Arena>, MapError> {
        let mut worlds = self.0.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        Ok(take_turns(worlds.remove(0), worlds))
    }

    /// The command `map`.
    pub(crate) fn change(
        &self,
        server: &mut Server<Arena>,
        (file, level): (String, Option<String>),
    ) -> Result<String, String> {
        let map = like(&self.0[0], file.clone().into(), level);
        let world = load(&map).map_err(|error| error.to_string())?;
        let changed = server.edit(|rooms| change_level(rooms, world));
        changed.map_err(|error| error.to_string())?;
        Ok(format!("the map is {file}"))
    }
}

fn load(map: &MapArgs) -> Result<World<Arena>, MapError> {
    let level = map.load(BUILT_IN_LEVEL, fighter_size())?;
    Ok(Layout::of(&level).into_world(&level))
}

/// Another map, with the first one's `--layer` and `--solid` if it is of the same kind.
fn like(first: &MapArgs, path: PathBuf, level: Option<String>) -> MapArgs {
    let is_alike = (first.map.as_ref()).is_some_and(|it| it.extension() == path.extension());
    MapArgs {
        map: Some(path),
        level,
        ..if is_alike {
            first.clone()
        } else {
            MapArgs::default()
        }
    }
}

impl Args for Maps {
    fn augment_args(command: Command) -> Command {
        let repeat = |flag: clap::Arg, more: &str| {
            let help = flag.get_help().map(|help| format!("{help}. {more}"));
            flag.action(ArgAction::Append)
                .help(help.unwrap_or_default())
        };
        MapArgs::augment_args(command)
            .mut_arg("map", |it| repeat(it, "Several take turns, round by round"))
            .mut_arg("level", |it| {
                repeat(it, "It is of the --map before it, and several take turns")
            })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Maps {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let first = MapArgs::from_arg_matches(matches)?;
        let (files, levels) = (
            placed::<PathBuf>(matches, "map"),
            placed::<String>(matches, "level"),
        );
        let mut maps = Vec::new();
        for (number, (_, path)) in files.iter().enumerate() {
            let file_of = |at: usize| files.partition_point(|it| it.0 < at).saturating_sub(1);
            let own = levels.iter().filter(|(at, _)| file_of(*at) == number);
            let before = maps.len();
            maps.extend(own.map(|(_, level)| like(&first, path.clone(), Some(level.clone()))));
            if maps.len() == before {
                maps.push(like(&first, path.clone(), None));
            }
        }
        Ok(Self(if maps.is_empty() { vec![first] } else { maps }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

/// A flag's values, each with its place on the command line.
fn placed<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, flag: &str) -> Vec<(usize, T)> {
    let places = matches.indices_of(flag).into_iter().flatten();
    places
        .zip(matches.get_many(flag).into_iter().flatten().cloned())
        .collect()
}
