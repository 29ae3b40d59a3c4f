use tilewire_collide::Position;

use super::heirloom::Heirloom;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};

/// Who is told of something.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Audience {
    Everyone,
    Player(PlayerId),
    Near(Position),
    Seeing(EntityId),
    /// Those who see a player, but for a client that has predicted the event itself.
    SeeingPredicted(EntityId),
}

/// Events on their way to clients.
///
/// A client gets an event when it draws the update that followed it, so never before an entity
/// that was spawned earlier. Events are not saved, and a client that joins later misses them.
pub struct Events<G: Game> {
    pub(crate) queue: Heirloom<Vec<(Audience, G::Event)>>,
}

impl<G: Game> Events<G> {
    /// Tells every client.
    pub fn to_all(&mut self, event: G::Event) {
        self.queue.push((Audience::Everyone, event));
    }

    /// Tells one player's client.
    pub fn to_player(&mut self, player: PlayerId, event: G::Event) {
        self.queue.push((Audience::Player(player), event));
    }

    /// Tells the clients that have `position` within their view distance, whatever they can see
    /// there. [`Game::can_hear`] narrows that.
    pub fn near(&mut self, position: Position, event: G::Event) {
        self.queue.push((Audience::Near(position), event));
    }

    /// Tells the clients that see an entity, or saw it until now. Use it for an event that names one.
    /// A player who [cannot see](Game::can_see) the entity at the end of this tick is not told.
    ///
    /// Nobody sees an entity that comes and goes between two updates. For the end of one that may
    /// be so short-lived, such as a bullet, use [`near`](Self::near).
    pub fn about(&mut self, entity: EntityId, event: G::Event) {
        self.queue.push((Audience::Seeing(entity), event));
    }

    pub(crate) fn new() -> Self {
        Self {
            queue: Heirloom::default(),
        }
    }
}
