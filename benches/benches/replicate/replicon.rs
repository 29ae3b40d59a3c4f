use std::collections::VecDeque;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::workload::{CLIENTS, ENTITIES, LATE_ROUNDS, Match, entities, fly};

#[derive(Component, Serialize, Deserialize)]
struct Position([f32; 2]);

#[derive(Component)]
struct Velocity([f32; 2]);

fn move_all(mut entities: Query<'_, '_, (&mut Position, &mut Velocity)>) {
    for (mut position, mut velocity) in &mut entities {
        fly(&mut position.0, &mut velocity.0);
    }
}

fn new_app() -> App {
    let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, replicon))
        .replicate::<Position>()
        .finish();
    app
}

fn sorted_xs(app: &mut App) -> Vec<f32> {
    let mut query = app.world_mut().query::<&Position>();
    let mut xs: Vec<_> = query.iter(app.world()).map(|it| it.0[0]).collect();
    xs.sort_by(f32::total_cmp);
    xs
}

pub(crate) struct Swarm {
    server: App,
    /// Each with its entity on the server.
    clients: Vec<(Entity, App)>,
    /// What the clients sent in each of the last rounds, each message with its channel.
    acks: VecDeque<Vec<(Entity, usize, Bytes)>>,
    bytes_received: u64,
}

impl Match for Swarm {
    fn new() -> Self {
        let mut server = new_app();
        server.add_systems(Update, move_all);
        let connect = |_| {
            let mut client = new_app();
            server.connect_client(&mut client);
            (**client.world().resource::<TestClientEntity>(), client)
        };
        let clients = (0..CLIENTS).map(connect).collect();
        for (position, velocity) in entities() {
            (server.world_mut()).spawn((Replicated, Position(position), Velocity(velocity)));
        }
        Self {
            server,
            clients,
            acks: vec![Vec::new(); LATE_ROUNDS].into(),
            bytes_received: 0,
        }
    }

    fn serve(&mut self) {
        self.server.update();
    }

    fn run_clients(&mut self) {
        let mut server = self.server.world_mut().resource_mut::<ServerMessages>();
        for (to, channel, message) in server.drain_sent() {
            let client = self.clients.iter_mut().find(|(entity, _)| *entity == to);
            let world = client.expect("it is connected").1.world_mut();
            self.bytes_received += message.len() as u64;
            (world.resource_mut::<ClientMessages>()).insert_received(channel, message);
        }
        let mut acks = Vec::new();
        for (from, client) in &mut self.clients {
            client.update();
            let mut messages = client.world_mut().resource_mut::<ClientMessages>();
            let sent = messages.drain_sent();
            acks.extend(sent.map(|(channel, message)| (*from, channel, message)));
        }
        self.acks.push_back(acks);
        for (from, channel, message) in self.acks.pop_front().into_iter().flatten() {
            server.insert_received(from, channel, message);
        }
    }

    fn bytes_received(&self) -> u64 {
        self.bytes_received
    }

    fn assert_followed(&mut self) {
        let xs = sorted_xs(&mut self.server);
        assert_eq!(xs.len(), ENTITIES);
        for (_, client) in &mut self.clients {
            assert_eq!(sorted_xs(client), xs);
        }
    }
}
