//! Two sessions on virtual time, across a simulated path.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::{ConnectionHandle, DatagramEvent, Endpoint};
use tilewire_channel::driver::Next;
use tilewire_channel::{Frame, Limits, PacketId, Protocol};

use super::config;
use super::session::Session;
use crate::crypto::server_config;
use crate::key::ServerKey;

const DATAGRAM: PacketId = PacketId::new(1);
const CHUNK: PacketId = PacketId::new(2);
const LATENCY: u64 = 50;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The path, the same in each direction.
#[derive(Clone, Copy)]
struct Conditions {
    loss: f64,
    bytes_per_second: u32,
    /// How much time's worth of packets the bottleneck holds.
    buffer: Duration,
}

const WIDE: Conditions = Conditions {
    loss: 0.0,
    bytes_per_second: 100_000_000,
    buffer: ms(5000),
};

struct End {
    address: SocketAddr,
    endpoint: Endpoint,
    session: Option<(ConnectionHandle, Session)>,
    protocol: Protocol,
    /// The packets on their way from here: when each arrives, whence and where to.
    wire: VecDeque<(Instant, SocketAddr, SocketAddr, Vec<u8>)>,
    busy_until: Instant,
    sent_bytes: usize,
}

struct Simulation {
    conditions: Conditions,
    rng: fastrand::Rng,
    start: Instant,
    now: u64,
    /// The server and the client.
    ends: [End; 2],
}

/// What the client received.
#[derive(Debug, Default)]
struct Seen {
    sent: usize,
    /// How much longer than the path's latency each datagram took, sorted.
    delays: Vec<u64>,
    stream_bytes: usize,
}

impl Seen {
    fn delay(&self, percentile: usize) -> u64 {
        self.delays[(self.delays.len() - 1) * percentile / 100]
    }

    fn percent_arrived(&self) -> usize {
        100 * self.delays.len() / self.sent
    }
}

impl Simulation {
    fn new(conditions: Conditions) -> Self {
        let start = tilewire_channel::driver::now();
        let tls = server_config(Arc::clone(&ServerKey::generate().certified));
        let mut ends = [(1, Some(config::server(tls))), (2, None)].map(|(host, config)| End {
            address: SocketAddr::from(([192, 0, 2, host], 7777)),
            endpoint: Endpoint::new(Arc::default(), config, false, Some([host; 32])),
            session: None,
            protocol: Protocol::new(Limits::client()),
            wire: VecDeque::new(),
            busy_until: start,
            sent_bytes: 0,
        });
        let server = ends[0].address;
        let (handle, connection) = ends[1]
            .endpoint
            .connect(start, config::CLIENT.clone(), server, "server")
            .unwrap();
        ends[1].session = Some((handle, Session::new(connection, start)));
        let mut simulation = Self {
            conditions: WIDE,
            rng: fastrand::Rng::with_seed(1),
            start,
            now: 0,
            ends,
        };
        (0..500).for_each(|_| simulation.step());
        simulation.conditions = conditions;
        simulation
    }

    /// One millisecond.
    fn step(&mut self) {
        self.now += 1;
        let now = self.start + ms(self.now);
        for side in 0..2 {
            let [near, far] = self.ends.get_disjoint_mut([side, 1 - side]).unwrap();
            while far.wire.front().is_some_and(|(due, ..)| *due <= now) {
                let (_, from, to, packet) = far.wire.pop_front().unwrap();
                if to == near.address {
                    near.receive(from, &packet, now);
                }
            }
            let Some((handle, session)) = &mut near.session else {
                continue;
            };
            session.read(&mut near.protocol, now).unwrap();
            while let Some(event) = session.connection.poll_endpoint_events() {
                if let Some(answer) = near.endpoint.handle_event(*handle, event) {
                    session.connection.handle_event(answer);
                }
            }
            near.protocol.poll(ms(self.now));
            let Conditions {
                loss,
                bytes_per_second,
                buffer,
            } = self.conditions;
            let send = |transmit: &quinn_proto::Transmit, packet: &[u8]| {
                near.sent_bytes += packet.len();
                if self.rng.f64() >= loss && near.busy_until <= now + buffer {
                    near.busy_until = near.busy_until.max(now)
                        + Duration::from_secs(packet.len() as u64) / bytes_per_second;
                    near.wire.push_back((
                        near.busy_until + ms(LATENCY),
                        near.address,
                        transmit.destination,
                        packet.into(),
                    ));
                }
            };
            session
                .write(&mut near.protocol, now, &mut Vec::new(), send)
                .unwrap();
        }
    }

    /// The server sends so many datagrams of 1,000 bytes 40 times a second, and perhaps all that the
    /// stream takes. The client answers with small ones, as a player does.
    fn play(&mut self, seconds: u64, datagrams: usize, is_streaming: bool) -> Seen {
        let (mut seen, start) = (Seen::default(), self.now);
        let unreliable = tilewire_channel::SendOptions::UNRELIABLE;
        self.ends[0].sent_bytes = 0;
        for _ in 0..seconds * 1000 {
            let [server, client] = &mut self.ends;
            if self.now.is_multiple_of(25) {
                let payload = self.now.to_be_bytes().repeat(125);
                for _ in 0..datagrams {
                    server
                        .protocol
                        .send_with(Frame::new(DATAGRAM, &payload), unreliable)
                        .unwrap();
                }
                seen.sent += datagrams;
                client
                    .protocol
                    .send_with(Frame::new(DATAGRAM, &[0; 20]), unreliable)
                    .unwrap();
            }
            while is_streaming && server.protocol.queued_bytes() < 100_000 {
                server.protocol.send(Frame::new(CHUNK, &[0; 2000])).unwrap();
            }
            server.protocol.flush();
            client.protocol.flush();
            self.step();
            while self.ends[0].protocol.receive().unwrap().is_some() {}
            while let Some(message) = self.ends[1].protocol.receive().unwrap() {
                let sent = u64::from_be_bytes(message.payload[..8].try_into().unwrap());
                if message.id == CHUNK {
                    seen.stream_bytes += message.payload.len();
                } else if sent >= start {
                    // One step to leave, and one to be seen.
                    seen.delays
                        .push((self.now - sent - LATENCY).saturating_sub(2));
                }
            }
        }
        seen.delays.sort_unstable();
        if datagrams > 0 {
            let (median, slow, slowest) = (seen.delay(50), seen.delay(99), seen.delay(100));
            print!(
                "{}% arrived, late by {median}, {slow} and {slowest} ms; ",
                seen.percent_arrived()
            );
        }
        let rate = |bytes| bytes as u64 / seconds / 1000;
        println!(
            "stream {} kB/s; sent {} kB/s",
            rate(seen.stream_bytes),
            rate(self.ends[0].sent_bytes)
        );
        seen
    }
}

impl End {
    fn receive(&mut self, from: SocketAddr, packet: &[u8], now: Instant) {
        let mut answer = Vec::new();
        match self
            .endpoint
            .handle(now, from, None, None, packet.into(), &mut answer)
        {
            Some(DatagramEvent::ConnectionEvent(_, event)) => self
                .session
                .as_mut()
                .unwrap()
                .1
                .handle_packet(event, packet.len()),
            Some(DatagramEvent::NewConnection(incoming)) => {
                let (handle, connection) = self
                    .endpoint
                    .accept(incoming, now, &mut answer, None)
                    .unwrap();
                self.session = Some((handle, Session::new(connection, now)));
            }
            _ => {}
        }
    }
}

#[test]
fn random_loss_adds_no_delay_to_datagrams() {
    let mut simulation = Simulation::new(Conditions { loss: 0.1, ..WIDE });
    let seen = simulation.play(30, 2, false);
    assert_eq!(seen.delay(100), 0);
    assert!((87..=92).contains(&seen.percent_arrived()));
    let loss = simulation.ends[0].session.as_ref().unwrap().1.loss();
    assert!((0.05..0.16).contains(&loss.fraction()), "{loss}");
}

#[test]
fn on_a_narrow_link_the_sender_backs_off_and_drops_the_oldest() {
    for (bytes_per_second, buffer, at_first) in
        [(50_000, 5000, 350), (20_000, 5000, 1100), (30_000, 40, 300)]
    {
        let mut simulation = Simulation::new(Conditions {
            bytes_per_second,
            buffer: ms(buffer),
            ..WIDE
        });
        // What left before the first slow ack came back is in the network's queue for good.
        assert!(LATENCY + simulation.play(3, 2, false).delay(100) < at_first);
        let seen = simulation.play(30, 2, false);
        assert!(LATENCY + seen.delay(100) < 300);
        let capacity = 30 * bytes_per_second as usize;
        assert!(seen.delays.len() * 1000 > capacity * 7 / 10);
        assert!(simulation.ends[0].sent_bytes < capacity * 3 / 2);

        simulation.conditions = WIDE;
        simulation.play(3, 2, false);
        assert_eq!(simulation.play(3, 2, false).delay(100), 0);
    }
}

#[test]
fn a_stream_does_not_delay_the_datagrams_beside_it() {
    let mut simulation = Simulation::new(Conditions { loss: 0.05, ..WIDE });
    let seen = simulation.play(5, 1, true);
    assert!(seen.delay(99) <= 2);
    assert!(seen.stream_bytes > 5 * 500_000);
}

#[test]
fn a_stream_uses_most_of_a_bottleneck_and_keeps_its_queue_short() {
    for (bytes_per_second, buffer) in [(1_000_000, 5000), (200_000, 5000), (500_000, 10)] {
        let mut simulation = Simulation::new(Conditions {
            bytes_per_second,
            buffer: ms(buffer),
            ..WIDE
        });
        let seen = simulation.play(10, 1, true);
        assert!(seen.delay(50) < 20 && seen.delay(99) < 60);
        assert!(seen.percent_arrived() >= 85);
        assert!(seen.stream_bytes > 10 * (bytes_per_second as usize - 40_000) / 2);
    }
}

#[test]
fn a_player_whose_address_changes_plays_on() {
    let mut simulation = Simulation::new(WIDE);
    for address in ["192.0.2.2:8888", "198.51.100.7:7777"] {
        simulation.ends[1].address = address.parse().unwrap();
        assert!(simulation.play(2, 1, false).percent_arrived() > 80);
        assert_eq!(simulation.play(2, 1, false).delay(100), 0);
    }
}

#[test]
fn play_resumes_soon_after_an_outage() {
    let mut simulation = Simulation::new(WIDE);
    simulation.play(2, 2, false);
    simulation.conditions.loss = 1.0;
    simulation.play(5, 0, false);
    simulation.conditions = WIDE;
    simulation.play(2, 2, false);
    assert_eq!(simulation.play(2, 2, false).delay(100), 0);
}

#[test]
fn a_busy_stream_yields_at_its_budget_and_is_read_on_without_a_new_packet() {
    let mut simulation = Simulation::new(WIDE);
    let [server, client] = &mut simulation.ends;
    // A protocol with no room leaves what comes in the session.
    client.protocol.allow_input(Some(0));
    (0..95).for_each(|_| server.protocol.send(Frame::new(CHUNK, &[])).unwrap());
    server.protocol.flush();
    (0..100).for_each(|_| simulation.step());

    let now = simulation.start + ms(simulation.now);
    let (_, session) = simulation.ends[1].session.as_mut().unwrap();
    let mut protocol = Protocol::new(Limits::client().read_budget_bytes(40));
    for turn in 1..=10 {
        let next = session.read(&mut protocol, now).unwrap();
        assert_eq!(next == Next::Again, turn < 10);
        assert_eq!(protocol.stats().messages_received, (10 * turn).min(95));
    }
}
