use tilewire_collide::{Body, Error, MoveOptions, Moved};

use crate::clock::Clock;
use crate::game::{Denied, Game};
use crate::game_world::{Audience, Entities, Entity, Terrain, World};
use crate::ids::PlayerId;

/// The part of a player's state that its client predicts.
pub(crate) struct Avatar<G: Game> {
    pub(crate) body: Body,
    pub(crate) owned: G::Owned,
}

/// What a client's prediction runs in.
pub(crate) struct Stage<G: Game> {
    pub(crate) terrain: Terrain<G>,
    pub(crate) global: G::Global,
    pub(crate) clock: Clock,
    pub(crate) events: Vec<G::Event>,
}

enum Side<'a, G: Game> {
    /// The world, and the index of the player's entity.
    Server(&'a mut World<G>, usize),
    Client(&'a mut Stage<G>, &'a mut Avatar<G>),
}

/// What a predicted hook can reach: the same on the server and on the player's own client.
pub struct PlayerContext<'a, G: Game> {
    player: PlayerId,
    side: Side<'a, G>,
}

const WORLD_IS_GONE: &str = "the player's entity is used after the hook has replaced the world; \
    replace it last, or in `World::with_rooms`";

/// The player's entity, at the index that it had when the context was made.
fn own<G: Game>(entities: &Entities<G>, index: usize) -> &Entity<G> {
    let entity = entities.list.get(index).filter(|it| it.player.is_some());
    entity.expect(WORLD_IS_GONE)
}

fn own_mut<G: Game>(entities: &mut Entities<G>, index: usize) -> &mut Entity<G> {
    let entity = entities.list.get_mut(index);
    entity
        .filter(|it| it.player.is_some())
        .expect(WORLD_IS_GONE)
}

impl<'a, G: Game> PlayerContext<'a, G> {
    /// Whose turn it is.
    pub fn player(&self) -> PlayerId {
        self.player
    }

    /// The player's body.
    pub fn body(&self) -> &Body {
        match &self.side {
            Side::Server(world, index) => &own(&world.entities, *index).body,
            Side::Client(_, avatar) => &avatar.body,
        }
    }

    /// The player's body.
    pub fn body_mut(&mut self) -> &mut Body {
        self.terrain_and_body().1
    }

    /// Moves the player's body by one physics step, among the tiles and the platforms. After an
    /// error the body is as it was.
    pub fn step_body(&mut self, options: &MoveOptions) -> Result<Moved, Error> {
        let (terrain, body) = self.terrain_and_body();
        terrain.step_body(body, options)
    }

    /// The player's owner-only state.
    pub fn owned(&self) -> &G::Owned {
        match &self.side {
            Side::Server(world, index) => {
                &own(&world.entities, *index)
                    .player()
                    .expect(WORLD_IS_GONE)
                    .owned
            }
            Side::Client(_, avatar) => &avatar.owned,
        }
    }

    /// The player's owner-only state.
    pub fn owned_mut(&mut self) -> &mut G::Owned {
        match &mut self.side {
            Side::Server(world, index) => {
                &mut own_mut(&mut world.entities, *index)
                    .player_mut()
                    .expect(WORLD_IS_GONE)
                    .owned
            }
            Side::Client(_, avatar) => &mut avatar.owned,
        }
    }

    /// The tiles and the platforms.
    pub fn terrain(&self) -> &Terrain<G> {
        match &self.side {
            Side::Server(world, _) => &world.terrain,
            Side::Client(stage, _) => &stage.terrain,
        }
    }

    /// The tiles and the platforms. A client takes back the edits that the server does not make.
    pub fn terrain_mut(&mut self) -> &mut Terrain<G> {
        match &mut self.side {
            Side::Server(world, _) => &mut world.terrain,
            Side::Client(stage, _) => &mut stage.terrain,
        }
    }

    /// The global state: on a client, as it was last told.
    pub fn global(&self) -> &G::Global {
        match &self.side {
            Side::Server(world, _) => &world.global,
            Side::Client(stage, _) => &stage.global,
        }
    }

    /// The tick, the game time and the rates.
    pub fn clock(&self) -> Clock {
        match &self.side {
            Side::Server(world, _) => world.clock,
            Side::Client(stage, _) => stage.clock,
        }
    }

    /// Announces an event to all who see the player.
    ///
    /// Its own client gets it at once, when it first predicts this tick, and not again. So that
    /// client may get one that the server never made, or miss one: send what must be right through
    /// [`server`](Self::server).
    pub fn emit(&mut self, event: G::Event) {
        match &mut self.side {
            Side::Server(world, index) => {
                let audience = Audience::SeeingPredicted(own(&world.entities, *index).id);
                world.events.queue.push((audience, event));
            }
            Side::Client(stage, _) => stage.events.push(event),
        }
    }

    /// The whole world on the server, for what is not predicted, such as spawning a drop or hurting
    /// another player. On a client it is `None`.
    pub fn server(&mut self) -> Option<&mut World<G>> {
        match &mut self.side {
            Side::Server(world, _) => Some(world),
            Side::Client(..) => None,
        }
    }

    pub(crate) fn on_server(world: &'a mut World<G>, player: PlayerId) -> Option<Self> {
        let index = world.entities.index_of_player(player)?;
        let side = Side::Server(world, index);
        Some(Self { player, side })
    }

    pub(crate) fn on_client(
        stage: &'a mut Stage<G>,
        avatar: &'a mut Avatar<G>,
        player: PlayerId,
    ) -> Self {
        let side = Side::Client(stage, avatar);
        Self { player, side }
    }

    /// Runs an action, and undoes it if it is refused.
    pub(crate) fn act(&mut self, game: &G, action: &G::Action) -> Result<(), Denied> {
        let (body, owned, events) = (*self.body(), self.owned().clone(), self.event_count());
        let errands = self.server().map_or(0, |world| world.errands.len());
        let mark = self.terrain_mut().map.begin();
        let outcome = game.act(self, action);
        if outcome.is_ok() {
            self.terrain_mut().map.keep(mark);
            return outcome;
        }
        self.terrain_mut().undo_edits(mark);
        *self.body_mut() = body;
        *self.owned_mut() = owned;
        match &mut self.side {
            Side::Server(world, _) => {
                world.events.queue.truncate(events);
                world.errands.truncate(errands);
            }
            Side::Client(stage, _) => stage.events.truncate(events),
        }
        outcome
    }

    fn event_count(&self) -> usize {
        match &self.side {
            Side::Server(world, _) => world.events.queue.len(),
            Side::Client(stage, _) => stage.events.len(),
        }
    }

    fn terrain_and_body(&mut self) -> (&mut Terrain<G>, &mut Body) {
        match &mut self.side {
            Side::Server(world, index) => (
                &mut world.terrain,
                &mut own_mut(&mut world.entities, *index).body,
            ),
            Side::Client(stage, avatar) => (&mut stage.terrain, &mut avatar.body),
        }
    }
}
