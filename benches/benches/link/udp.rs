//! Bare UDP, with no encryption and no acks: what the system itself takes.

use std::collections::BTreeSet;
use std::net::{SocketAddr, UdpSocket};

use crate::workload::{self, UPDATE, confirmations};

pub(crate) fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    // Holds a tick's inputs, for a server that reads only once a tick.
    socket2::SockRef::from(&socket)
        .set_recv_buffer_size(4 << 20)
        .unwrap();
    socket
}

pub(crate) struct Server {
    socket: UdpSocket,
    clients: BTreeSet<SocketAddr>,
}

impl workload::Server for Server {
    fn bind() -> (Self, SocketAddr) {
        let (socket, clients) = (socket(), BTreeSet::new());
        let address = socket.local_addr().unwrap();
        (Self { socket, clients }, address)
    }

    fn tick(&mut self) -> usize {
        let (mut confirmed, mut buffer) = (0, [0; 1500]);
        while let Ok((count, client)) = self.socket.recv_from(&mut buffer) {
            self.clients.insert(client);
            confirmed += confirmations(&buffer[..count]);
        }
        for client in &self.clients {
            self.socket.send_to(&UPDATE, client).unwrap();
        }
        confirmed
    }

    fn clients(&self) -> usize {
        self.clients.len()
    }
}

pub(crate) struct Client(UdpSocket);

impl workload::Client for Client {
    fn connect(server: SocketAddr, _: usize) -> Self {
        let socket = socket();
        socket.connect(server).unwrap();
        Self(socket)
    }

    fn receive(&mut self) -> usize {
        let mut buffer = [0; 1500];
        let updates = std::iter::from_fn(|| {
            self.0
                .recv(&mut buffer)
                .ok()
                .map(|count| buffer[..count] == UPDATE)
        });
        updates.map(usize::from).sum()
    }

    fn send(&mut self, input: &[u8]) {
        self.0.send(input).unwrap();
    }
}
