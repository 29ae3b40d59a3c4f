//! What the predicted hooks are given.

mod journal;
mod side;

pub(crate) use side::{ClientSide, Latest, Stage};

use std::panic::AssertUnwindSafe;

use tilewire_collide::{Aabb, Body, Error, MoveOptions, Moved, Ray, RayHit};

use self::journal::{Journal, Noted};
use self::side::{Side, WORLD_IS_GONE, player_of};
use crate::clock::Clock;
use crate::found::Found;
use crate::game::{Denied, Game};
use crate::game_world::{Audience, Entity, Terrain, World, WorldBodies};
use crate::ids::{EntityId, PlayerId};
use crate::predicted::PredictedBodies;
use crate::solids::{self, Solid};

/// What [`Game::step_player`] and [`Game::act`] are given.
pub type PlayerContext<'a, G> = Context<'a, G, PlayerId>;
/// What [`Game::step_entity`] is given.
pub type EntityContext<'a, G> = Context<'a, G, EntityId>;

/// What a predicted hook can reach: the same on the server and on a client that predicts.
///
/// It is the turn of a player, in a [`PlayerContext`], or of another entity, in an [`EntityContext`].
pub struct Context<'a, G: Game, Who> {
    who: Who,
    id: EntityId,
    /// The entity's place in its side's list. A client's own player has none.
    index: Option<usize>,
    side: Side<'a, G>,
    journal: Journal<G>,
    on_success: Vec<Deferred<G>>,
    /// Whether the game has no such hook.
    is_unused: bool,
}

type Deferred<G> = AssertUnwindSafe<Box<dyn FnOnce(&mut World<G>) + Send + Sync>>;

impl<'a, G: Game, Who> Context<'a, G, Who> {
    /// The entity whose turn it is.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its body.
    pub fn body(&self) -> &Body {
        match (&self.side, self.index) {
            (Side::Client(client), None) => &client.predicted.body,
            _ => &self.own().body,
        }
    }

    /// Its body. `split` gives that together with the state and the terrain.
    pub fn body_mut(&mut self) -> &mut Body {
        match self.borrow() {
            Borrowed::Entity(entity, _) => &mut entity.body,
            Borrowed::Avatar(body, ..) => body,
        }
    }

    /// Moves its body by one physics step, among the tiles and the platforms. If it has a
    /// [collider](Game::collider), solid entities block it too, and it pushes and carries others.
    /// After an error the body is as it was.
    #[inline]
    pub fn step_body(&mut self, options: &MoveOptions) -> Result<Moved, Error> {
        let (id, body) = (self.id, *self.body());
        let collider = match (&self.side, self.index) {
            (Side::Client(client), None) => client.predicted.collider,
            _ => self.terrain().game.collider(self.own()),
        };
        let Some(solid) = collider.map(|collider| Solid { id, body, collider }) else {
            return match self.borrow() {
                Borrowed::Entity(Entity { body, .. }, terrain)
                | Borrowed::Avatar(body, _, terrain) => terrain.step_body(body, options),
            };
        };
        match &mut self.side {
            Side::Server(world) => {
                let bodies = WorldBodies(&world.terrain.game, &mut world.entities);
                let bodies = &mut Noted(&mut self.journal, bodies);
                solids::step_body(&world.terrain, bodies, solid, options)
            }
            Side::Client(ClientSide {
                stage, predicted, ..
            }) => {
                let bodies = PredictedBodies(&stage.terrain.game, predicted);
                let bodies = &mut Noted(&mut self.journal, bodies);
                solids::step_body(&stage.terrain, bodies, solid, options)
            }
        }
    }

    /// The tiles and the platforms.
    pub fn terrain(&self) -> &Terrain<G> {
        match &self.side {
            Side::Server(world) => &world.terrain,
            Side::Client(client) => &client.stage.terrain,
        }
    }

    /// The tiles and the platforms. A client takes back the edits that the server does not make.
    pub fn terrain_mut(&mut self) -> &mut Terrain<G> {
        match &mut self.side {
            Side::Server(world) => &mut world.terrain,
            Side::Client(client) => &mut client.stage.terrain,
        }
    }

    /// The global state: on a client, as it was last told.
    pub fn global(&self) -> &G::Global {
        match &self.side {
            Side::Server(world) => &world.global,
            Side::Client(client) => &client.stage.global,
        }
    }

    /// The tick, the game time and the rates.
    pub fn clock(&self) -> Clock {
        match &self.side {
            Side::Server(world) => world.clock,
            Side::Client(client) => client.stage.clock,
        }
    }

    /// The other entities that overlap `region`, in the order of their ids.
    ///
    /// A client answers for those that it is told of: the predicted and the solid ones where it
    /// predicts them, and the rest where the latest update has them.
    pub fn near(&self, region: Aabb) -> Vec<Found> {
        let mut found = self.side.near(region);
        found.retain(|found| found.id != self.id);
        found
    }

    /// The other entities that `ray` gets into, the nearest first. Tiles do not stop it: cast it
    /// at the terrain first. A client answers as for [`near`](Self::near).
    pub fn on_ray(&self, ray: Ray) -> Vec<(Found, RayHit<()>)> {
        let mut found = self.side.on_ray(ray);
        found.retain(|(found, _)| found.id != self.id);
        found
    }

    /// What clients see of an entity. Unlike its state, a client has that of all that it finds.
    pub fn view(&self, id: EntityId) -> Option<G::View> {
        self.side.view(id)
    }

    /// Another entity: on the server any, and on a client one that it [predicts](Game::predict).
    /// For the one whose turn it is, it is `None` on both.
    pub fn entity(&self, id: EntityId) -> Option<&Entity<G>> {
        self.side.entity(id).filter(|_| id != self.id)
    }

    /// The same, to push, hurt or despawn. A refusal undoes that.
    pub fn entity_mut(&mut self, id: EntityId) -> Option<&mut Entity<G>> {
        let entity =
            (self.side.even_if_despawned(id)).filter(|it| !it.despawned && id != self.id)?;
        self.journal.note_entity(entity);
        Some(entity)
    }

    /// Adds an entity. A refusal takes it back.
    ///
    /// If the game [predicts](Game::predict) it, the player's client shows it at once. It has a
    /// provisional id there until the server confirms it.
    pub fn spawn(&mut self, body: Body, state: G::Entity) -> &mut Entity<G> {
        let owner = match (&self.side, self.index) {
            (Side::Client(_), None) => Some((self.id, true)),
            _ => self.side.owner_of(self.own()),
        };
        let entity = self.side.spawn(owner, body, state);
        self.journal.note_spawn(entity.id);
        entity
    }

    /// The whole world, to read on the server. On a client it is `None`.
    pub fn world(&self) -> Option<&World<G>> {
        match &self.side {
            Side::Server(world) => Some(world),
            Side::Client(_) => None,
        }
    }

    /// Has the server make a change when the hook has ended, unless it refuses the action. That is
    /// the place for what is not predicted, such as the score. A client does not run it.
    pub fn on_success(&mut self, change: impl FnOnce(&mut World<G>) + Send + Sync + 'static) {
        if let Side::Server(_) = self.side {
            self.on_success.push(AssertUnwindSafe(Box::new(change)));
        }
    }

    /// The whole world on the server, to change at once. On a client it is `None`.
    ///
    /// A refusal undoes only what it does to the tiles, the events, and the player's body and
    /// owner-only state. So in an action use [`on_success`](Self::on_success).
    pub fn server(&mut self) -> Option<&mut World<G>> {
        match &mut self.side {
            Side::Server(world) => Some(world),
            Side::Client(_) => None,
        }
    }

    /// Runs a hook that cannot be refused.
    #[inline]
    pub(crate) fn run(&mut self, hook: impl FnOnce(&mut Self)) {
        let known = match &self.side {
            Side::Server(_) => 0,
            Side::Client(client) => client.predicted.entities.len(),
        };
        hook(self);
        match &mut self.side {
            Side::Server(world) => (self.on_success.drain(..)).for_each(|change| change.0(world)),
            Side::Client(client) => {
                let game = &client.stage.terrain.game;
                (client.predicted).keep_predicted_spawns(known, game, client.player);
            }
        }
    }

    #[inline]
    fn new(who: Who, id: EntityId, index: Option<usize>, side: Side<'a, G>) -> Self {
        Self {
            who,
            id,
            index,
            side,
            journal: Journal::OFF,
            on_success: Vec::new(),
            is_unused: false,
        }
    }

    /// Not for a client's own player.
    #[inline]
    fn own(&self) -> &Entity<G> {
        let list = match &self.side {
            Side::Server(world) => &*world.entities.list,
            Side::Client(client) => &client.predicted.entities,
        };
        let entity = self.index.and_then(|index| list.get(index));
        entity.filter(|it| it.id == self.id).expect(WORLD_IS_GONE)
    }

    #[inline]
    fn borrow(&mut self) -> Borrowed<'_, G> {
        match (&mut self.side, self.index) {
            (Side::Server(world), index) => {
                let entity = index.and_then(|index| world.entities.at_mut(index));
                let entity = entity.filter(|entity| entity.id == self.id);
                Borrowed::Entity(entity.expect(WORLD_IS_GONE), &mut world.terrain)
            }
            (Side::Client(client), Some(index)) => Borrowed::Entity(
                &mut client.predicted.entities[index],
                &mut client.stage.terrain,
            ),
            (Side::Client(client), None) => {
                let own = &mut *client.predicted;
                Borrowed::Avatar(&mut own.body, &mut own.owned, &mut client.stage.terrain)
            }
        }
    }
}

enum Borrowed<'a, G: Game> {
    Entity(&'a mut Entity<G>, &'a mut Terrain<G>),
    /// A client's own player.
    Avatar(&'a mut Body, &'a mut G::Owned, &'a mut Terrain<G>),
}

/// For a player.
impl<'a, G: Game> Context<'a, G, PlayerId> {
    /// Whose turn it is.
    pub fn player(&self) -> PlayerId {
        self.who
    }

    /// The player's owner-only state.
    pub fn owned(&self) -> &G::Owned {
        match &self.side {
            Side::Server(_) => &player_of(self.own()).owned,
            Side::Client(client) => &client.predicted.owned,
        }
    }

    /// The player's owner-only state.
    pub fn owned_mut(&mut self) -> &mut G::Owned {
        self.split().1
    }

    /// The player's body, its owner-only state and the terrain, to hold all at once.
    pub fn split(&mut self) -> (&mut Body, &mut G::Owned, &mut Terrain<G>) {
        match self.borrow() {
            Borrowed::Entity(Entity { body, player, .. }, terrain) => {
                let player = player.as_mut().expect(WORLD_IS_GONE);
                (body, &mut player.owned, terrain)
            }
            Borrowed::Avatar(body, owned, terrain) => (body, owned, terrain),
        }
    }

    /// Announces an event to all who see the player.
    ///
    /// Its own client gets it at once, when it first predicts this tick, and not again. So that
    /// client may get one that the server never made, or miss one: send what must be right in
    /// [`on_success`](Self::on_success).
    pub fn emit(&mut self, event: G::Event) {
        match &mut self.side {
            Side::Server(world) => {
                let audience = Audience::SeeingPredicted(self.id);
                world.events.queue.push((audience, event));
            }
            Side::Client(client) => client.stage.events.push(event),
        }
    }

    #[inline]
    pub(crate) fn on_server(world: &'a mut World<G>, player: PlayerId) -> Option<Self> {
        let index = world.entities.index_of_player(player)?;
        let id = world.entities.list[index].id;
        Some(Self::new(player, id, Some(index), Side::Server(world)))
    }

    pub(crate) fn on_client(client: ClientSide<'a, G>) -> Self {
        let (player, id) = (client.player, client.predicted.id);
        Self::new(player, id, None, Side::Client(client))
    }

    /// Runs an action, and undoes it if it is refused.
    pub(crate) fn act(mut self, game: &G, action: &G::Action) -> Result<(), Denied> {
        let (body, owned, queued) = (*self.body(), self.owned().clone(), self.queue_lengths());
        let (mark, mut outcome) = (self.terrain_mut().map.begin(), Ok(()));
        self.journal = Journal::ON;
        self.run(|context| {
            outcome = game.act(context, action);
            if outcome.is_ok() {
                return context.terrain_mut().map.keep(mark);
            }
            context.on_success.clear();
            context.journal.undo(&mut context.side);
            context.terrain_mut().undo_edits(mark);
            (*context.body_mut(), *context.owned_mut()) = (body, owned);
            match &mut context.side {
                Side::Server(world) => {
                    world.events.queue.truncate(queued[0]);
                    world.errands.truncate(queued[1]);
                }
                Side::Client(client) => client.stage.events.truncate(queued[0]),
            }
        });
        outcome
    }

    /// Those of the events and the errands.
    fn queue_lengths(&self) -> [usize; 2] {
        match &self.side {
            Side::Server(world) => [world.events.queue.len(), world.errands.len()],
            Side::Client(client) => [client.stage.events.len(), 0],
        }
    }
}

/// For an entity that is not a player.
impl<'a, G: Game> Context<'a, G, EntityId> {
    /// The entity's state. On a client, that is what [`Game::predict`] has shared.
    pub fn state(&self) -> &G::Entity {
        &self.own().state
    }

    /// The entity's state.
    pub fn state_mut(&mut self) -> &mut G::Entity {
        self.split().1
    }

    /// The entity's body, its state and the terrain, to hold all at once.
    pub fn split(&mut self) -> (&mut Body, &mut G::Entity, &mut Terrain<G>) {
        let (entity, terrain) = self.entity_and_terrain();
        (&mut entity.body, &mut entity.state, terrain)
    }

    /// Removes the entity from the world.
    pub fn despawn(&mut self) {
        self.entity_and_terrain().0.despawn();
    }

    /// Gives the entity at `index` its step, if it takes one. Says whether the game has that hook.
    #[inline]
    pub(crate) fn step_on_server(game: &G, world: &'a mut World<G>, index: usize) -> bool {
        match world.entities.list.get(index) {
            Some(entity) if !entity.despawned && entity.player.is_none() => {
                Self::new(entity.id, entity.id, Some(index), Side::Server(world)).step(game)
            }
            _ => true,
        }
    }

    pub(crate) fn step_on_client(game: &G, client: ClientSide<'a, G>, index: usize) {
        let Entity { id, despawned, .. } = client.predicted.entities[index];
        if !despawned {
            Self::new(id, id, Some(index), Side::Client(client)).step(game);
        }
    }

    pub(crate) fn note_unused(&mut self) {
        self.is_unused = true;
    }

    #[inline]
    fn step(mut self, game: &G) -> bool {
        self.run(|context| game.step_entity(context));
        !self.is_unused
    }

    fn entity_and_terrain(&mut self) -> (&mut Entity<G>, &mut Terrain<G>) {
        match self.borrow() {
            Borrowed::Entity(entity, terrain) => (entity, terrain),
            Borrowed::Avatar(..) => unreachable!("only a player has no index"),
        }
    }
}
