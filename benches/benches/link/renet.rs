//! renet on netcode, with one unreliable channel. Netcode's "unsecure" mode only spares the server
//! that hands out tokens: its packets are encrypted all the same.

use std::net::SocketAddr;
use std::time::Duration;

use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, RenetServer, SendType};
use renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication,
    ServerConfig,
};

use crate::udp::socket;
use crate::workload::{self, CLIENTS, TICK, UPDATE, confirmations};

const CHANNEL: u8 = 0;

fn config() -> ConnectionConfig {
    let channel = ChannelConfig {
        channel_id: CHANNEL,
        max_memory_usage_bytes: 1 << 20,
        send_type: SendType::Unreliable,
    };
    ConnectionConfig {
        server_channels_config: vec![channel.clone()],
        client_channels_config: vec![channel],
        ..ConnectionConfig::default()
    }
}

pub(crate) struct Server(RenetServer, NetcodeServerTransport);

impl workload::Server for Server {
    fn bind() -> (Self, SocketAddr) {
        let socket = socket();
        let address = socket.local_addr().unwrap();
        let netcode = ServerConfig {
            current_time: Duration::ZERO,
            max_clients: CLIENTS,
            protocol_id: 1,
            public_addresses: vec![address],
            authentication: ServerAuthentication::Unsecure,
        };
        let transport = NetcodeServerTransport::new(netcode, socket).unwrap();
        (Self(RenetServer::new(config()), transport), address)
    }

    fn tick(&mut self) -> usize {
        let Self(server, transport) = self;
        server.update(TICK);
        transport.update(TICK, server).unwrap();
        let mut confirmed = 0;
        for client in server.clients_id() {
            while let Some(input) = server.receive_message(client, CHANNEL) {
                confirmed += confirmations(&input);
            }
            server.send_message(client, CHANNEL, Bytes::from_static(&UPDATE));
        }
        transport.send_packets(server);
        confirmed
    }

    fn clients(&self) -> usize {
        self.0.connected_clients()
    }
}

pub(crate) struct Client(RenetClient, NetcodeClientTransport);

impl workload::Client for Client {
    fn connect(server_addr: SocketAddr, index: usize) -> Self {
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: 1,
            client_id: index as u64,
            server_addr,
            user_data: None,
        };
        let transport = NetcodeClientTransport::new(Duration::ZERO, authentication, socket());
        Self(RenetClient::new(config()), transport.unwrap())
    }

    fn receive(&mut self) -> usize {
        let Self(client, transport) = self;
        client.update(TICK);
        transport.update(TICK, client).unwrap();
        let updates = std::iter::from_fn(|| client.receive_message(CHANNEL));
        updates.filter(|update| update[..] == UPDATE).count()
    }

    fn send(&mut self, input: &[u8]) {
        let Self(client, transport) = self;
        if client.is_connected() {
            client.send_message(CHANNEL, Bytes::copy_from_slice(input));
            transport.send_packets(client).unwrap();
        }
    }
}
