//! The ticks and causes through which a server changes its rooms. A replay is a list of these calls.

use tilewire_codec::{Decode, Encode};
use tilewire_tick::Rates;

use crate::clock::Clock;
use crate::commands::{CommandError, Commands};
use crate::context::{EntityContext, PlayerContext};
use crate::game::Game;
use crate::game_world::{Entity, MAIN_ROOM, Room, RoomError, RoomName, Rooms, Viewpoint, World};
use crate::ids::PlayerId;
use crate::solids::turn_order;
use crate::tick_order::{Phases, run_tick};
use crate::workers::{Task, Workers};

/// What happens to a world between two ticks.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub(crate) enum Cause<'a> {
    #[wire(tag = 0)]
    Join { name: &'a str, claimed: bool },
    #[wire(tag = 1)]
    Leave(PlayerId),
    #[wire(tag = 2)]
    Command(&'a str),
    #[wire(tag = 3)]
    Rates(Rates),
    /// Changes nothing, and is there for whoever watches the replay.
    #[wire(tag = 4)]
    Say(&'a str),
    /// Drops what is saved of a player who is away.
    #[wire(tag = 5)]
    Forget(&'a str),
    /// A command for another room than the main one.
    #[wire(tag = 6)]
    CommandIn { room: &'a str, line: &'a str },
    /// The rooms may have been changed from outside the game, as by reading a level's file. In a
    /// replay, the keyframe that follows is the only record of that.
    #[wire(tag = 7)]
    Edit,
}

/// What the players do in one tick. One who has no input here repeats the last.
#[derive(Encode, Decode)]
pub(crate) struct TickInput<Input, Action> {
    pub(crate) inputs: Vec<HeldInput<Input>>,
    /// One without a viewpoint has that of its player's input.
    pub(crate) actions: Vec<(PlayerId, Action, Option<Viewpoint>)>,
}

pub(crate) type TickInputOf<G> = TickInput<<G as Game>::Input, <G as Game>::Action>;

#[derive(Encode, Decode)]
pub(crate) struct HeldInput<Input> {
    pub(crate) player: PlayerId,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) input: Input,
}

impl<Input> HeldInput<Input> {
    pub(crate) fn new<G: Game>(player: PlayerId, input: Input, viewpoint: Viewpoint) -> Self {
        Self {
            player,
            viewpoint: viewpoint.within(G::MAX_REWIND),
            input,
        }
    }
}

impl<Input, Action> TickInput<Input, Action> {
    pub(crate) fn new() -> Self {
        Self {
            inputs: Vec::new(),
            actions: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.inputs.clear();
        self.actions.clear();
    }
}

/// The rooms, and the rules that move them.
pub(crate) struct Simulation<G: Game> {
    pub(crate) rooms: Rooms<G>,
    /// An errand that fails in one tick tends to in the next, and is logged once.
    last_failure: Option<RoomError>,
    /// For each of a tick's actions, its player's room and its index; sorted.
    routes: Vec<(RoomName, usize)>,
    /// Each worker gathers the indices of the actions that were refused.
    task: Task<Vec<usize>>,
}

impl<G: Game> Simulation<G> {
    /// The world as the main room, and the rooms that its errands add.
    pub(crate) fn new(world: World<G>) -> Self {
        Self::resume(Rooms::new(world, false))
    }

    pub(crate) fn resume(rooms: Rooms<G>) -> Self {
        let mut simulation = Self {
            rooms,
            last_failure: None,
            routes: Vec::new(),
            task: Task::default(),
        };
        simulation.run_errands();
        simulation.rooms.take_has_new_map();
        simulation
    }

    /// Only a command has an answer, or can fail.
    pub(crate) fn apply(&mut self, cause: Cause<'_>) -> Result<String, CommandError> {
        match cause {
            Cause::Command(line) => return self.command(MAIN_ROOM, line),
            Cause::CommandIn { room, line } => return self.command(room, line),
            Cause::Join { name, claimed } => self.rooms.join(name, claimed),
            Cause::Leave(player) => self.rooms.leave(player),
            Cause::Rates(rates) => self.rooms.set_rates(rates),
            Cause::Say(text) => self.rooms.say(text),
            Cause::Forget(name) => self.rooms.forget(name),
            Cause::Edit => {}
        }
        self.run_errands();
        Ok(String::new())
    }

    /// Applies a cause whose answer nobody reads.
    pub(crate) fn happen(&mut self, cause: Cause<'_>) {
        self.apply(cause).ok();
    }

    pub(crate) fn commands(&self) -> Commands<World<G>> {
        let mut commands = Commands::new();
        self.rooms.game().commands(&mut commands);
        commands
    }

    /// Runs a tick. `on_denied` gets the index of each action that was refused, in order.
    pub(crate) fn tick(
        &mut self,
        input: &TickInputOf<G>,
        workers: &mut Workers,
        on_denied: impl FnMut(usize),
    ) {
        for held in &input.inputs {
            if let Some(player) = self.rooms.player_mut(held.player) {
                player.input.clone_from(&held.input);
                player.viewpoint = held.viewpoint;
            }
        }
        self.route(input);
        let (actions, routes) = (&input.actions, &self.routes);
        self.rooms
            .tick_each(workers, &mut self.task, |game, room, denied| {
                let routes = &routes[routes.partition_point(|(to, _)| *to < room.name)..];
                let routes = &routes[..routes.partition_point(|(to, _)| *to == room.name)];
                run_tick(&mut RoomTick {
                    game,
                    room,
                    actions,
                    routes,
                    denied,
                });
                room.finish_tick();
            });
        if let [denied, others @ ..] = &mut self.task.states[..] {
            others.iter_mut().for_each(|other| denied.append(other));
            denied.sort_unstable();
            denied.drain(..).for_each(on_denied);
        }
        for held in &input.inputs {
            if let Some(player) = self.rooms.player_mut(held.player) {
                player.viewpoint.updates = [0; 2];
            }
        }
        self.run_errands();
    }

    fn route(&mut self, input: &TickInputOf<G>) {
        self.routes.clear();
        for (index, (player, ..)) in input.actions.iter().enumerate() {
            let room = self.rooms.name_of(*player);
            self.routes.extend(room.map(|room| (room.clone(), index)));
        }
        self.routes.sort_unstable();
    }

    fn command(&mut self, room: &str, line: &str) -> Result<String, CommandError> {
        let failed = |error: RoomError| CommandError::Failed(error.to_string());
        let commands = self.commands();
        let answer = commands.run(self.rooms.get_mut(room).map_err(failed)?, line);
        let failure = self.rooms.finish().into_iter().next();
        answer.and_then(|answer| failure.map(failed).map_or(Ok(answer), Err))
    }

    fn run_errands(&mut self) {
        for error in self.rooms.finish() {
            if self.last_failure.as_ref() != Some(&error) {
                log::error!("`with_rooms` has failed: {error}");
                self.last_failure = Some(error);
            }
        }
    }
}

fn viewpoint_of<G: Game>(world: &mut World<G>, player: PlayerId) -> Option<&mut Viewpoint> {
    Some(&mut world.entities.player_mut(player)?.player_mut()?.viewpoint)
}

/// The order of the players' turns if any has a collider, and else nothing.
#[inline]
fn order_of_solid_players<G: Game>(world: &World<G>) -> Vec<PlayerId> {
    let mut players = world.entities.players();
    if players.all(|entity| world.game().collider(entity).is_none()) {
        return Vec::new();
    }
    let mut players: Vec<_> = world.entities.players().collect();
    players.sort_by_cached_key(|entity| turn_order::<G>(entity.id, &entity.body));
    let players = players.into_iter().filter_map(Entity::player);
    players.map(|player| player.id).collect()
}

/// The server's side of a tick, in one room.
struct RoomTick<'a, G: Game> {
    game: &'a G,
    room: &'a mut Room<G>,
    /// Those of all rooms.
    actions: &'a [(PlayerId, G::Action, Option<Viewpoint>)],
    /// Which of them are this room's.
    routes: &'a [(RoomName, usize)],
    denied: &'a mut Vec<usize>,
}

impl<G: Game> Phases for RoomTick<'_, G> {
    fn clock(&mut self) -> &mut Clock {
        &mut self.room.world.clock
    }

    fn place_platforms(&mut self) {
        self.room.world.place_platforms();
    }

    fn run_actions(&mut self) {
        for &(_, index) in self.routes {
            let (player, action, own) = &self.actions[index];
            let outcome = self.room.run(self.game, |world| {
                let viewpoint = viewpoint_of(world, *player)?;
                let held = *viewpoint;
                *viewpoint = own.unwrap_or(held);
                let outcome = PlayerContext::on_server(world, *player)?.act(self.game, action);
                if let Some(viewpoint) = viewpoint_of(world, *player) {
                    *viewpoint = held;
                }
                Some(outcome)
            });
            if let Some(Err(_)) = outcome {
                self.denied.push(index);
            }
        }
    }

    fn step_players(&mut self) {
        let order = order_of_solid_players(&self.room.world);
        for turn in 0..self.room.world.entities.players.len() {
            self.room.run(self.game, |world| {
                let id = order.get(turn).copied();
                let id = id.unwrap_or_else(|| world.entities.players[turn].0);
                let player = world.entities.player(id).and_then(Entity::player);
                if let Some(input) = player.map(|player| player.input.clone())
                    && let Some(mut context) = PlayerContext::on_server(world, id)
                {
                    context.run(|context| self.game.step_player(context, &input));
                }
            });
        }
    }

    fn step_entities(&mut self) {
        // One that is spawned meanwhile takes its first step in the next.
        for index in 0..self.room.world.entities.list.len() {
            let step = |world: &mut _| EntityContext::step_on_server(self.game, world, index);
            if !self.room.run(self.game, step) {
                return;
            }
        }
    }

    fn step_world(&mut self) {
        (self.room).run(self.game, |world| self.game.step_world(world));
    }

    fn tick_world(&mut self) {
        self.room.run(self.game, |world| self.game.tick(world));
    }
}
