//! Where a client with no body looks. A spectator and a replay steer alike.

use tilewire_codec::{Decode, Encode, Varint};

use crate::game::Game;
use crate::game_world::{Rooms, World};
use crate::ids::PlayerId;

/// Chooses what a [spectator](crate::Identity::spectating), or a client that plays a replay, is shown.
///
/// At first it follows the player who has been in the game for longest, and prefers one who has
/// claimed a name to a guest. So it does whenever the chosen player is not in the game.
#[derive(Debug, Default)]
pub struct Camera {
    /// The latest that has not been passed on.
    pub(crate) wish: Option<Wish>,
    position: Option<[f64; 2]>,
}

impl Camera {
    /// Shows just what this player is shown, in whichever room it is.
    pub fn follow(&mut self, player: PlayerId) {
        (self.wish, self.position) = (Some(Wish::Follow(player)), None);
    }

    /// Follows the player who joined after the one that is followed now, or else the first. That may
    /// be in another room.
    pub fn follow_next(&mut self) {
        (self.wish, self.position) = (Some(Wish::FollowNext), None);
    }

    /// Follows nobody, and shows all that is around a position in the same room, in tiles. That
    /// includes what the game hides from players. It can be called in every frame.
    pub fn move_to(&mut self, position: [f64; 2]) {
        let tile = tile_at(position);
        if self.position.replace(position).map(tile_at) != Some(tile) {
            Wish::MoveTo { room: None, tile }.replace(&mut self.wish);
        }
    }

    /// The same in another room. While there is none of this name, the main room is shown.
    pub fn move_to_room(&mut self, room: &str, position: [f64; 2]) {
        let (room, tile) = (Some(room.to_owned()), tile_at(position));
        (self.wish, self.position) = (Some(Wish::MoveTo { room, tile }), Some(position));
    }

    /// Where it was last moved to, unless it has been told to follow since.
    pub fn position(&self) -> Option<[f64; 2]> {
        self.position
    }
}

pub(crate) fn tile_at(position: [f64; 2]) -> [i32; 2] {
    position.map(|tiles| tiles.floor() as i32)
}

/// A change that a camera asks for.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) enum Wish {
    Follow(PlayerId),
    FollowNext,
    MoveTo {
        /// With none, it stays in its room.
        room: Option<String>,
        #[wire(with = [Varint; 2])]
        tile: [i32; 2],
    },
}

impl Wish {
    /// Takes the place of a wish that still waits. A move keeps the room of the move before it.
    pub(crate) fn replace(mut self, waiting: &mut Option<Self>) {
        if let (Self::MoveTo { room, .. }, Some(Self::MoveTo { room: earlier, .. })) =
            (&mut self, waiting.take())
        {
            *room = room.take().or(earlier);
        }
        *waiting = Some(self);
    }
}

/// What a camera is set on. That may leave the game, or come to be, at any time.
#[derive(Clone, Default)]
pub(crate) enum Target {
    #[default]
    Anyone,
    Player(PlayerId),
    Place(String, [i32; 2]),
}

/// What a [`Target`] comes to at one moment.
pub(crate) struct Shot<'a, G: Game> {
    pub(crate) world: &'a World<G>,
    pub(crate) player: Option<PlayerId>,
    pub(crate) tile: Option<[i32; 2]>,
}

impl Target {
    /// The target once `wish` is granted.
    pub(crate) fn after<G: Game>(&self, wish: &Wish, rooms: &Rooms<G>) -> Self {
        let now = self.shot(rooms);
        match wish {
            Wish::Follow(player) => Self::Player(*player),
            Wish::FollowNext => {
                let later = rooms.players().find(|&it| Some(it) > now.player);
                (later.or(rooms.players().next())).map_or(Self::Anyone, Self::Player)
            }
            Wish::MoveTo { room, tile } => {
                Self::Place(room.as_deref().unwrap_or(now.world.room()).into(), *tile)
            }
        }
    }

    pub(crate) fn shot<'a, G: Game>(&self, rooms: &'a Rooms<G>) -> Shot<'a, G> {
        let is_claimed = |&id: &PlayerId| {
            let entity = rooms.of_player(id).and_then(|it| it.entities.player(id));
            (entity.and_then(|it| it.player())).is_some_and(|player| player.claimed)
        };
        let player = match *self {
            Self::Place(ref room, tile) => {
                return Shot {
                    world: rooms.get(room).unwrap_or(rooms.main()),
                    player: None,
                    tile: Some(tile),
                };
            }
            Self::Player(player) if rooms.of_player(player).is_some() => Some(player),
            _ => rooms.players().find(is_claimed).or(rooms.players().next()),
        };
        Shot {
            world: (player.and_then(|it| rooms.of_player(it))).unwrap_or(rooms.main()),
            player,
            tile: None,
        }
    }
}
