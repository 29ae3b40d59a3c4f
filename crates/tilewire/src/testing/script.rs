use std::time::Duration;

use tilewire_tick::Rates;

use crate::commands::CommandError;
use crate::game::Game;
use crate::game_world::{Viewpoint, World};
use crate::ids::PlayerId;
use crate::simulation::{Cause, HeldInput, Orders, OrdersOf, Simulation};

/// Runs a game's rules with no network and no clock, so that a test says what happens in each tick.
pub struct Script<G: Game> {
    simulation: Simulation<G>,
    orders: OrdersOf<G>,
}

impl<G: Game> Script<G> {
    /// A script for this world at these rates.
    pub fn new(mut world: World<G>, rates: Rates) -> Self {
        world.clock.set_rates(rates);
        Self {
            simulation: Simulation::new(world),
            orders: Orders::new(),
        }
    }

    /// The world.
    pub fn world(&self) -> &World<G> {
        &self.simulation.world
    }

    /// The world, to set a scene in.
    pub fn world_mut(&mut self) -> &mut World<G> {
        &mut self.simulation.world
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

    /// Runs one of the game's own commands.
    pub fn command(&mut self, line: &str) -> Result<String, CommandError> {
        self.simulation.apply(Cause::Command(line))
    }

    /// Sets what a player holds down from the next tick on, and how long before each tick's start
    /// lies the moment that it sees.
    pub fn hold(&mut self, player: PlayerId, input: G::Input, rewind: Duration) {
        self.orders.inputs.push(HeldInput::new::<G>(
            player,
            input,
            Viewpoint::new(rewind, [0; 2]),
        ));
    }

    /// Adds an action to the next tick.
    pub fn act(&mut self, player: PlayerId, action: G::Action) {
        self.orders.actions.push((player, action, None));
    }

    /// Runs a tick, and returns the actions in it that were refused.
    pub fn tick(&mut self) -> Vec<(PlayerId, G::Action)> {
        let mut denied = Vec::new();
        let orders = &self.orders;
        self.simulation.tick(orders, |index| {
            let (player, action, _) = &orders.actions[index];
            denied.push((*player, action.clone()));
        });
        self.orders.clear();
        denied
    }

    /// Takes the events that were made since the last call, whomever they were for.
    pub fn take_events(&mut self) -> Vec<G::Event> {
        let events = self.simulation.world.events.queue.drain(..);
        events.map(|(_, event)| event).collect()
    }
}
