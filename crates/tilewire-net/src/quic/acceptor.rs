//! Reads the server's UDP socket, and lets newcomers in at a pace that a flood cannot raise.
//!
//! A first packet is answered with a Retry, of which the server keeps nothing. A client that sends
//! the Retry's token back has proved its address, and waits in a bounded queue for its handshake.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::Registry;
use quinn_proto::{DatagramEvent, Endpoint, Incoming};
use quinn_udp::{BATCH_SIZE, RecvMeta};
use tilewire_channel::driver::{Acceptor, Next, Notifier, Transport, Turn};
use tilewire_channel::{AddressGroup, Fingerprint, ListenOptions};

use super::port::{Reader, Routing, ServerPath};
use super::session::Session;
use super::transport::QuicTransport;
use crate::throttle::Throttle;
#[cfg(feature = "browsers")]
use crate::web::site::Site;

/// The system may join a peer's packets into one read of up to this size.
const SLOT_BYTES: usize = 64 * 1024;
/// No peer was told that it may send a larger packet.
const MAX_PACKET_BYTES: usize = 1500;
const PACKETS_PER_TURN: usize = 1024;
const MAX_WAITING: usize = 1024;
/// A newcomer that has waited this long has given up.
const MAX_WAIT: Duration = Duration::from_secs(10);

pub(crate) struct QuicAcceptor {
    reader: Reader,
    key: Fingerprint,
    slots: Box<[u8]>,
    newcomers: Newcomers,
    #[cfg(feature = "browsers")]
    site: Option<Arc<Site>>,
}

struct Newcomers {
    options: ListenOptions,
    waiting: VecDeque<(Instant, AddressGroup, Incoming)>,
    first_packets: Throttle,
    handshakes: Throttle,
    /// Room for a packet that belongs to no connection.
    answer: Vec<u8>,
}

impl QuicAcceptor {
    pub(crate) fn bind(
        address: SocketAddr,
        config: Arc<quinn_proto::ServerConfig>,
        key: Fingerprint,
        options: ListenOptions,
    ) -> io::Result<Self> {
        let reader = Reader::bind(address)?;
        reader
            .port
            .routing()
            .endpoint
            .set_server_config(Some(config));
        let newcomers = Newcomers {
            options,
            waiting: VecDeque::new(),
            first_packets: Throttle::new(10_000, 4096),
            handshakes: Throttle::for_handshakes(),
            answer: Vec::new(),
        };
        Ok(Self {
            reader,
            key,
            slots: vec![0; BATCH_SIZE * SLOT_BYTES].into(),
            newcomers,
            #[cfg(feature = "browsers")]
            site: None,
        })
    }

    /// Takes WebTransport too, if there is a site.
    #[cfg(feature = "browsers")]
    pub(crate) fn with_site(self, site: Option<Arc<Site>>) -> Self {
        Self { site, ..self }
    }

    fn read_packets(&mut self, turn: &mut Turn<'_>) -> Next {
        let mut slots = self.slots.chunks_mut(SLOT_BYTES);
        let mut slots =
            [(); BATCH_SIZE].map(|()| IoSliceMut::new(slots.next().expect("a slot for each")));
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let mut packets = 0;
        while packets < PACKETS_PER_TURN {
            let count = match self.reader.receive(&mut slots, &mut metas) {
                Ok(count) => count,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Next::Wait,
                // It is about a packet that was sent earlier, and says nothing about the socket.
                Err(_) => 0,
            };
            packets += 1;
            let mut routing = self.reader.port.routing();
            for (meta, slot) in metas.iter().zip(&slots).take(count) {
                for packet in slot[..meta.len].chunks(meta.stride.max(1)) {
                    self.newcomers
                        .handle(packet, meta, &self.reader, &mut routing, turn);
                    packets += 1;
                }
            }
        }
        Next::Again
    }
}

impl Acceptor for QuicAcceptor {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        self.reader.register(registry, notifier)
    }

    fn receive(&mut self, turn: &mut Turn<'_>) -> Next {
        if !self.reader.is_current() {
            return Next::Wait;
        }
        let reading = self.read_packets(turn);
        reading.min(self.reader.port.route_reports(turn))
    }

    fn poll_newcomer(&mut self, now: Instant) -> Next {
        let newcomers = &mut self.newcomers;
        while newcomers
            .waiting
            .front()
            .is_some_and(|(since, ..)| now.saturating_duration_since(*since) > MAX_WAIT)
            && let Some((.., incoming)) = newcomers.waiting.pop_front()
        {
            self.reader.port.routing().endpoint.ignore(incoming);
        }
        match newcomers.handshakes.next_slot(now) {
            _ if newcomers.waiting.is_empty() => Next::Wait,
            slot if slot > now => Next::At(slot),
            _ => Next::Again,
        }
    }

    fn accept(&mut self, now: Instant) -> Option<(Box<dyn Transport>, IpAddr)> {
        let (.., incoming) = self.newcomers.waiting.pop_front()?;
        self.newcomers.handshakes.book(now);
        let (port, answer) = (&self.reader.port, &mut self.newcomers.answer);
        let ip = incoming.remote_address().ip();
        answer.clear();
        let accepted = port.routing().endpoint.accept(incoming, now, answer, None);
        match accepted {
            Ok((handle, connection)) => {
                let (session, path) = (
                    Session::new(connection, now),
                    ServerPath::new(port, handle, now),
                );
                #[cfg(feature = "browsers")]
                let session = session.with_site(self.site.clone());
                Some((Box::new(QuicTransport::new(session, path, self.key)), ip))
            }
            Err(error) => {
                port.socket.send(&error.response?, answer);
                None
            }
        }
    }

    fn set_corked(&mut self, is_corked: bool) {
        self.reader.port.socket.set_corked(is_corked);
    }

    /// Half as many as on TCP, since the system holds none of their state.
    fn max_strangers(&self) -> usize {
        128
    }

    fn unbind(&mut self) {
        for (.., incoming) in self.newcomers.waiting.drain(..) {
            let answer = &mut self.newcomers.answer;
            answer.clear();
            let refusal = self.reader.port.routing().endpoint.refuse(incoming, answer);
            self.reader.port.socket.send(&refusal, answer);
        }
        self.reader.unbind();
    }

    fn is_in_use(&mut self) -> bool {
        self.reader.is_needed()
    }
}

impl Newcomers {
    /// Routes a packet to its connection, or deals with it as a newcomer's.
    fn handle(
        &mut self,
        packet: &[u8],
        meta: &RecvMeta,
        reader: &Reader,
        routing: &mut Routing,
        turn: &mut Turn<'_>,
    ) {
        if packet.len() > MAX_PACKET_BYTES || !self.may_handle(packet, turn.now) {
            return;
        }
        self.answer.clear();
        // Each packet gets memory of its own, since quinn may keep any part of it for long.
        let event = routing.endpoint.handle(
            turn.now,
            meta.addr,
            meta.dst_ip,
            None,
            packet.into(),
            &mut self.answer,
        );
        let answer = match event {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                return routing.route(handle, event, packet.len(), turn);
            }
            Some(DatagramEvent::NewConnection(incoming)) => {
                self.greet(incoming, &mut routing.endpoint, turn.now)
            }
            Some(DatagramEvent::Response(answer)) => Some(answer),
            None => None,
        };
        if let Some(answer) = answer {
            reader.port.socket.send(&answer, &self.answer);
        }
    }

    /// Only the packets of a handshake have a long header, so the players' are never dropped here.
    fn may_handle(&mut self, packet: &[u8], now: Instant) -> bool {
        let has_long_header = packet.first().is_some_and(|byte| byte & 0x80 != 0);
        !has_long_header
            || (self.first_packets.next_slot(now) <= now && self.first_packets.book(now) <= now)
    }

    fn greet(
        &mut self,
        incoming: Incoming,
        endpoint: &mut Endpoint,
        now: Instant,
    ) -> Option<quinn_proto::Transmit> {
        if !incoming.remote_address_validated() {
            let retry = endpoint.retry(incoming, &mut self.answer);
            return retry
                .map_err(|error| endpoint.ignore(error.into_incoming()))
                .ok();
        }
        let address = AddressGroup::of(incoming.remote_address().ip());
        let from_address = || {
            self.waiting
                .iter()
                .filter(|(_, other, _)| *other == address)
                .count()
        };
        if self.waiting.len() < MAX_WAITING
            && self
                .options
                .cap_for(address)
                .is_none_or(|cap| from_address() <= cap)
        {
            self.waiting.push_back((now, address, incoming));
        } else {
            // The client asks again.
            endpoint.ignore(incoming);
        }
        None
    }
}
