//! All the worlds of a server, and what passes between them.
//!
//! Rooms tick side by side, and no room sees another. What a hook wants done elsewhere
//! waits as an [`Errand`] until every room has ticked. So the outcome does not depend on the order
//! in which rooms tick, and one replay covers them all.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use tilewire_collide::{Aabb, Body, Position};
use tilewire_tick::Rates;

use super::absent::Saved;
use super::entity::Player;
use super::room::{News, Pending, Room, RoomName, Traveller};
use super::room_error::{MAX_ERRAND_DEPTH, MAX_NAME_BYTES, RoomError};
use super::world::World;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};
use crate::names::{is_unprintable, saved_name};
use crate::stopwatch::Stopwatch;
use crate::workers::{Task, Workers};

/// The name of the room that every server has, and that a game without rooms is played in.
pub const MAIN_ROOM: &str = "main";

/// It runs once and is gone, so a caught panic cannot leave one half done.
pub(crate) type Errand<G> =
    AssertUnwindSafe<Box<dyn FnOnce(&mut Rooms<G>) -> Result<(), RoomError> + Send + Sync>>;

/// A server's rooms: worlds with a name, each with its own map, entities and global state.
///
/// A hook reaches them through [`World::with_rooms`]. They share one clock, so a time that a
/// player carries means the same in each.
pub struct Rooms<G: Game> {
    /// Shared, since a hook needs it while the rooms are borrowed.
    game: Arc<G>,
    clock: Clock,
    all: BTreeMap<RoomName, Room<G>>,
    awake: BTreeSet<RoomName>,
    /// Those that may have changed since they last settled.
    touched: BTreeSet<RoomName>,
    whereabouts: BTreeMap<PlayerId, RoomName>,
    pending: Pending<G>,
    /// The sum of the sleeping rooms' hashes, so that a tick's hash does not cost them all.
    pub(crate) sleepers_hash: OnceLock<[u32; 5]>,
}

impl<G: Game> Rooms<G> {
    /// The room that is called [`MAIN_ROOM`].
    pub fn main(&self) -> &World<G> {
        &self.all[MAIN_ROOM].world
    }

    /// A room. While it sleeps, its clock stands still.
    pub fn get(&self, name: &str) -> Result<&World<G>, RoomError> {
        let room = self.all.get(name).ok_or_else(|| no_such(name))?;
        Ok(&room.world)
    }

    /// A room, to change. If it sleeps, it wakes for the next tick.
    pub fn get_mut(&mut self, name: &str) -> Result<&mut World<G>, RoomError> {
        Ok(&mut self.open(name)?.world)
    }

    /// Whether a room has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.all.contains_key(name)
    }

    /// All rooms, sorted by [name](World::room).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &World<G>> {
        self.all.values().map(|room| &room.world)
    }

    /// The room that a player is in, unless it has left the game.
    pub fn of_player(&self, player: PlayerId) -> Option<&World<G>> {
        self.get(self.whereabouts.get(&player)?).ok()
    }

    /// Whether a room takes part in the next tick. See [`Game::stays_awake`].
    pub fn is_awake(&self, name: &str) -> bool {
        self.awake.contains(name)
    }

    /// The tick, the game time and the rates.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Adds a room. Its clock is set to that of the others.
    pub fn add(&mut self, name: &str, mut world: World<G>) -> Result<(), RoomError> {
        world.entities.retain_players(|_| false);
        self.insert(name, world, false)?;
        self.pending.has_new_map = true;
        // A camera may still be in an earlier room of this name.
        self.pending.news.push((name.into(), News::Replaced));
        self.open(name).map(drop)
    }

    /// Removes a room with all that is in it but the players, present or away. Those go to the
    /// main room with their state, in a body from [`Game::new_player`].
    pub fn remove(&mut self, name: &str) -> Result<(), RoomError> {
        if name == MAIN_ROOM {
            return Err(RoomError::MainRoom);
        }
        let game = Arc::clone(&self.game);
        for player in self.open(name)?.members().collect::<Vec<_>>() {
            if let Some((_, state, player)) = self.take_player(player) {
                let (body, ..) = self.open_main().run(&game, |world| game.new_player(world));
                self.put_player(MAIN_ROOM, body, state, player);
            }
        }
        self.gather(name);
        self.awake.remove(name);
        self.touched.remove(name);
        let room = self.all.remove(name).ok_or_else(|| no_such(name))?;
        let (clock, main) = (self.clock, self.open_main());
        main.take_in(&game, &room.world.absent);
        main.mend(&game, clock);
        Ok(())
    }

    /// Moves a player to a room, with its velocity, its state and its owner-only state. The least
    /// corner of its box comes to lie `at`.
    ///
    /// It [leaves](Game::leave) one world and [joins](Game::join) the other, where its entity has
    /// a new id, which is returned. Within one room it only moves.
    pub fn move_player(
        &mut self,
        player: PlayerId,
        to: &str,
        at: Position,
    ) -> Result<EntityId, RoomError> {
        let missing = RoomError::NoSuchPlayer(player);
        let from = self
            .whereabouts
            .get(&player)
            .ok_or(missing.clone())?
            .clone();
        let entity = self.open(&from)?.world.entities.player(player);
        let entity = entity.ok_or(missing)?.id;
        self.move_entity(&from, entity, to, at)
    }

    /// Moves any entity to a room, as [`move_player`](Self::move_player) does a player.
    pub fn move_entity(
        &mut self,
        from: &str,
        id: EntityId,
        to: &str,
        at: Position,
    ) -> Result<EntityId, RoomError> {
        self.get(to)?;
        let missing = RoomError::NoSuchEntity(id);
        let entity = self.open(from)?.world.entities.get_mut(id);
        let entity = entity.ok_or(missing.clone())?;
        let aabb = Aabb::new(at, entity.body.size())?;
        if from == to {
            entity.body.set_aabb(aabb);
            return Ok(id);
        }
        if let Some(player) = entity.player().map(Player::id) {
            let (mut body, state, player) = self.take_player(player).ok_or(missing)?;
            body.set_aabb(aabb);
            return Ok(self.put_player(to, body, state, player));
        }
        entity.despawn();
        let (mut body, state, has_trail) =
            (entity.body, entity.state.clone(), entity.trail.is_some());
        body.set_aabb(aabb);
        let moved = self.open(to)?.world.entities.spawn(body, state);
        if has_trail {
            moved.keep_trail();
        }
        Ok(moved.id)
    }

    /// The main room alone, with the players who are in it. Its errands are still to run.
    pub(crate) fn new(main: World<G>, is_asleep: bool) -> Self {
        let mut rooms = Self {
            game: Arc::new(main.game().clone()),
            clock: main.clock,
            all: BTreeMap::new(),
            awake: BTreeSet::new(),
            touched: BTreeSet::new(),
            whereabouts: BTreeMap::new(),
            pending: Pending {
                errands: Vec::new(),
                news: Vec::new(),
                has_new_map: false,
            },
            sleepers_hash: OnceLock::new(),
        };
        (rooms.insert(MAIN_ROOM, main, is_asleep)).expect("the name is good, and free");
        rooms
    }

    /// Adds a room as it was saved, with its players and its clock.
    pub(crate) fn insert(
        &mut self,
        name: &str,
        world: World<G>,
        is_asleep: bool,
    ) -> Result<(), RoomError> {
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains(is_unprintable) {
            return Err(RoomError::BadName(name.to_owned()));
        }
        if self.contains(name) {
            return Err(RoomError::NameTaken(name.to_owned()));
        }
        let name = RoomName::from(name);
        let mut room = Room::new(Arc::clone(&name), world);
        room.settle();
        self.pending.errands.append(&mut room.world.errands);
        (self.whereabouts).extend(room.members().map(|player| (player, Arc::clone(&name))));
        if !is_asleep || !room.is_empty() {
            self.awake.insert(Arc::clone(&name));
            self.touched.insert(Arc::clone(&name));
        }
        self.sleepers_hash.take();
        self.all.insert(name, room);
        Ok(())
    }

    /// The main room, which brings the others along when it is given to a server. Their players
    /// are away by then, since that server may have given their ids to others.
    pub(crate) fn into_main(mut self) -> World<G> {
        for (player, room) in self.whereabouts.clone() {
            if *room != *MAIN_ROOM {
                self.leave(player);
            }
        }
        let mut main = self.all.remove(MAIN_ROOM).expect(HAS_MAIN).world;
        for (name, room) in self.all {
            let is_asleep = !self.awake.contains(&name);
            main.with_rooms(move |rooms| rooms.insert(&name, room.world, is_asleep));
        }
        main.errands.append(&mut self.pending.errands);
        main
    }

    pub(crate) fn game(&self) -> &G {
        &self.game
    }

    pub(crate) fn players(&self) -> impl ExactSizeIterator<Item = PlayerId> {
        self.whereabouts.keys().copied()
    }

    /// The id that the next player to join will get. It always fits ConnectionApproved.
    pub(crate) fn next_player(&self) -> Option<PlayerId> {
        let last = i32::try_from(self.main().entities.last_player.0).ok()?;
        Some(PlayerId(last.checked_add(1)? as u32))
    }

    /// Lets a player in, with the state that it left with if it has claimed its name.
    pub(crate) fn join(&mut self, name: &str, claimed: bool) {
        let Some(id) = self.next_player() else { return };
        self.all.get_mut(MAIN_ROOM).expect(HAS_MAIN).note_player(id);
        let home = claimed.then(|| self.home_of(name)).flatten();
        let game = Arc::clone(&self.game);
        let mut to = game.choose_room(self, name, home.as_deref());
        if !self.contains(&to) {
            log::error!("{}, so {name} joins the main room", no_such(&to));
            to = MAIN_ROOM.into();
        }
        // The hook may have removed the room that held its state.
        let saved = claimed.then(|| self.take_absent(name)).flatten();
        let room = self.open(&to).expect("it was just found");
        let (body, state, owned) = match saved {
            Some((home, saved)) if *home == *to => saved,
            other => {
                let (body, state, owned) = room.run(&game, |world| game.new_player(world));
                other.map_or((body, state, owned), |(_, it)| (body, it.1, it.2))
            }
        };
        self.put_player(&to, body, state, Player::new(id, name, claimed, owned));
    }

    pub(crate) fn leave(&mut self, id: PlayerId) {
        if let Some(from) = self.whereabouts.get(&id).cloned()
            && let Some((body, state, player)) = self.take_player(id)
            && player.claimed
            && let Ok(world) = self.get_mut(&from)
        {
            (world.absent).insert(&player.name, (body, state, player.owned));
        }
    }

    /// Drops what is saved of a player who is away.
    pub(crate) fn forget(&mut self, name: &str) {
        self.take_absent(name);
    }

    /// Has every client told. A spectator may be in a room that sleeps.
    pub(crate) fn say(&mut self, text: &str) {
        for room in self.all.values_mut() {
            room.announce(News::Said(text.to_owned()));
            room.hand_over(&mut self.pending);
        }
    }

    pub(crate) fn set_rates(&mut self, rates: Rates) {
        self.clock.set_rates(rates);
        self.touched.extend(self.awake.iter().cloned());
        self.set_main_clock();
    }

    /// A player's entity, to give it its input.
    pub(crate) fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player<G>> {
        let room = self.all.get_mut(self.whereabouts.get(&id)?)?;
        room.world.entities.player_mut(id)?.player_mut()
    }

    /// The name of the room that a player is in.
    pub(crate) fn name_of(&self, player: PlayerId) -> Option<&RoomName> {
        self.whereabouts.get(&player)
    }

    /// Calls `tick` for each room that is awake, side by side, and puts those to sleep that may.
    pub(crate) fn tick_each<S: Default + Send>(
        &mut self,
        workers: &mut Workers,
        task: &mut Task<S>,
        tick: impl Fn(&G, &mut Room<G>, &mut S) + Sync,
    ) {
        let (game, clock) = (&*self.game, self.clock);
        let tick = |room: &mut Room<G>, state: &mut S| {
            let mut stopwatch = Stopwatch::start();
            room.mend(game, clock);
            tick(game, room, state);
            room.tick_time.add(stopwatch.lap());
        };
        match workers.crew(task, self.awake.len()) {
            Some(crew) => {
                // The two share their names, so a sleeping room is passed without reading it.
                let mut awake = self.awake.iter().peekable();
                let rooms = self.all.iter_mut().filter_map(|(name, room)| {
                    awake.next_if(|it| Arc::ptr_eq(it, name)).map(|_| room)
                });
                crew.run(task, rooms, tick);
            }
            None => task.run_alone(|state| {
                for name in &self.awake {
                    tick(self.all.get_mut(name).expect(IS_A_ROOM), state);
                }
            }),
        }
        self.awake.retain(|name| {
            let room = self.all.get_mut(name).expect(IS_A_ROOM);
            room.hand_over(&mut self.pending);
            let stays = !room.is_empty() || game.stays_awake(&room.world);
            if !stays {
                self.sleepers_hash.take();
            }
            stays
        });
        self.clock.finish_tick();
        self.touched.clear();
        self.set_main_clock();
    }

    /// Runs the errands, settles what has changed, and returns the errors.
    pub(crate) fn finish(&mut self) -> Vec<RoomError> {
        let mut errors = Vec::new();
        for depth in 0.. {
            for name in std::mem::take(&mut self.touched) {
                let room = self.all.get_mut(&name).expect(IS_A_ROOM);
                room.mend(&self.game, self.clock);
                room.settle();
                self.gather(&name);
            }
            if self.pending.errands.is_empty() {
                break;
            }
            if depth == MAX_ERRAND_DEPTH {
                self.pending.errands.clear();
                errors.push(RoomError::Endless);
            }
            for errand in std::mem::take(&mut self.pending.errands) {
                errors.extend(errand.0(self).err());
            }
        }
        errors
    }

    /// Takes what has happened since the last call, each with its room.
    pub(crate) fn take_news(&mut self) -> impl Iterator<Item = (RoomName, News<G>)> {
        for name in &self.awake {
            let room = self.all.get_mut(name).expect(IS_A_ROOM);
            room.hand_over(&mut self.pending);
        }
        self.pending.news.drain(..)
    }

    /// Whether a room was added or its map replaced since the last call.
    pub(crate) fn take_has_new_map(&mut self) -> bool {
        std::mem::take(&mut self.pending.has_new_map)
    }

    pub(crate) fn awake(&self) -> impl ExactSizeIterator<Item = &Room<G>> {
        self.awake.iter().map(|name| &self.all[name])
    }

    /// The rooms but the main one, that are awake.
    pub(crate) fn others_awake(&self) -> impl Iterator<Item = &Room<G>> {
        self.awake().filter(|room| *room.name != *MAIN_ROOM)
    }

    /// The rooms but the main one, that sleep.
    pub(crate) fn others_asleep(&self) -> impl Iterator<Item = &Room<G>> {
        let sleeps = |name: &RoomName| **name != *MAIN_ROOM && !self.awake.contains(name);
        let all = self.all.iter();
        all.filter_map(move |(name, room)| sleeps(name).then_some(room))
    }

    /// Wakes a room, to be changed.
    fn open(&mut self, name: &str) -> Result<&mut Room<G>, RoomError> {
        let (name, _) = self.all.get_key_value(name).ok_or_else(|| no_such(name))?;
        let name = Arc::clone(name);
        let room = self.all.get_mut(&name).expect(IS_A_ROOM);
        room.mend(&self.game, self.clock);
        if self.awake.insert(Arc::clone(&name)) {
            self.sleepers_hash.take();
            room.hash.take();
            room.world.place_platforms();
        }
        self.touched.insert(name);
        Ok(room)
    }

    fn open_main(&mut self) -> &mut Room<G> {
        self.open(MAIN_ROOM).expect(HAS_MAIN)
    }

    /// The main room has the time even while it sleeps: a save keeps it there.
    fn set_main_clock(&mut self) {
        self.all.get_mut(MAIN_ROOM).expect(HAS_MAIN).world.clock = self.clock;
    }

    /// Takes a room's news and errands, so that they come before whatever happens next.
    fn gather(&mut self, name: &str) {
        if let Some(room) = self.all.get_mut(name) {
            room.hand_over(&mut self.pending);
        }
    }

    fn take_player(&mut self, id: PlayerId) -> Option<Traveller<G>> {
        let (from, game) = (self.whereabouts.remove(&id)?, Arc::clone(&self.game));
        let traveller = self.open(&from).ok()?.remove_player(&game, id);
        self.gather(&from);
        traveller
    }

    fn put_player(&mut self, to: &str, body: Body, state: G::Entity, new: Player<G>) -> EntityId {
        let (id, game) = (new.id, Arc::clone(&self.game));
        let room = self.open(to).expect("the caller has found it");
        room.add_player(&game, body, state, new);
        let entity = room.world.entities.player(id).expect("it is a member").id;
        let name = Arc::clone(&room.world.room);
        self.whereabouts.insert(id, name);
        self.gather(to);
        entity
    }

    /// The room in which a player who is away left the game.
    fn home_of(&self, name: &str) -> Option<RoomName> {
        let key = saved_name(name);
        let mut all = self.all.iter();
        all.find_map(|(name, room)| room.world.absent.has(&key).then(|| Arc::clone(name)))
    }

    fn take_absent(&mut self, name: &str) -> Option<(RoomName, Saved<G>)> {
        let home = self.home_of(name)?;
        let saved = self.open(&home).ok()?.world.absent.take(name)?;
        Some((home, saved))
    }
}

const HAS_MAIN: &str = "the main room is never removed";
const IS_A_ROOM: &str = "a room that is removed is neither awake nor touched";

fn no_such(name: &str) -> RoomError {
    RoomError::NoSuchRoom(name.to_owned())
}
