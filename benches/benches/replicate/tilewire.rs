use std::time::Duration;

use tilewire::channel::{Conditioned, Conditions, local_pair};
use tilewire::{
    Aabb, Body, Client, Entity, Game, PlayerContext, Rates, Server, Settings, Shape, TileMap, World,
};

use crate::workload::{
    CLIENTS, FIELD, LATE_ROUNDS, MAX_SPEED, Match, ROUNDS_PER_SECOND, entities, fly,
};

#[derive(Clone)]
struct Flies;

impl Game for Flies {
    const NAME: &str = "flies";

    type Tile = u8;
    type Input = ();
    type Action = ();
    type Event = ();
    /// Its position and velocity.
    type Entity = ([f32; 2], [f32; 2]);
    type View = ();
    type Owned = ();
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, _: u8) -> Shape {
        Shape::EMPTY
    }

    fn keys((): &mut ()) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, Self::Entity, ()) {
        let middle = FIELD.map(|side| side / 2.0);
        (Body::new(box_at(middle)), (middle, [0.0; 2]), ())
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, _: &mut PlayerContext<'_, Self>, (): &()) {}

    fn step_world(&self, world: &mut World<Self>) {
        for entity in world.entities.iter_mut() {
            let (position, velocity) = &mut entity.state;
            fly(position, velocity);
            entity.body.set_aabb(box_at(*position));
        }
    }
}

fn box_at([x, y]: [f32; 2]) -> Aabb {
    Aabb::from_tiles(x.into(), y.into(), 0.5, 0.5).expect("a box in the field")
}

pub(crate) struct Swarm {
    server: Server<Flies>,
    clients: Vec<Client<Flies>>,
    round: Duration,
}

impl Match for Swarm {
    fn new() -> Self {
        let mut world = World::new(Flies, TileMap::new([128, 96], 1).expect("a valid size"));
        for state in entities() {
            world.entities.spawn(Body::new(box_at(state.0)), state);
        }
        let hertz = ROUNDS_PER_SECOND;
        let rates = Rates::new(hertz, hertz, hertz).expect("valid rates");
        let settings = Settings::new().max_players(CLIENTS).max_workers(1);
        let mut server = Server::new(world, rates).with_settings(settings);
        let round = rates.duration_of(1);
        let delay = Conditions::new().latency(round * LATE_ROUNDS as u32 / 2);
        let connect = |number: usize| {
            let (near, far) = local_pair();
            server.add_channel(near.with_datagrams());
            Client::over(Flies, Conditioned::new(far, delay), number.to_string())
        };
        Self {
            clients: (0..CLIENTS).map(connect).collect(),
            server,
            round,
        }
    }

    fn serve(&mut self) {
        self.server.advance(self.round);
    }

    fn run_clients(&mut self) {
        for client in &mut self.clients {
            client.update(self.round, ());
        }
    }

    fn bytes_received(&self) -> u64 {
        let clients = self.clients.iter();
        clients.map(|it| it.stats().link.bytes_received).sum()
    }

    fn assert_followed(&mut self) {
        // As far as the fastest flies while an update is on its way and its ack comes back.
        let slack = f64::from(MAX_SPEED) * LATE_ROUNDS as f64 / f64::from(ROUNDS_PER_SECOND);
        for client in &mut self.clients {
            client.show_interpolation(false);
            for entity in self.server.world().entities.iter() {
                let seen = client.entity(entity.id()).expect("all are in view");
                let gap = |axis: usize| seen.position[axis] - f64::from(entity.state.0[axis]);
                assert!(gap(0).abs() <= slack && gap(1).abs() <= slack);
            }
        }
    }
}
