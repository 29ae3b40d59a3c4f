use std::panic::AssertUnwindSafe;

use tilewire_collide::{Aabb, Error, MoveOptions, Moved, Ray, RayHit};
use tilewire_world::TileMap;

use super::absent::AbsentPlayers;
use super::entities::Entities;
use super::entity::{Entity, Player};
use super::events::Events;
use super::heirloom::Heirloom;
use super::near::{self, WorldBodies};
use super::room::RoomName;
use super::room_error::RoomError;
use super::rooms::{Errand, MAIN_ROOM, Rooms};
use super::terrain::Terrain;
use crate::clock::Clock;
use crate::found::Found;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};
use crate::solids;

const NOT_WHOLE: &str = "a world needs every chunk of its map";

/// All that a game, or one of its [rooms](Rooms), consists of. Its parts are fields, so that a hook
/// can borrow several at once.
///
/// A hook may also overwrite a part, or the whole, and clients, saves and replays follow. Players,
/// present or away, keep their state, and enter the new world in a body from [`Game::new_player`].
pub struct World<G: Game> {
    /// The tiles and the moving platforms.
    pub terrain: Terrain<G>,
    /// The entities, players included.
    pub entities: Entities<G>,
    /// What every client gets.
    pub global: G::Global,
    /// What no client gets.
    pub server_only: G::ServerOnly,
    /// Announcements to clients.
    pub events: Events<G>,
    pub(crate) clock: Clock,
    pub(crate) absent: Heirloom<AbsentPlayers<G>>,
    pub(crate) room: RoomName,
    pub(crate) errands: Heirloom<Vec<Errand<G>>>,
}

impl<G: Game> World<G> {
    /// A world with these tiles and no entities, at time zero.
    ///
    /// # Panics
    ///
    /// If a chunk of the map is not loaded.
    pub fn new(game: G, tiles: TileMap<G::Tile>) -> Self {
        assert!(tiles.is_whole(), "{NOT_WHOLE}");
        Self {
            terrain: Terrain::new(game, tiles),
            entities: Entities::new(),
            global: G::Global::default(),
            server_only: G::ServerOnly::default(),
            events: Events::new(),
            clock: Clock::default(),
            absent: Heirloom::default(),
            room: MAIN_ROOM.into(),
            errands: Heirloom::default(),
        }
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.terrain.game
    }

    /// The tick, the game time and the rates.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The name of the room that this world is.
    pub fn room(&self) -> &str {
        &self.room
    }

    /// Has `errand` run on all rooms, when every room has finished this tick, or when this command
    /// or join is over. For a new world, that is when a server takes it.
    ///
    /// Errands run in the order of their rooms' names, and then of these calls. An error is the
    /// answer of the command that gave the errand, or else is logged. An action that is refused
    /// takes its errands back.
    pub fn with_rooms(
        &mut self,
        errand: impl FnOnce(&mut Rooms<G>) -> Result<(), RoomError> + Send + Sync + 'static,
    ) {
        self.errands.push(AssertUnwindSafe(Box::new(errand)));
    }

    /// Replaces the map by one of any size. All else stays, and each entity keeps its position.
    ///
    /// # Panics
    ///
    /// If a chunk of the map is not loaded.
    pub fn replace_map(&mut self, tiles: TileMap<G::Tile>) {
        assert!(tiles.is_whole(), "{NOT_WHOLE}");
        self.terrain = Terrain::new(self.game().clone(), tiles);
        self.place_platforms();
    }

    /// The players who have claimed a name and are away: each name in lower case, with the state
    /// that its player will come back to.
    pub fn absent_players(
        &self,
    ) -> impl Iterator<Item = (&str, &tilewire_collide::Body, &G::Entity, &G::Owned)> {
        let absent = self.absent.iter();
        absent.map(|(name, (body, state, owned))| (name, body, state, owned))
    }

    /// Calls `step` for each entity but the players, in order.
    ///
    /// It does what a loop over [`Entities::iter_mut`] does, and is faster in a large world: it
    /// keeps a copy of the shapes around each entity, in 88 bytes.
    pub fn step_entities(&mut self, step: impl FnMut(&Terrain<G>, &mut Entity<G>)) {
        let entities = self.entities.iter_mut();
        (self.terrain).step_each(entities.filter(|entity| entity.player.is_none()), step);
    }

    /// Moves an entity's body by one physics step, as [`Context::step_body`](crate::Context::step_body)
    /// does: among solid entities too. Call it from [`Game::step_world`].
    pub fn step_body(&mut self, id: EntityId, options: &MoveOptions) -> Result<Moved, Error> {
        let (game, entity) = (&self.terrain.game, self.entities.get_mut(id));
        let entity = entity.ok_or(Error::Invalid("the entity has been despawned"))?;
        let Some(solid) = entity.solid(game) else {
            return self.terrain.step_body(&mut entity.body, options);
        };
        let bodies = &mut WorldBodies(game, &mut self.entities);
        solids::step_body(&self.terrain, bodies, solid, options)
    }

    /// The entities that overlap `region` now, in the order of their ids.
    ///
    /// It takes time for the region and what is in it, however large the world is. The first question
    /// after a despawn or a mutable pass over all entities also looks at each of them once.
    pub fn near(&self, region: Aabb) -> Vec<Found> {
        (near::in_region(&self.entities, region).map(Found::of)).collect()
    }

    /// The entities that `ray` gets into, the nearest first, and then in the order of their ids.
    /// Tiles do not stop it: cast it at the terrain first.
    pub fn on_ray(&self, ray: Ray) -> Vec<(Found, RayHit<()>)> {
        near::on_ray(&self.entities, ray)
    }

    /// Where `player` saw the others when it gave this action or this tick's input, for testing its
    /// shots.
    ///
    /// That is at most [`Game::MAX_REWIND`] ago, whatever its client claims. It covers the other
    /// players, and entities that [keep a trail](Entity::keep_trail).
    pub fn as_seen_by(&self, player: PlayerId) -> impl Iterator<Item = (&Entity<G>, Aabb)> {
        let shooter = self.entities.player(player).and_then(Entity::player);
        let tick_start = self.clock.epoch.start_of(self.clock.tick());
        let viewpoint = shooter.map(|shooter| shooter.viewpoint);
        let is_other = move |entity: &&Entity<G>| entity.player().map(Player::id) != Some(player);
        let others = self.entities.iter().filter(is_other);
        others.filter_map(move |entity| {
            let trail = entity.trail.as_ref()?;
            let drawn = trail.as_drawn(viewpoint?, tick_start, G::MAX_REWIND)?;
            Some((entity, drawn))
        })
    }

    pub(crate) fn place_platforms(&mut self) {
        self.terrain.place_platforms(&self.clock, &self.global);
    }
}
