//! Going from one level to another.

use tilewire::collide::overlap;
use tilewire::{Aabb, PlayerId, RoomError, Rooms, Text, World};

use super::Coop;

/// Moves a player when this tick is over, unless it would arrive in a wall.
pub(super) fn send(world: &mut World<Coop>, player: PlayerId, room: String, at: Aabb) {
    world.with_rooms(
        move |rooms| match overlap(&rooms.get(&room)?.terrain, at)? {
            None => enter(rooms, player, &room, at),
            Some(_) => Ok(()),
        },
    );
}

/// The command `go`.
pub(super) fn gather(world: &mut World<Coop>, Text(title): Text) -> Result<String, String> {
    let answer = format!("everyone is in {title}");
    world.with_rooms(move |rooms| {
        let is_wanted = |it: &&World<Coop>| it.global.title.eq_ignore_ascii_case(&title);
        let found = rooms.iter().find(is_wanted);
        let level = found.map_or_else(|| rooms.get(&title), Ok)?;
        let (room, start) = (level.room().to_owned(), level.server_only);
        let all = rooms.iter().flat_map(|room| room.entities.players());
        let players = Vec::from_iter(all.filter_map(|it| Some((it.player()?.id(), start?))));
        (players.into_iter()).try_for_each(|(player, start)| enter(rooms, player, &room, start))
    });
    Ok(answer)
}

fn enter(rooms: &mut Rooms<Coop>, player: PlayerId, room: &str, at: Aabb) -> Result<(), RoomError> {
    let id = rooms.move_player(player, room, at.position())?;
    let entity = rooms.get_mut(room)?.entities.get_mut(id);
    if let Some(player) = entity.and_then(|entity| entity.player_mut()) {
        player.owned.entrance = Some(at);
    }
    Ok(())
}
