use tilewire_codec::{Decode, Encode};

use crate::game::Game;
use crate::game_world::Entity;
use crate::ids::{EntityId, PlayerId};

/// A player who is in the game.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
#[non_exhaustive]
pub struct PlayerInfo {
    /// Its id.
    pub id: PlayerId,
    /// Its entity.
    pub entity: EntityId,
    /// Its name, which has no control characters.
    pub name: String,
    /// Its round trip to the server, if the server [shares pings](crate::Settings::share_pings).
    #[wire(skip)]
    pub ping: Option<std::time::Duration>,
}

impl PlayerInfo {
    pub(crate) fn of<G: Game>(entity: &Entity<G>) -> Option<Self> {
        entity.player().map(|player| Self {
            id: player.id,
            entity: entity.id,
            name: player.name.clone(),
            ping: None,
        })
    }
}
