use std::net::SocketAddr;
use std::time::Duration;

use tilewire_channel::{Channel, ConnectionId, Event, Frame, Hub, LinkKind, PacketId};
use tilewire_net::{SecureChannel, SecureListener, ServerKey};

use crate::workload::{self, UPDATE, confirmations};

const ID: PacketId = PacketId::new(300);

pub(crate) struct Server {
    hub: Hub,
    clients: Vec<ConnectionId>,
    buffer: Vec<u8>,
}

impl workload::Server for Server {
    fn bind() -> (Self, SocketAddr) {
        let listener = SecureListener::bind("127.0.0.1:0", &ServerKey::generate()).unwrap();
        let (address, mut hub) = (listener.local_addr(), Hub::new());
        hub.attach(listener);
        (
            Self {
                hub,
                clients: Vec::new(),
                buffer: Vec::new(),
            },
            address,
        )
    }

    fn tick(&mut self) -> usize {
        let mut confirmed = 0;
        self.hub.poll(Duration::ZERO);
        while let Some(event) = self.hub.receive(&mut self.buffer) {
            match event {
                Event::Message(_, message) => confirmed += confirmations(message.payload),
                Event::Connected(id) => {
                    assert_eq!(self.hub.channel(id).unwrap().stats().link, LinkKind::Quic);
                    self.clients.push(id);
                }
                other => panic!("{other:?}"),
            }
        }
        for &id in &self.clients {
            self.hub
                .send_unreliable(id, Frame::new(ID, &UPDATE))
                .unwrap();
        }
        self.hub.flush();
        confirmed
    }

    fn clients(&self) -> usize {
        self.clients.len()
    }
}

pub(crate) struct Client(SecureChannel);

impl workload::Client for Client {
    fn connect(server: SocketAddr, _: usize) -> Self {
        Self(SecureChannel::connect(server))
    }

    fn receive(&mut self) -> usize {
        let updates = std::iter::from_fn(|| Some(self.0.receive().unwrap()?.payload == UPDATE));
        updates.map(usize::from).sum()
    }

    fn send(&mut self, input: &[u8]) {
        self.0.send_unreliable(Frame::new(ID, input)).unwrap();
        self.0.flush();
    }
}
