use std::time::Duration;

use tilewire_tick::Rates;

use crate::commands::CommandError;
use crate::game::Game;
use crate::game_world::{MAIN_ROOM, News, Rooms, Viewpoint, World};
use crate::ids::PlayerId;
use crate::simulation::{Cause, HeldInput, Simulation, TickInput, TickInputOf};
use crate::workers::Workers;

/// Runs a game's rules with no network and no clock, so that a test says what happens in each tick.
pub struct Script<G: Game> {
    simulation: Simulation<G>,
    input: TickInputOf<G>,
}

impl<G: Game> Script<G> {
    /// A script for this world at these rates.
    pub fn new(mut world: World<G>, rates: Rates) -> Self {
        world.clock.set_rates(rates);
        Self {
            simulation: Simulation::new(world),
            input: TickInput::new(),
        }
    }

    /// The main room.
    pub fn world(&self) -> &World<G> {
        self.rooms().main()
    }

    /// The main room, to set a scene in.
    pub fn world_mut(&mut self) -> &mut World<G> {
        (self.rooms_mut().get_mut(MAIN_ROOM)).expect("the main room is never removed")
    }

    /// All rooms.
    pub fn rooms(&self) -> &Rooms<G> {
        &self.simulation.rooms
    }

    /// All rooms, to set a scene in.
    pub fn rooms_mut(&mut self) -> &mut Rooms<G> {
        &mut self.simulation.rooms
    }

    /// Lets a player in, with the state that it last left with.
    pub fn join(&mut self, name: &str) -> PlayerId {
        self.simulation.happen(Cause::Join {
            name,
            claimed: true,
        });
        self.world().entities.last_player
    }

    /// Takes a player out.
    pub fn leave(&mut self, player: PlayerId) {
        self.simulation.happen(Cause::Leave(player));
    }

    /// Runs one of the game's own commands, in the main room.
    pub fn command(&mut self, line: &str) -> Result<String, CommandError> {
        self.simulation.apply(Cause::Command(line))
    }

    /// Runs one of the game's own commands, in any room.
    pub fn command_in(&mut self, room: &str, line: &str) -> Result<String, CommandError> {
        self.simulation.apply(Cause::CommandIn { room, line })
    }

    /// Sets what a player holds down from the next tick on, and how long before each tick's start
    /// lies the moment that it sees.
    pub fn hold(&mut self, player: PlayerId, input: G::Input, rewind: Duration) {
        self.input.inputs.push(HeldInput::new::<G>(
            player,
            input,
            Viewpoint::new(rewind, [0; 2]),
        ));
    }

    /// Adds an action to the next tick.
    pub fn act(&mut self, player: PlayerId, action: G::Action) {
        self.input.actions.push((player, action, None));
    }

    /// Runs a tick, and returns the actions in it that were refused.
    pub fn tick(&mut self) -> Vec<(PlayerId, G::Action)> {
        let mut denied = Vec::new();
        let input = &self.input;
        self.simulation.tick(input, &mut Workers::one(), |index| {
            let (player, action, _) = &input.actions[index];
            denied.push((*player, action.clone()));
        });
        self.input.clear();
        denied
    }

    /// Takes the events that were made since the last call, whomever they were for.
    pub fn take_events(&mut self) -> Vec<G::Event> {
        let event = |(_, news)| match news {
            News::Event(_, event, _) => Some(event),
            _ => None,
        };
        self.rooms_mut().take_news().filter_map(event).collect()
    }
}
