//! One world among a server's rooms, and the players who belong in it.
//!
//! A world's parts are public fields, so a hook can overwrite its terrain, its entities or all of
//! it. The room keeps what such a hook would lose, and [mends](Room::mend) the world afterwards.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tilewire_collide::Body;

use super::entity::{Entity, Player};
use super::events::Audience;
use super::serial::Serial;
use super::world::World;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};

/// How often in a row a world may be replaced by the hooks that let its players into the new one.
const MAX_REPLACEMENTS: usize = 8;

pub(crate) type RoomName = Arc<str>;

/// What a room's clients have to be told, in the order in which it happened.
pub(crate) enum News<G: Game> {
    Event(Audience, G::Event),
    Entered {
        player: PlayerId,
        entity: EntityId,
        name: String,
    },
    Left(PlayerId, EntityId),
    Said(String),
    /// The terrain or the entities are new, so nothing that clients have is of use.
    Replaced,
}

pub(crate) struct Room<G: Game> {
    pub(crate) world: World<G>,
    /// The state's hash, while the room sleeps.
    pub(crate) hash: OnceLock<[u32; 5]>,
    name: RoomName,
    serials: [Serial; 2],
    /// Each player's name, and whether it is claimed.
    members: BTreeMap<PlayerId, (String, bool)>,
    last_player: PlayerId,
    /// The world's events come after these.
    news: Vec<News<G>>,
}

impl<G: Game> Room<G> {
    /// A room for a world and the players who are in it.
    pub(super) fn new(name: RoomName, mut world: World<G>) -> Self {
        world.room = Arc::clone(&name);
        let players = world.entities.players().filter_map(Entity::player);
        let members = players.map(|it| (it.id, (it.name.clone(), it.claimed)));
        Self {
            members: members.collect(),
            last_player: world.entities.last_player,
            serials: world.serials(),
            hash: OnceLock::new(),
            news: Vec::new(),
            name,
            world,
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = PlayerId> {
        self.members.keys().copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Notes that ids up to this one have been given out.
    pub(super) fn note_player(&mut self, id: PlayerId) {
        self.last_player = self.last_player.max(id);
        self.world.entities.last_player = self.last_player;
    }

    pub(super) fn add_player(&mut self, game: &G, body: Body, state: G::Entity, new: Player<G>) {
        let (player, name) = (new.id, new.name.clone());
        self.members.insert(player, (name.clone(), new.claimed));
        self.note_player(player);
        let entity = self.world.entities.spawn_player(body, state, new);
        self.announce(News::Entered {
            player,
            entity,
            name,
        });
        self.run(game, |world| game.join(world, player));
    }

    pub(super) fn remove_player(&mut self, game: &G, id: PlayerId) -> Option<Entity<G>> {
        self.members.get(&id)?;
        self.run(game, |world| game.leave(world, id));
        self.members.remove(&id);
        let entity = self.world.entities.remove_player(id)?;
        self.announce(News::Left(id, entity.id));
        Some(entity)
    }

    /// Runs a hook, and mends what it replaces.
    #[inline]
    pub(crate) fn run<R>(&mut self, game: &G, hook: impl FnOnce(&mut World<G>) -> R) -> R {
        let clock = self.world.clock;
        let outcome = hook(&mut self.world);
        self.mend(game, clock);
        outcome
    }

    /// Gives the world its clock and its name, and if it has been replaced, its players.
    #[inline]
    pub(crate) fn mend(&mut self, game: &G, clock: Clock) {
        self.world.clock = clock;
        if self.serials != self.world.serials() || !Arc::ptr_eq(&self.name, &self.world.room) {
            self.adopt_new_world(game, clock);
        }
    }

    /// Leaves the world as a save and a load would, so that both go on in the same way.
    pub(super) fn settle(&mut self) {
        self.world.place_platforms();
        for entity in &mut self.world.entities.list {
            entity.settle(&self.world.clock);
        }
    }

    pub(super) fn announce(&mut self, news: News<G>) {
        self.gather_events();
        self.news.push(news);
    }

    pub(super) fn take_news(&mut self) -> impl Iterator<Item = News<G>> {
        self.gather_events();
        self.news.drain(..)
    }

    fn gather_events(&mut self) {
        let events = self.world.events.queue.drain(..);
        (self.news).extend(events.map(|(audience, event)| News::Event(audience, event)));
    }

    #[cold]
    fn adopt_new_world(&mut self, game: &G, clock: Clock) {
        self.news.push(News::Replaced);
        for _ in 0..MAX_REPLACEMENTS {
            self.serials = self.world.serials();
            (self.world.clock, self.world.room) = (clock, Arc::clone(&self.name));
            self.world.entities.last_player = self.last_player;
            self.world.place_platforms();
            self.let_members_in(game);
            if self.serials == self.world.serials() && Arc::ptr_eq(&self.name, &self.world.room) {
                return;
            }
        }
        panic!("`new_player` or `join` replaces the world whenever a player enters the new one");
    }

    /// Members whom the world lacks start afresh in it, and no other player stays.
    fn let_members_in(&mut self, game: &G) {
        let world = &mut self.world;
        for (id, _) in world.entities.players.clone() {
            if !self.members.contains_key(&id) {
                world.entities.remove_player(id);
            }
        }
        for (&id, (name, claimed)) in &self.members {
            if world.entities.player(id).is_none() {
                let (body, state, owned) = game.new_player(world);
                let player = Player::new(id, name, *claimed, owned);
                world.entities.spawn_player(body, state, player);
                game.join(world, id);
            }
        }
    }
}
