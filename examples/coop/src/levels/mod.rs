//! Where the levels come from.

mod baked;
mod edited;

use std::collections::BTreeMap;

use tilewire::{MAIN_ROOM, World};
use tilewire_kit::MapArgs;
use tilewire_kit::game::Failure;

use crate::Coop;

/// The sheet of the built-in levels. It also has the players and the things, for every level.
pub const TILES_PNG: &[u8] = include_bytes!("../../levels/tiles.png");

/// Each level, by the name of its room.
type Rooms = BTreeMap<String, World<Coop>>;

/// The world to give to a server: the chosen level, which brings the others along as rooms.
///
/// # Errors
///
/// If the file cannot be read or understood, or the chosen level has no safe start, an object that
/// is out of range, or a gate without its switch. Any other such level is left out.
pub fn load(map: &MapArgs) -> Result<World<Coop>, Failure> {
    let mut rooms = match cfg!(target_os = "unknown") {
        false => edited::rooms(map)?,
        true if map.map.is_none() => baked::rooms()?,
        true => return Err("a page cannot read a map; join a server that has it".into()),
    };
    let mut main = rooms.remove(MAIN_ROOM).expect("the first level has walls");
    main.with_rooms(|all| (rooms.into_iter()).try_for_each(|(name, world)| all.add(&name, world)));
    Ok(main)
}
