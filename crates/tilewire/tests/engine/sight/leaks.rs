//! Two games that differ only in what is hidden from Ann must send her the same bytes.

use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

use tilewire::channel::{
    Channel, Conditioned, Conditions, Limits, LocalChannel, SendError, SendOptions, Stats,
    local_pair,
};
use tilewire::codec::Frame;
use tilewire::testing::{Harness, Seat};
use tilewire::{Client, ClientEvent, Disconnect, Identity, Server, Settings};

use super::fog::{Action, CRATES, Fog, Thing, body_at, rates, throw};
use crate::support::{claim, ms};

type Messages = Vec<(u16, SendOptions, Vec<u8>)>;

/// The server's end of a link, which keeps all that is sent.
struct Tapped(LocalChannel, Arc<Mutex<Messages>>);

/// Bob has a seat and a perfect link. Ann has the tapped one. A frame is a tick.
struct Table {
    harness: Harness<Fog>,
    bob: Seat,
    ann: Client<Fog>,
    sent: Arc<Mutex<Messages>>,
}

#[derive(Clone, Copy, Debug)]
struct Line {
    has_datagrams: bool,
    loss: f64,
}

const LINES: [Line; 3] = [line(false, 0.0), line(true, 0.0), line(true, 0.05)];

const fn line(has_datagrams: bool, loss: f64) -> Line {
    Line {
        has_datagrams,
        loss,
    }
}

impl Table {
    fn new(mut server: Server<Fog>, line: Line) -> Self {
        let (sent, (near, far)) = (Arc::default(), local_pair());
        let near = if line.has_datagrams {
            near.with_datagrams()
        } else {
            near
        };
        server.add_channel(Tapped(near, Arc::clone(&sent)));
        let conditions = Conditions::new().latency(ms(50)).loss(line.loss).seed(1);
        let ann = Client::over(Fog, Conditioned::new(far, conditions), "ann");
        let mut harness = Harness::new(server).with_frame_rate(60);
        let bob = harness.join(claim("bob", 1));
        let mut table = Self {
            harness,
            bob,
            ann,
            sent,
        };
        table.run(60);
        table
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.harness.frame();
            self.ann.update(rates().duration_of(1), [0, 0]);
        }
    }

    fn act(&mut self, action: Action) {
        self.harness.client_mut(self.bob).act(action).unwrap();
    }

    fn sees_bob(&self) -> bool {
        self.ann
            .entity(self.harness.entity(self.bob).id())
            .is_some()
    }

    /// Bob does all that he can behind the wall, also out of Ann's range, while she shoots at him
    /// and misses. He ends in the same state whatever the seed.
    fn sneak(&mut self, seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..30 {
            let x = 120.0 + rng.f64() * if rng.bool() { 30.0 } else { 300.0 };
            self.act(match rng.u8(..4) {
                0 => Action::Warp([x, 5.0 + 20.0 * rng.f64()]),
                1 => Action::Charge(rng.u8(250..)),
                2 => Action::Bang,
                _ => Action::TellTeam,
            });
            *self.harness.input_mut(self.bob) = [rng.i8(0..3), rng.i8(-2..3)];
            self.ann.act(Action::Shoot([130.0, 60.0])).unwrap();
            self.run(4);
        }
        *self.harness.input_mut(self.bob) = [0, 0];
        self.run(1);
        self.act(Action::Warp([130.0, 20.0]));
        self.act(Action::Charge(0));
        self.run(1);
    }

    fn sent(&self) -> Messages {
        assert_eq!(self.ann.disconnect_reason(), None);
        self.sent.lock().unwrap().clone()
    }
}

/// Plays a scene with several secrets on each kind of link.
#[track_caller]
fn assert_nothing_leaks(scene: impl Fn(Line, u64) -> Table) {
    for line in LINES {
        let [first, others @ ..] = [0, 1, 2].map(|secret| scene(line, secret).sent());
        assert!(first.len() > 20);
        for other in others {
            let difference = first.iter().zip(&other).find(|(a, b)| a != b);
            assert_eq!((difference, first.len()), (None, other.len()), "{line:?}");
        }
    }
}

/// Bob shows himself in the tick after his last secret, which for some `delay` is before the next
/// update.
fn cloak_and_return(line: Line, secret: u64, is_cloaked: bool, delay: u32) -> Table {
    let mut table = Table::new(Fog::server(), line);
    assert!(table.sees_bob());
    table.run(delay);
    table.act(Action::Cloak(is_cloaked));
    table.run(1);
    let mut rng = fastrand::Rng::with_seed(secret);
    for _ in 0..20 {
        *table.harness.input_mut(table.bob) = [rng.i8(-9..9), rng.i8(-9..9)];
        table.act(Action::Charge(rng.u8(..)));
        if rng.bool() {
            table.act(Action::Warp([80.0 + 20.0 * rng.f64(), 30.0]));
        }
        table.run(2);
    }
    assert_eq!(table.sees_bob(), !is_cloaked);
    table.act(Action::Charge(secret as u8));
    table.run(1);
    *table.harness.input_mut(table.bob) = [0, 0];
    for action in [
        Action::Warp([95.0, 25.0]),
        Action::Charge(7),
        Action::Cloak(false),
    ] {
        table.act(action);
    }
    table.run(40);
    assert!(table.sees_bob());
    table
}

#[test]
fn a_cloaked_player_leaves_no_trace_and_brings_none_back() {
    for delay in 0..3 {
        assert_nothing_leaks(|line, secret| cloak_and_return(line, secret, true, delay));
    }
}

#[test]
fn without_the_cloak_the_same_scenes_differ() {
    let [first, second] = [0, 1].map(|secret| cloak_and_return(LINES[2], secret, false, 0).sent());
    assert!(first != second);
}

#[test]
fn what_happens_behind_a_wall_leaves_no_trace() {
    assert_nothing_leaks(|line, secret| {
        let mut table = Table::new(Fog::server(), line);
        table.act(Action::Warp([130.0, 20.0]));
        table.run(1);
        table.sneak(secret);
        assert!(!table.sees_bob());
        table.act(Action::Warp([104.0, 20.0]));
        table.run(40);
        assert!(table.sees_bob());
        table
    });
}

#[test]
fn hiding_is_told_as_a_despawn_is() {
    assert_nothing_leaks(|line, secret| {
        let mut table = Table::new(Fog::server(), line);
        let ball = throw(table.harness.server_mut(), body_at([104.0, 20.0]));
        table.run(30);
        assert!(table.ann.entity(ball).is_some());
        table.harness.server_mut().edit(|rooms| {
            let ball = rooms
                .get_mut("main")
                .unwrap()
                .entities
                .get_mut(ball)
                .unwrap();
            match secret {
                0 => ball.despawn(),
                1 => ball.state.is_cloaked = true,
                _ => ball.body = body_at([130.0, 20.0]),
            }
        });
        table.run(30);
        assert!(table.ann.entity(ball).is_none());
        table
    });
}

#[test]
fn a_flight_does_not_say_where_it_began() {
    assert_nothing_leaks(|line, secret| {
        let mut table = Table::new(Fog::server(), line);
        // On one path, at a quarter of a tile in each tick, and out past the wall's end.
        let late = 30 * secret as u32;
        table.run(late);
        let body = body_at([113.0, 20.0 + f64::from(late) / 4.0]).with_velocity([0.0, 15.0]);
        let ball = throw(table.harness.server_mut(), body);
        table.run(90 - late);
        assert!(table.ann.entity(ball).is_none());
        table.run(60);
        assert!(table.ann.entity(ball).is_some());
        table.run(60);
        table
    });
}

#[test]
fn a_flight_does_not_say_who_else_has_seen_it() {
    assert_nothing_leaks(|line, secret| {
        let mut table = Table::new(Fog::server(), line);
        table.act(Action::Cloak(true));
        table.act(Action::Warp([130.0 + 100.0 * secret as f64, 20.0]));
        let body = body_at([340.0, 55.0]).with_velocity([-90.0, 0.0]);
        let ball = throw(table.harness.server_mut(), body);
        table.run(175);
        assert!(table.ann.entity(ball).is_some());
        table
    });
}

/// A crate near Ann moves and changes in secret, and comes back as it was.
fn move_crate(line: Line, secret: u64, is_cloaked: bool) -> Table {
    let mut table = Table::new(Fog::server(), line);
    let id = throw(table.harness.server_mut(), body_at([104.0, 20.0]));
    for (is_cloaked, secret) in [(false, 0), (is_cloaked, secret), (false, 0)] {
        table.harness.server_mut().edit(|rooms| {
            let entities = &mut rooms.get_mut("main").unwrap().entities;
            let load = entities.get_mut(id).unwrap();
            load.body =
                body_at([104.0 + 2.0 * secret as f64, 20.0]).with_velocity([0.0, secret as f32]);
            (load.state.team, load.state.is_cloaked) = (CRATES, is_cloaked);
            load.state.charge = secret as u8;
        });
        table.run(30);
        assert_eq!(table.ann.entity(id).is_none(), is_cloaked);
    }
    table
}

#[test]
fn a_hidden_solid_is_not_sent_to_be_predicted() {
    assert_nothing_leaks(|line, secret| move_crate(line, secret, true));
    assert!(move_crate(LINES[2], 1, false).sent() != move_crate(LINES[2], 2, false).sent());
}

#[test]
fn players_cannot_tell_that_they_are_watched() {
    assert_nothing_leaks(|line, spectators| {
        let settings = Settings::new().share_pings(ms(200));
        let mut table = Table::new(Fog::server().with_settings(settings), line);
        let mut join = |n| {
            table
                .harness
                .join(Identity::new(format!("eve{n}")).spectating())
        };
        let seats = Vec::from_iter((0..spectators).map(&mut join));
        let body = body_at([340.0, 55.0]).with_velocity([-90.0, 0.0]);
        throw(table.harness.server_mut(), body);
        table.run(20);
        for &seat in seats.iter().skip(1) {
            let camera = table.harness.client_mut(seat).camera().unwrap();
            camera.move_to([250.0, 50.0]);
        }
        table.run(155);
        for &seat in &seats {
            assert!(table.harness.client(seat).clock().is_some());
            table.harness.client_mut(seat).quit();
        }
        table.run(20);
        table
    });
}

#[test]
fn a_save_keeps_its_secrets() {
    assert_nothing_leaks(|line, secret| {
        let folder = tempfile::tempdir().unwrap();
        let open = || Server::open(Fog, folder.path(), rates(), Fog::world).unwrap();
        let mut table = Table::new(open(), line);
        table.act(Action::Cloak(true));
        table.act(Action::Warp([90.0 + secret as f64, 20.0]));
        table.harness.server_mut().edit(|rooms| {
            let entities = &mut rooms.get_mut("main").unwrap().entities;
            entities.spawn(body_at([130.0 + secret as f64, 20.0]), Thing::default());
        });
        table.run(20);
        drop(table);

        let table = Table::new(open(), line);
        let bob = table.harness.entity(table.bob);
        assert_eq!(bob.body.position().to_tiles()[0], 90.0 + secret as f64);
        assert_eq!(table.harness.server().world().entities.iter().count(), 3);
        assert_eq!(
            (table.ann.entities().count(), table.ann.players().len()),
            (1, 2)
        );
        table
    });
}

#[test]
fn a_replay_shows_the_followed_player_only_what_it_was_told() {
    let tables = [0, 1].map(|secret| cloak_and_return(LINES[2], secret, true, 0));
    let watch = |table: &Table, player| {
        let replay = table.harness.replay();
        replay.check_determinism().unwrap();
        let (mut client, mut shown) = (Client::replay(&replay), Vec::new());
        client.playback().unwrap().follow(player);
        while !client.playback().unwrap().is_finished() {
            let events: Vec<ClientEvent<Fog>> = client.update(ms(30), [0, 0]);
            let (entities, link) = (Vec::from_iter(client.entities()), client.stats().link);
            shown.push(format!("{events:?} {entities:?} {link:?}"));
        }
        shown
    };
    let ann = tables[0].ann.player().unwrap();
    let bob = tables[0].harness.client(tables[0].bob).player().unwrap();
    assert!(watch(&tables[0], ann) == watch(&tables[1], ann));
    assert!(watch(&tables[0], bob) != watch(&tables[1], bob));
}

impl Channel for Tapped {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        let copy = (message.id.get(), options, message.payload.to_vec());
        self.1.lock().unwrap().push(copy);
        self.0.send_with(message, options)
    }

    fn max_unreliable_bytes(&self) -> Option<usize> {
        self.0.max_unreliable_bytes()
    }

    fn flush(&mut self) {
        self.0.flush();
    }

    fn poll(&mut self, now: Duration) {
        self.0.poll(now);
    }

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        self.0.receive()
    }

    fn queued_bytes(&self) -> usize {
        self.0.queued_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        self.0.close(reason);
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }

    fn limits(&self) -> Limits {
        self.0.limits()
    }

    fn relay_pings(&mut self) {
        self.0.relay_pings();
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.0.set_waker(waker);
    }
}
