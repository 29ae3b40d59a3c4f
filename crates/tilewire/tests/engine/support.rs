use std::time::Duration;

use tilewire::channel::{Channel, Conditions, LocalChannel, local_pair};
use tilewire::codec::{Frame, Login, PacketId};
use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Disconnect, Game, Identity, Rates, Secret, Server};

use crate::game::{Bag, Event, Kind, Mine};

pub(crate) const ROUND_TRIP: Duration = ms(100);
pub(crate) const JITTER: Duration = ms(15);

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn regression_rates() -> [Rates; 3] {
    [(60, 60), (60, 20), (20, 20)].map(|(tick, update)| Rates::new(tick, 60, update).unwrap())
}

pub(crate) fn server() -> Server<Mine> {
    Server::new(Mine::default().world(), Rates::default())
}

pub(crate) fn lagged<G: Game>(server: Server<G>) -> Harness<G> {
    Harness::new(server).with_lag(ROUND_TRIP, JITTER)
}

/// Runs a test at each of the regression rates, over bad links, once these players have settled in.
pub(crate) fn at_each_rate<const N: usize>(
    names: [&str; N],
    mut test: impl FnMut(&mut Harness<Mine>, [Seat; N], Rates),
) {
    for rates in regression_rates() {
        println!("at {rates}");
        let mut harness = lagged(Server::new(Mine::default().world(), rates));
        let seats = names.map(|name| harness.join(name));
        harness.run(ms(2000));
        for seat in seats {
            harness.take_events(seat);
        }
        test(&mut harness, seats, rates);
    }
}

pub(crate) fn claim(name: &str, secret: u8) -> Identity {
    Identity::new(name).with_secret(Secret::from_bytes([secret; 32]))
}

/// A player's owner-only state on the server.
pub(crate) fn bag<G: Game<Owned = Bag>>(harness: &Harness<G>, seat: Seat) -> Bag {
    harness.entity(seat).player().unwrap().owned.clone()
}

pub(crate) fn x_of(harness: &Harness<Mine>, seat: Seat) -> f64 {
    harness.entity(seat).body.position().to_tiles()[0]
}

pub(crate) fn drops(harness: &mut Harness<Mine>) -> Vec<tilewire::EntityId> {
    let entities = harness.server().world().entities.iter();
    entities
        .filter(|entity| entity.state == Kind::Drop)
        .map(|entity| entity.id())
        .collect()
}

pub(crate) fn game_events(harness: &mut Harness<Mine>, seat: Seat) -> Vec<Event> {
    let game_event = |event| match event {
        ClientEvent::Game(event) => Some(event),
        _ => None,
    };
    harness
        .take_events(seat)
        .into_iter()
        .filter_map(game_event)
        .collect()
}

/// A client that is written by hand, as a foreign or a hostile one is.
pub(crate) struct RawClient(pub(crate) LocalChannel);

impl RawClient {
    pub(crate) fn connect(server: &mut Server<impl Game>) -> Self {
        let (near, far) = local_pair();
        server.add_channel(near);
        Self(far)
    }

    pub(crate) fn log_in(server: &mut Server<impl Game>, protocol: i32, username: &str) -> Self {
        let mut client = Self::connect(server);
        client.0.send_packet(&Login { protocol, username }).unwrap();
        client.0.flush();
        client
    }

    /// Sends a frame, unless the link has ended.
    pub(crate) fn send(&mut self, id: u16, payload: &[u8]) {
        self.0.send(Frame::new(PacketId::new(id), payload)).ok();
        self.0.flush();
    }

    /// The frames that have arrived, and the reason if the link has ended.
    pub(crate) fn receive(&mut self) -> (Vec<(u16, Vec<u8>)>, Option<Disconnect>) {
        let mut frames = Vec::new();
        loop {
            match self.0.receive() {
                Ok(Some(frame)) => frames.push((frame.id.get(), frame.payload.to_vec())),
                Ok(None) => return (frames, None),
                Err(reason) => return (frames, Some(reason)),
            }
        }
    }
}

/// Waits for another thread, for up to a minute.
#[track_caller]
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    let done = (0..12_000).any(|_| {
        std::thread::sleep(ms(5));
        is_done()
    });
    assert!(done, "it did not happen within a minute");
}

/// A link with any of the faults that one can have.
pub(crate) fn random_link(rng: &mut fastrand::Rng) -> Conditions {
    Conditions::new()
        .latency(ms(rng.u64(..100)))
        .jitter(ms(rng.u64(..40)))
        .loss(0.25 * rng.f64())
        .bursts(0.004 * rng.f64(), ms(1000))
        .duplicates(0.2 * rng.f64())
        .reordering(0.2 * rng.f64(), ms(rng.u64(..300)))
}
