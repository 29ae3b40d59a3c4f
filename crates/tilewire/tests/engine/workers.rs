//! Ticks on several threads: one outcome whatever their number, and the time that each tick takes.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tilewire::codec::{EncodeError, Writer};
use tilewire::collide::Position;
use tilewire::testing::Harness;
use tilewire::{
    Aabb, Body, Decode, Denied, Encode, Entity, Game, MoveOptions, Phase, PlayerContext, Rates,
    Replay, Server, Settings, Shape, TileMap, World,
};

use crate::support::ms;

/// Each room takes at least this long, which on any machine makes a few of them worth sharing.
const ROOM_TIME: Duration = Duration::from_micros(300);

/// Balls and players pass from room to room, and the order in which they arrive shows in the state.
#[derive(Clone, Default)]
struct Carousel {
    rooms: u32,
    fails_on_a_worker: bool,
    threads: Arc<Mutex<BTreeSet<String>>>,
}

/// It counts how often it is encoded on each thread.
#[derive(Clone, Decode)]
struct Purse;

thread_local!(static PURSES_ENCODED: Cell<u32> = const { Cell::new(0) });

impl Encode for Purse {
    fn encode(&self, _: &mut Writer<'_>) -> Result<(), EncodeError> {
        PURSES_ENCODED.set(PURSES_ENCODED.get() + 1);
        Ok(())
    }
}

impl Carousel {
    fn server(&self, workers: usize) -> Server<Self> {
        let room = |seed| {
            let mut tiles = TileMap::new([64, 32], 1).unwrap();
            tiles.fill(0..64, 0..4, 1);
            let mut world = World::new(self.clone(), tiles);
            world.global = seed;
            for x in 0..6 {
                world.entities.spawn(body_at(f64::from(9 * x)), seed + x);
            }
            world
        };
        let mut main = room(0);
        for number in 1..self.rooms {
            let world = room(number);
            main.with_rooms(move |rooms| rooms.add(&number.to_string(), world));
        }
        let settings = Settings::new().max_workers(workers).max_players(99);
        Server::new(main, Rates::new(20, 20, 20).unwrap()).with_settings(settings)
    }

    fn note_thread(&self) {
        (self.threads.lock().unwrap()).insert(format!("{:?}", thread::current().id()));
    }

    fn room_named(&self, number: u32) -> String {
        match number % self.rooms {
            0 => "main".into(),
            number => number.to_string(),
        }
    }
}

fn body_at(x: f64) -> Body {
    Body::new(Aabb::from_tiles(x, 9.0, 0.75, 0.75).unwrap()).with_acceleration([0., -90.])
}

fn stir(state: &mut u32, with: u32) -> u32 {
    *state = (*state ^ with).wrapping_mul(0x9e37_79b1).rotate_left(13);
    *state
}

impl Game for Carousel {
    const NAME: &str = "carousel";

    type Tile = u8;
    type Input = ();
    /// The room to go to. Every third is refused.
    type Action = u32;
    type Event = u32;
    type Entity = u32;
    type View = u32;
    type Owned = Purse;
    type Global = u32;
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys((): &mut ()) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, u32, Purse) {
        (body_at(30.0), 0, Purse)
    }

    fn view(&self, entity: &Entity<Self>) -> u32 {
        entity.state
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, (): &()) {
        ctx.step_body(&MoveOptions::new()).unwrap();
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, &number: &u32) -> Result<(), Denied> {
        let (player, to) = (ctx.player(), self.room_named(number));
        match ctx.server() {
            Some(_) if number % 3 == 0 => return Err(Denied),
            Some(world) => {
                stir(&mut world.global, number);
                let at = Position::from_tiles(5.0, 9.0).unwrap();
                world.with_rooms(move |rooms| rooms.move_player(player, &to, at).map(drop));
            }
            None => {}
        }
        Ok(())
    }

    fn step_world(&self, world: &mut World<Self>) {
        world.step_entities(|terrain, ball| {
            ball.body.set_velocity_x((ball.state % 9) as f32 - 4.0);
            (terrain.step_body(&mut ball.body, &MoveOptions::new())).unwrap();
        });
    }

    fn tick(&self, world: &mut World<Self>) {
        let thread = thread::current();
        assert!(!(self.fails_on_a_worker && thread.name() == Some("tilewire-worker")));
        self.note_thread();
        thread::sleep(ROOM_TIME * if world.room() == "3" { 20 } else { 1 });

        let number = stir(&mut world.global, 1);
        world.events.to_all(number);
        let ball = world.entities.iter().find(|it| it.player().is_none());
        if let Some(id) = ball.map(Entity::id) {
            let (from, to) = (world.room().to_owned(), self.room_named(number));
            world.with_rooms(move |rooms| {
                stir(&mut rooms.get_mut(&to)?.global, number);
                let at = Position::from_tiles((number % 60).into(), 20.0).unwrap();
                rooms.move_entity(&from, id, &to, at).map(drop)
            });
        }
    }

    /// It is asked while a client's update is written.
    fn can_see(&self, _: &World<Self>, _: &Entity<Self>, entity: &Entity<Self>) -> bool {
        if self.rooms == 1 && entity.player().is_some_and(|it| it.name() == "p0") {
            self.note_thread();
            thread::sleep(ROOM_TIME / 3);
        }
        true
    }

    fn stays_awake(&self, world: &World<Self>) -> bool {
        world.room() == "3" || !world.global.is_multiple_of(4)
    }
}

fn carousel(rooms: u32) -> Carousel {
    Carousel {
        rooms,
        ..Carousel::default()
    }
}

#[test]
fn one_two_and_eight_workers_give_the_same_states_and_tell_clients_the_same() {
    assert_workers_change_nothing(12);
}

#[test]
fn the_clients_of_one_room_are_written_on_several_threads_and_told_the_same() {
    assert_workers_change_nothing(1);
}

fn assert_workers_change_nothing(rooms: u32) {
    let play = |workers| {
        let rules = carousel(rooms);
        let mut game = Harness::new(rules.server(workers)).with_frame_rate(20);
        let seats: Vec<_> = (0..40).map(|n| game.join(format!("p{n}"))).collect();
        let mut story = Vec::new();
        for frame in 0..40 {
            for (n, &seat) in seats
                .iter()
                .enumerate()
                .filter(|(n, _)| n % 8 == frame % 16)
            {
                game.client_mut(seat).act((n * 7 + frame) as u32).ok();
            }
            game.frame();
            story.push(game.server().rooms().state_hash().unwrap().to_string());
            for &seat in &seats {
                let (events, client) = (game.take_events(seat), game.client(seat));
                let seen: Vec<_> = client.entities().map(|it| (it.id, it.position)).collect();
                story.push(format!("{} {events:?} {seen:?}", client.room()));
            }
        }
        assert_eq!(game.server().status().workers, workers);
        let threads = rules.threads.lock().unwrap().len();
        assert!((workers.min(2)..=workers).contains(&threads), "{threads}");
        // It is played back on one thread.
        game.replay().verify().unwrap();
        story
    };
    let alone = play(1);
    assert!(alone.iter().any(|line| line.contains("Denied")));
    assert_eq!(play(2), alone);
    assert_eq!(play(8), alone);
}

#[test]
fn one_room_with_a_few_players_starts_no_thread() {
    let mut game = Harness::new(carousel(1).server(8));
    for name in ["ann", "bob", "cy", "di"] {
        game.join(name);
    }
    game.run(ms(1000));
    assert_eq!(game.server().status().workers, 1);
}

#[test]
#[should_panic(expected = "fails_on_a_worker")]
fn a_panic_on_a_worker_reaches_the_caller() {
    let mut rules = carousel(12);
    rules.fails_on_a_worker = true;
    let mut server = rules.server(2);
    (0..200).for_each(|_| server.advance(ms(50)));
}

#[test]
fn ticks_that_catch_up_are_timed_one_by_one() {
    let mut server = carousel(1).server(1);
    let (sender, times) = std::sync::mpsc::channel();
    server.watch_ticks(move |time| sender.send(*time).unwrap());
    server.advance(ms(20));
    assert_eq!(times.try_iter().count(), 0);
    server.advance(ms(130));
    let times: Vec<_> = times.try_iter().collect();
    assert_eq!(times.len(), 3);
    assert!(times.iter().all(|it| it.of(Phase::Simulate) >= ROOM_TIME));
    assert_eq!(times[1].of(Phase::Receive), Duration::ZERO);
}

#[test]
fn the_status_lists_the_slowest_rooms_first() {
    let mut server = carousel(12).server(1);
    server.watch_ticks(|_| {});
    (0..10).for_each(|_| server.advance(ms(50)));
    let rooms = server.status().slowest_rooms;
    assert_eq!(rooms.len(), 5);
    assert!(rooms.is_sorted_by(|a, b| a.total() >= b.total()));
    assert!(rooms[0].simulate >= 20 * ROOM_TIME);
}

#[test]
fn absent_players_are_saved_and_recorded_without_being_encoded_on_the_ticks_thread() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        let create = |game| World::new(game, TileMap::new([64, 32], 1).unwrap());
        Server::open(carousel(1), folder.path(), Rates::default(), create).unwrap()
    };
    let (mut server, replay) = (open(), folder.path().join("test.replay"));
    server.record(&replay).unwrap();
    for name in ["ann", "bob"] {
        let _client = server.connect_local(name);
        (0..3).for_each(|_| server.advance(ms(20)));
    }
    server.advance(ms(20));

    assert!(PURSES_ENCODED.replace(0) > 0);
    server.save().unwrap();
    server.record(folder.path().join("later.replay")).unwrap();
    server.stop().unwrap();
    assert_eq!(PURSES_ENCODED.get(), 0);
    assert_eq!(open().world().absent_players().count(), 2);
    (Replay::open(carousel(1), &replay).unwrap().verify()).unwrap();
}
