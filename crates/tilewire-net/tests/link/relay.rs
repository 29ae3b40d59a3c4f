//! A relay for one client, on one port number. It records, loses packets, and rebinds as a NAT does.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use mio::{Events, Interest, Poll, Token};

/// How soon the relay's threads notice that it is dropped.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub(crate) udp_loss: f64,
    pub(crate) tcp: bool,
}

pub(crate) struct Relay {
    pub(crate) address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    recorded: Vec<u8>,
    must_rebind: bool,
    returns_only_retries: bool,
    udp_loss: f64,
}

pub(crate) const UDP_ONLY: Route = Route {
    udp_loss: 0.0,
    tcp: false,
};
pub(crate) const TCP_ONLY: Route = Route {
    udp_loss: 1.0,
    tcp: true,
};

pub(crate) fn bind_both() -> (TcpListener, UdpSocket) {
    loop {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        if let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()) {
            return (tcp, udp);
        }
    }
}

/// Whether a QUIC packet has a long header of type 3.
pub(crate) fn is_retry(packet: &[u8]) -> bool {
    packet[0] & 0xb0 == 0xb0
}

impl Relay {
    pub(crate) fn start(server: SocketAddr, route: Route) -> Self {
        let (tcp, udp) = bind_both();
        let relay = Self {
            address: udp.local_addr().unwrap(),
            shared: Arc::default(),
        };
        relay.set_udp_loss(route.udp_loss);
        let [for_udp, for_tcp] = [(); 2].map(|()| Arc::downgrade(&relay.shared));
        thread::spawn(move || relay_udp(udp, server, &for_udp));
        thread::spawn(move || relay_tcp(&tcp, route.tcp.then_some(server), &for_tcp));
        relay
    }

    pub(crate) fn has_seen(&self, bytes: &[u8]) -> bool {
        self.shared
            .lock()
            .unwrap()
            .recorded
            .windows(bytes.len())
            .any(|seen| seen == bytes)
    }

    pub(crate) fn set_udp_loss(&self, loss: f64) {
        self.shared.lock().unwrap().udp_loss = loss;
    }

    /// Of the server's UDP packets, all but a Retry are lost from now on.
    pub(crate) fn return_only_retries(&self) {
        self.shared.lock().unwrap().returns_only_retries = true;
    }

    /// The client's packets come from a new port from now on, and the old one is closed.
    pub(crate) fn rebind(&self) {
        self.shared.lock().unwrap().must_rebind = true;
    }
}

fn relay_udp(front: UdpSocket, server: SocketAddr, shared: &Weak<Mutex<Shared>>) {
    let (mut poll, mut events) = (Poll::new().unwrap(), Events::with_capacity(4));
    let registry = poll.registry().try_clone().unwrap();
    let watch = |socket: UdpSocket| {
        socket.set_nonblocking(true).unwrap();
        let mut socket = mio::net::UdpSocket::from_std(socket);
        registry
            .register(&mut socket, Token(0), Interest::READABLE)
            .unwrap();
        socket
    };
    let new_back = || watch(UdpSocket::bind("127.0.0.1:0").unwrap());
    let (front, mut back) = (watch(front), new_back());
    let (mut rng, mut client, mut buffer) = (fastrand::Rng::with_seed(1), None, [0; 2048]);
    loop {
        poll.poll(&mut events, Some(CHECK_INTERVAL)).ok();
        let Some(shared) = shared.upgrade() else {
            return;
        };
        let mut shared = shared.lock().unwrap();
        if std::mem::take(&mut shared.must_rebind) {
            back = new_back();
        }
        for (from, onto, is_to_server) in [(&front, &back, true), (&back, &front, false)] {
            while let Ok((count, sender)) = from.recv_from(&mut buffer) {
                client = client.or(Some(sender));
                shared.recorded.extend(&buffer[..count]);
                let passes = is_to_server || !shared.returns_only_retries || is_retry(&buffer);
                if passes && rng.f64() >= shared.udp_loss {
                    onto.send_to(
                        &buffer[..count],
                        if is_to_server {
                            server
                        } else {
                            client.unwrap()
                        },
                    )
                    .ok();
                }
            }
        }
    }
}

fn relay_tcp(listener: &TcpListener, server: Option<SocketAddr>, shared: &Weak<Mutex<Shared>>) {
    listener.set_nonblocking(true).unwrap();
    while shared.strong_count() > 0 {
        let (Ok((front, _)), Some(server)) = (listener.accept(), server) else {
            thread::sleep(CHECK_INTERVAL);
            continue;
        };
        front.set_nonblocking(false).unwrap();
        let back = TcpStream::connect(server).unwrap();
        for (from, to) in [(&front, &back), (&back, &front)] {
            let (mut from, mut to, shared) = (
                from.try_clone().unwrap(),
                to.try_clone().unwrap(),
                shared.clone(),
            );
            thread::spawn(move || {
                let mut buffer = [0; 4096];
                while let (Ok(count @ 1..), Some(shared)) =
                    (from.read(&mut buffer), shared.upgrade())
                {
                    shared.lock().unwrap().recorded.extend(&buffer[..count]);
                    to.write_all(&buffer[..count]).ok();
                }
                to.shutdown(Shutdown::Write).ok();
            });
        }
    }
}
