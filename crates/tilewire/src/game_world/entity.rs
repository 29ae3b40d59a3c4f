use tilewire_collide::Body;

use super::motion::{Motion, Trail, is_teleport};
use super::viewpoint::Viewpoint;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};
use crate::solids::Solid;

/// Something in the world that has a body: a player, an enemy, an item, a bullet.
pub struct Entity<G: Game> {
    /// Its box and velocity. Set it at will: a move that the velocity does not explain, by more
    /// than 1.5 tiles in a tick, is drawn as a teleport.
    pub body: Body,
    /// The rest of its state.
    pub state: G::Entity,
    pub(crate) id: EntityId,
    pub(crate) player: Option<Box<Player<G>>>,
    pub(crate) trail: Option<Box<Trail>>,
    pub(crate) despawned: bool,
    /// Wraps around. Clients are told only that it changed.
    pub(crate) teleports: u8,
    pub(crate) origin: Option<Box<Origin>>,
    noted: Motion,
}

/// Which spawn of which player an entity is. The rules cannot see it, so it is not saved.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The player's entity.
    pub(crate) player: EntityId,
    /// It has one if that player's client foresees the spawn.
    pub(crate) number: Option<u32>,
}

/// What makes an entity a player.
pub struct Player<G: Game> {
    /// The state that only its own client gets.
    pub owned: G::Owned,
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    /// Whether the name is claimed, so that the state outlasts the visit.
    pub(crate) claimed: bool,
    pub(crate) input: G::Input,
    /// Only its rewind outlasts a tick.
    pub(crate) viewpoint: Viewpoint,
    /// The number of its next [`Origin`].
    pub(crate) spawns: u32,
}

impl<G: Game> Entity<G> {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// The player that it is, if it is one.
    pub fn player(&self) -> Option<&Player<G>> {
        self.player.as_deref()
    }

    /// The player that it is, if it is one.
    pub fn player_mut(&mut self) -> Option<&mut Player<G>> {
        self.player.as_deref_mut()
    }

    /// Remembers its recent positions from now on, for
    /// [`World::as_seen_by`](crate::World::as_seen_by). Players always do.
    pub fn keep_trail(&mut self) {
        self.trail.get_or_insert_default();
    }

    /// Removes it from the world. A player stays until it leaves: for one, this does nothing.
    pub fn despawn(&mut self) {
        self.despawned = self.player.is_none();
    }

    pub(crate) fn new(id: EntityId, body: Body, state: G::Entity) -> Self {
        Self {
            body,
            state,
            id,
            player: None,
            trail: None,
            despawned: false,
            teleports: 0,
            origin: None,
            noted: Motion::of(&body),
        }
    }

    /// On a client, the id that it has had while it was only predicted.
    pub(crate) fn first_id(&self) -> EntityId {
        let number = self.origin.as_ref().and_then(|origin| origin.number);
        number.map_or(self.id, EntityId::provisional)
    }

    #[inline]
    pub(crate) fn solid(&self, game: &G) -> Option<Solid> {
        let (id, body) = (self.id, self.body);
        (game.collider(self)).map(|collider| Solid { id, body, collider })
    }

    /// Notes a move that was made between two ticks.
    pub(crate) fn settle(&mut self, clock: &Clock) {
        if self.note_teleport(clock)
            && let Some(trail) = &mut self.trail
        {
            trail.note_teleport();
        }
    }

    /// Whether it was teleported since the last call.
    fn note_teleport(&mut self, clock: &Clock) -> bool {
        let now = Motion::of(&self.body);
        let teleported = is_teleport(self.noted, now, clock.rates());
        self.teleports = self.teleports.wrapping_add(teleported.into());
        self.noted = now;
        teleported
    }

    #[inline]
    pub(crate) fn finish_tick(&mut self, clock: &Clock) {
        let teleported = self.note_teleport(clock);
        if let Some(trail) = &mut self.trail {
            trail.extend(clock.time(), self.body.aabb(), teleported, G::MAX_REWIND);
        }
    }
}

impl<G: Game> Player<G> {
    /// Its id.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// Its name, which has no control characters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds down in this tick.
    pub fn input(&self) -> &G::Input {
        &self.input
    }

    pub(crate) fn new(id: PlayerId, name: &str, claimed: bool, owned: G::Owned) -> Self {
        Self {
            owned,
            id,
            name: name.to_owned(),
            claimed,
            input: G::Input::default(),
            viewpoint: Viewpoint::default(),
            spawns: 0,
        }
    }
}
