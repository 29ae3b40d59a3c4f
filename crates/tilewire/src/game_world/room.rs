//! One world among a server's rooms, and the players who belong in it.
//!
//! A world's parts are public fields, so a hook can overwrite its terrain, its entities or all of
//! it. The room inherits the players, events and errands that such a hook would drop, and
//! [mends](Room::mend) the world afterwards.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tilewire_collide::Body;

use super::absent::AbsentPlayers;
use super::entity::{Entity, Player};
use super::events::Audience;
use super::heirloom::Heir;
use super::rooms::Errand;
use super::visibility::withhold;
use super::world::World;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};
use crate::stopwatch::RecentMean;

pub(crate) type RoomName = Arc<str>;

/// What a room's clients have to be told, in the order in which it happened.
pub(crate) enum News<G: Game> {
    /// With the players from whom it is withheld.
    Event(Audience, G::Event, Vec<PlayerId>),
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

/// What the rooms have handed over, and nobody has dealt with yet.
pub(super) struct Pending<G: Game> {
    pub(super) errands: Vec<Errand<G>>,
    pub(super) news: Vec<(RoomName, News<G>)>,
    /// Whether a room was added, or its map replaced.
    pub(super) has_new_map: bool,
}

pub(crate) struct Room<G: Game> {
    pub(crate) world: World<G>,
    /// The state's hash, while the room sleeps.
    pub(crate) hash: OnceLock<[u32; 5]>,
    pub(crate) tick_time: RecentMean,
    pub(crate) name: RoomName,
    heirs: Heirs<G>,
    /// Each player's name, and whether it is claimed.
    members: BTreeMap<PlayerId, (String, bool)>,
    last_player: PlayerId,
    /// The world's events come after these.
    news: Vec<News<G>>,
    /// How many of them the game was asked about at the end of their tick.
    judged: usize,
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
            heirs: Heirs::of(&mut world),
            hash: OnceLock::new(),
            tick_time: RecentMean::default(),
            news: Vec::new(),
            judged: 0,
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
        let clock = self.world.clock;
        game.join(&mut self.world, player);
        self.adopt_new_world(game, clock, Some(player));
    }

    pub(super) fn remove_player(&mut self, game: &G, id: PlayerId) -> Option<Traveller<G>> {
        let (name, claimed) = self.members.remove(&id)?;
        let (clock, entity) = (self.world.clock, self.world.entities.player(id)?);
        // The hook may replace the world, and the entity with it.
        let player = Player::new(id, &name, claimed, entity.player()?.owned.clone());
        let (left, before) = (entity.id, (entity.body, entity.state.clone(), player));
        game.leave(&mut self.world, id);
        self.withhold_events();
        let after = self
            .world
            .entities
            .remove_player(id)
            .and_then(into_traveller);
        self.announce(News::Left(id, left));
        self.mend(game, clock);
        after.or(Some(before))
    }

    /// Takes in players who are away, with their state and in a new body.
    pub(super) fn take_in(&mut self, game: &G, absent: &AbsentPlayers<G>) {
        for (name, (_, state, owned)) in absent.iter() {
            let (body, ..) = game.new_player(&mut self.world);
            (self.world.absent).insert(name, (body, state.clone(), owned.clone()));
        }
    }

    /// Runs a hook, and mends what it replaces.
    #[inline]
    pub(crate) fn run<R>(&mut self, game: &G, hook: impl FnOnce(&mut World<G>) -> R) -> R {
        let clock = self.world.clock;
        let outcome = hook(&mut self.world);
        self.mend(game, clock);
        outcome
    }

    /// Gives the world its clock, and if it has been replaced, its name and its players.
    #[inline]
    pub(crate) fn mend(&mut self, game: &G, clock: Clock) {
        self.world.clock = clock;
        if !self.heirs.are_of(&self.world) {
            self.adopt_new_world(game, clock, None);
        }
    }

    /// Ends a tick, and removes what it has despawned.
    pub(crate) fn finish_tick(&mut self) {
        // A world that is loaded at this point gets the same platforms.
        self.world.place_platforms();
        // Afterwards, the game could not be asked who sees those.
        self.withhold_events();
        self.judged = self.news.len();
        self.world.entities.finish_tick(&self.world.clock);
    }

    /// Leaves the world as a save and a load would, so that both go on in the same way.
    pub(super) fn settle(&mut self) {
        self.world.place_platforms();
        for entity in self.world.entities.list.iter_mut() {
            entity.settle(&self.world.clock);
        }
    }

    pub(super) fn announce(&mut self, news: News<G>) {
        self.gather_events();
        self.news.push(news);
    }

    pub(super) fn hand_over(&mut self, to: &mut Pending<G>) {
        self.withhold_events();
        to.errands.append(&mut self.world.errands);
        to.has_new_map |= self.news.iter().any(|it| matches!(it, News::Replaced));
        (to.news).extend(self.news.drain(..).map(|it| (Arc::clone(&self.name), it)));
        self.judged = 0;
    }

    /// Asks the game who must not hear the events so far, while their hearers are in the world.
    fn withhold_events(&mut self) {
        self.gather_events();
        for news in &mut self.news[self.judged..] {
            if let News::Event(audience, event, withheld) = news {
                withhold(&self.world, *audience, event, withheld);
            }
        }
    }

    fn gather_events(&mut self) {
        let is_replaced = !self.heirs.events.is_of(&self.world.events.queue);
        let earlier = is_replaced.then(|| self.heirs.events.inherit());
        let events = (earlier.into_iter().flatten()).chain(self.world.events.queue.drain(..));
        (self.news)
            .extend(events.map(|(audience, event)| News::Event(audience, event, Vec::new())));
    }

    /// The hooks that let players into a new world may replace it again, as one does that resets
    /// the world for its first player. So they run for the first new world only, and `join` not again
    /// for the player who is `joining`.
    #[cold]
    fn adopt_new_world(&mut self, game: &G, clock: Clock, joining: Option<PlayerId>) {
        let (mut present, mut runs_hooks) = (BTreeMap::new(), true);
        while !self.heirs.are_of(&self.world) {
            self.announce(News::Replaced);
            let old = std::mem::replace(&mut self.heirs, Heirs::of(&mut self.world));
            self.world.errands.splice(..0, old.errands.inherit());
            let players = old
                .entities
                .inherit()
                .into_iter()
                .filter_map(into_traveller);
            present.extend(players.map(|it| (it.2.id, it)));
            self.name_world(clock);
            (self.world.entities).retain_players(|id| self.members.contains_key(&id));
            for id in self.members().collect::<Vec<_>>() {
                if self.world.entities.player(id).is_none() {
                    self.let_in_again(game, id, present.remove(&id), runs_hooks);
                    if runs_hooks && Some(id) != joining {
                        game.join(&mut self.world, id);
                    }
                    self.name_world(clock);
                }
            }
            let absent = old.absent.inherit();
            if std::mem::take(&mut runs_hooks) {
                self.take_in(game, &absent);
            } else {
                absent
                    .iter()
                    .for_each(|(name, it)| self.world.absent.insert(name, it.clone()));
            }
            self.name_world(clock);
        }
    }

    fn name_world(&mut self, clock: Clock) {
        (self.world.clock, self.world.room) = (clock, Arc::clone(&self.name));
        self.world.entities.last_player = self.last_player;
        self.world.place_platforms();
    }

    /// There is nothing `kept` of a player if the hook has put the old world somewhere else.
    fn let_in_again(
        &mut self,
        game: &G,
        id: PlayerId,
        kept: Option<Traveller<G>>,
        runs_hooks: bool,
    ) {
        let (body, state, player) = match kept {
            Some(kept) if !runs_hooks => kept,
            Some((_, state, player)) => (game.new_player(&mut self.world).0, state, player),
            None => {
                let (body, state, owned) = game.new_player(&mut self.world);
                let (name, claimed) = &self.members[&id];
                (body, state, Player::new(id, name, *claimed, owned))
            }
        };
        self.world.entities.spawn_player(body, state, player);
    }
}

/// A player who is in no world.
pub(super) type Traveller<G> = (Body, <G as Game>::Entity, Player<G>);

fn into_traveller<G: Game>(entity: Entity<G>) -> Option<Traveller<G>> {
    Some((entity.body, entity.state, *entity.player?))
}

struct Heirs<G: Game> {
    terrain: Heir<()>,
    entities: Heir<Vec<Entity<G>>>,
    events: Heir<Vec<(Audience, G::Event)>>,
    errands: Heir<Vec<Errand<G>>>,
    absent: Heir<AbsentPlayers<G>>,
}

impl<G: Game> Heirs<G> {
    fn of(world: &mut World<G>) -> Self {
        Self {
            terrain: Heir::of(&mut world.terrain.identity),
            entities: Heir::of(&mut world.entities.list),
            events: Heir::of(&mut world.events.queue),
            errands: Heir::of(&mut world.errands),
            absent: Heir::of(&mut world.absent),
        }
    }

    #[inline]
    fn are_of(&self, world: &World<G>) -> bool {
        self.terrain.is_of(&world.terrain.identity)
            && self.entities.is_of(&world.entities.list)
            && self.events.is_of(&world.events.queue)
            && self.errands.is_of(&world.errands)
    }
}
