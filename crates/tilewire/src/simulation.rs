//! The ticks and causes through which a server changes its world. A replay is a list of these calls.

use tilewire_codec::{Decode, Encode};
use tilewire_tick::Rates;

use crate::clock::Clock;
use crate::commands::{CommandError, Commands};
use crate::context::PlayerContext;
use crate::game::Game;
use crate::game_world::{Entity, Player, Viewpoint, World};
use crate::ids::PlayerId;
use crate::tick_order::{Phases, run_tick};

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
}

/// What the players do in one tick. One who has no input here repeats the last.
#[derive(Encode, Decode)]
pub(crate) struct Orders<Input, Action> {
    pub(crate) inputs: Vec<HeldInput<Input>>,
    /// One without a viewpoint has that of its player's input.
    pub(crate) actions: Vec<(PlayerId, Action, Option<Viewpoint>)>,
}

pub(crate) type OrdersOf<G> = Orders<<G as Game>::Input, <G as Game>::Action>;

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

impl<Input, Action> Orders<Input, Action> {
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

/// A world, and the rules that move it.
pub(crate) struct Simulation<G: Game> {
    game: G,
    pub(crate) world: World<G>,
}

impl<G: Game> Simulation<G> {
    pub(crate) fn new(world: World<G>) -> Self {
        let game = world.game().clone();
        let mut simulation = Self { game, world };
        simulation.settle();
        simulation
    }

    /// The id that the next player to join will get. It always fits ConnectionApproved.
    pub(crate) fn next_player(&self) -> Option<PlayerId> {
        let last = i32::try_from(self.world.entities.last_player.0).ok()?;
        Some(PlayerId(last.checked_add(1)? as u32))
    }

    /// Only a command has an answer, or can fail.
    pub(crate) fn apply(&mut self, cause: Cause<'_>) -> Result<String, CommandError> {
        let mut answer = Ok(String::new());
        match cause {
            Cause::Join { name, claimed } => self.join(name, claimed),
            Cause::Leave(player) => self.leave(player),
            Cause::Command(line) => answer = self.commands().run(&mut self.world, line),
            Cause::Rates(rates) => self.world.clock.set_rates(rates),
            Cause::Say(_) => {}
            Cause::Forget(name) => drop(self.world.absent.take(name)),
        }
        self.settle();
        answer
    }

    /// Applies a cause whose answer nobody reads.
    pub(crate) fn happen(&mut self, cause: Cause<'_>) {
        self.apply(cause).ok();
    }

    pub(crate) fn commands(&self) -> Commands<World<G>> {
        let mut commands = Commands::new();
        self.game.commands(&mut commands);
        commands
    }

    /// Runs a tick. `on_denied` gets the index of each action that was refused.
    pub(crate) fn tick(&mut self, orders: &OrdersOf<G>, on_denied: impl FnMut(usize)) {
        for held in &orders.inputs {
            let entity = self.world.entities.player_mut(held.player);
            if let Some(player) = entity.and_then(Entity::player_mut) {
                player.input.clone_from(&held.input);
                player.viewpoint = held.viewpoint;
            }
        }
        run_tick(&mut WorldTick {
            game: &self.game,
            world: &mut self.world,
            orders,
            on_denied,
        });
        for held in &orders.inputs {
            if let Some(viewpoint) = viewpoint_of(&mut self.world, held.player) {
                viewpoint.updates = [0; 2];
            }
        }
        self.world.entities.finish_tick(&self.world.clock);
        // A world that is loaded at this point gets the same platforms.
        self.world.place_platforms();
    }

    /// Leaves the world as a save and a load would, so that both go on in the same way.
    fn settle(&mut self) {
        self.world.place_platforms();
        for entity in &mut self.world.entities.list {
            entity.settle(&self.world.clock);
        }
    }

    fn join(&mut self, name: &str, claimed: bool) {
        let Some(id) = self.next_player() else { return };
        let saved = claimed.then(|| self.world.absent.take(name)).flatten();
        let (body, state, owned) = saved.unwrap_or_else(|| self.game.new_player(&mut self.world));
        let entities = &mut self.world.entities;
        let entity = entities.spawn(body, state);
        entity.keep_trail();
        entity.player = Some(Box::new(Player {
            owned,
            id,
            name: name.to_owned(),
            claimed,
            input: G::Input::default(),
            viewpoint: Viewpoint::default(),
        }));
        entities.add_player(id, entities.last_entity);
        entities.last_player = id;
        self.game.join(&mut self.world, id);
    }

    fn leave(&mut self, id: PlayerId) {
        if self.world.entities.player(id).is_none() {
            return;
        }
        self.game.leave(&mut self.world, id);
        if let Some(entity) = self.world.entities.remove_player(id)
            && let Some(player) = entity.player.filter(|player| player.claimed)
        {
            let saved = (entity.body, entity.state, player.owned);
            self.world.absent.insert(&player.name, saved);
        }
    }
}

fn viewpoint_of<G: Game>(world: &mut World<G>, player: PlayerId) -> Option<&mut Viewpoint> {
    Some(&mut world.entities.player_mut(player)?.player_mut()?.viewpoint)
}

/// The server's side of a tick.
struct WorldTick<'a, G: Game, F> {
    game: &'a G,
    world: &'a mut World<G>,
    orders: &'a OrdersOf<G>,
    on_denied: F,
}

impl<G: Game, F: FnMut(usize)> Phases for WorldTick<'_, G, F> {
    fn clock(&mut self) -> &mut Clock {
        &mut self.world.clock
    }

    fn place_platforms(&mut self) {
        self.world.place_platforms();
    }

    fn run_actions(&mut self) {
        for (index, (player, action, own)) in self.orders.actions.iter().enumerate() {
            let Some(viewpoint) = viewpoint_of(self.world, *player) else {
                continue;
            };
            let held = *viewpoint;
            *viewpoint = own.unwrap_or(held);
            let context = PlayerContext::on_server(self.world, *player);
            if context.is_some_and(|mut context| context.act(self.game, action).is_err()) {
                (self.on_denied)(index);
            }
            if let Some(viewpoint) = viewpoint_of(self.world, *player) {
                *viewpoint = held;
            }
        }
    }

    fn step_players(&mut self) {
        for turn in 0..self.world.entities.players.len() {
            let (id, _) = self.world.entities.players[turn];
            let player = self.world.entities.player(id).and_then(Entity::player);
            if let Some(input) = player.map(|player| player.input.clone())
                && let Some(mut context) = PlayerContext::on_server(self.world, id)
            {
                self.game.step_player(&mut context, &input);
            }
        }
    }

    fn step_world(&mut self) {
        self.game.step_world(self.world);
    }

    fn tick_world(&mut self) {
        self.game.tick(self.world);
    }
}
