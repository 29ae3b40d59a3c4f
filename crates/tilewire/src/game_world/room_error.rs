use crate::ids::{EntityId, PlayerId};

/// The longest name of a room, in bytes.
pub(super) const MAX_NAME_BYTES: usize = 255;
/// Errands may give errands, to this depth.
pub(super) const MAX_ERRAND_DEPTH: usize = 64;

/// Why [`Rooms`](crate::Rooms) did not do something.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RoomError {
    /// No room has this name.
    #[error("there is no room {0:?}")]
    NoSuchRoom(String),
    /// A room has this name already.
    #[error("there is a room {0:?} already")]
    NameTaken(String),
    /// The name is empty, too long, or has a control character.
    #[error("a room's name has 1 to {MAX_NAME_BYTES} bytes of printable text, unlike {0:?}")]
    BadName(String),
    /// Every server has the main room.
    #[error("the main room cannot be removed")]
    MainRoom,
    /// The player has left the game.
    #[error("player {0} is not in the game")]
    NoSuchPlayer(PlayerId),
    /// The entity has been despawned, or has left the room.
    #[error("the room has no entity {0}")]
    NoSuchEntity(EntityId),
    /// Errands kept giving new ones, and the last were dropped.
    #[error("`with_rooms` has led to another call of it {MAX_ERRAND_DEPTH} times in a row")]
    Endless,
    /// A box would lie outside the range of positions.
    #[error(transparent)]
    OutOfRange(#[from] tilewire_collide::Error),
}
