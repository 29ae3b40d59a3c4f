//! A whole tick of the real server at 60/60/60: receiving, simulating bodies that run and jump in
//! the cave, and sending each client its update. The clients are real ones in this process, which
//! send inputs and acks in datagrams. Their own work is not timed.

#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::time::{Duration, Instant};

use criterion::{Bencher, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use tilewire::channel::local_pair;
use tilewire::{
    Aabb, Body, Client, Entity, Game, MAIN_ROOM, MoveOptions, PlayerContext, Rates, Rooms, Server,
    Settings, Shape, TileMap, World,
};
use tilewire_benches::Cave;

#[derive(Clone)]
struct Runners;

impl Game for Runners {
    const NAME: &str = "runners";

    type Tile = u8;
    /// Whether it runs to the left.
    type Input = bool;
    type Action = ();
    type Event = ();
    /// The speed at which it runs.
    type Entity = f32;
    /// Whether it faces left.
    type View = bool;
    type Owned = ();
    type Global = ();
    /// The state of a random number generator.
    type ServerOnly = u64;

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys(left: &mut bool) -> impl IntoIterator<Item = &mut bool> {
        [left]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, f32, ()) {
        let (body, speed) = new_runner(world);
        (body, speed, ())
    }

    fn view(&self, entity: &Entity<Self>) -> bool {
        entity.state < 0.0
    }

    // Players run with the rest.
    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, &left: &bool) {
        ctx.body_mut().set_velocity_x(if left { -6.0 } else { 6.0 });
        ctx.step_body(&MoveOptions::new())
            .expect("the cave is closed");
    }

    fn step_world(&self, world: &mut World<Self>) {
        let mut rng = Rng::with_seed(world.server_only);
        for runner in world.entities.iter_mut() {
            if runner.body.on_wall() {
                runner.state = -runner.state;
            }
            if runner.body.on_floor() && rng.u8(..) < 16 {
                runner.body.set_velocity_y(19.0);
            }
            runner.body.set_velocity_x(runner.state);
            world
                .terrain
                .step_body(&mut runner.body, &MoveOptions::new())
                .expect("a finite move");
        }
        world.server_only = rng.get_seed();
    }

    fn choose_room(&self, rooms: &mut Rooms<Self>, name: &str, _: Option<&str>) -> String {
        if rooms.contains(name) {
            name
        } else {
            MAIN_ROOM
        }
        .into()
    }
}

fn new_runner(world: &mut World<Runners>) -> (Body, f32) {
    let mut rng = Rng::with_seed(world.server_only);
    let size = world.terrain.tiles().size();
    let places = std::iter::repeat_with(|| size.map(|side| rng.i32(0..side)));
    let is_free = |&[x, y]: &[i32; 2]| (y..y + 2).all(|y| world.terrain.tile([x, y]) == Some(0));
    let [x, y] = { places }
        .find(is_free)
        .expect("the places never end")
        .map(f64::from);
    let speed = 3.0 + 9.0 * rng.f32();
    world.server_only = rng.get_seed();
    let aabb = Aabb::from_tiles(x, y, 0.75, 1.75).expect("a box in the cave");
    (Body::new(aabb).with_acceleration([0.0, -90.0]), speed)
}

/// A piece of the cave, with runners in it.
fn new_world(cave: &Cave, [left, width, height]: [i32; 3], runners: usize) -> World<Runners> {
    let mut tiles = TileMap::new([width, height], 1).expect("a valid size");
    for [x, y] in Cave::tiles().filter(|&[x, y]| x < width && y < height) {
        let tile = cave.is_solid(left + x, y).into();
        tiles.set([x, y], tile).expect("a tile in the map");
    }
    let mut world = World::new(Runners, tiles);
    for _ in 0..runners {
        let (body, speed) = new_runner(&mut world);
        world.entities.spawn(body, speed);
    }
    world
}

/// What a server holds. Players count among the bodies.
#[derive(Clone, Copy)]
enum Load {
    /// The whole cave, beside rooms of 10 bodies that sleep.
    Cave {
        bodies: usize,
        clients: usize,
        sleeping_rooms: usize,
    },
    /// Pieces of 128 by 64 tiles, each with one client.
    Rooms { count: usize, bodies_each: usize },
}

impl Load {
    fn cave(bodies: usize, clients: usize) -> Self {
        Self::Cave {
            bodies,
            clients,
            sleeping_rooms: 0,
        }
    }
}

struct Match {
    server: Server<Runners>,
    clients: Vec<Client<Runners>>,
}

impl Match {
    fn new(load: Load, workers: usize) -> Self {
        let cave = Cave::generate();
        let piece = |number: usize, runners| {
            new_world(&cave, [4 * (number % 200) as i32, 128, 64], runners)
        };
        let (main, others, clients): (_, Vec<_>, _) = match load {
            Load::Cave {
                bodies,
                clients,
                sleeping_rooms,
            } => {
                let whole = new_world(&cave, [0, Cave::WIDTH, Cave::HEIGHT], bodies - clients);
                let others = (0..sleeping_rooms).map(|it| (format!("level {it}"), piece(it, 10)));
                (whole, others.collect(), clients)
            }
            Load::Rooms { count, bodies_each } => {
                let others = (1..count).map(|it| (it.to_string(), piece(it, bodies_each - 1)));
                (piece(0, bodies_each - 1), others.collect(), count)
            }
        };
        let settings = Settings::new().max_players(clients).max_workers(workers);
        let mut server = Server::new(main, Rates::default()).with_settings(settings);
        for (name, world) in others {
            (server.edit(|rooms| rooms.add(&name, world))).expect("a new name");
        }
        let runners = server.status().entities;
        let log_in = |number: usize| {
            let (near, far) = local_pair();
            server.add_channel(near.with_datagrams());
            Client::over(Runners, far, number.to_string())
        };
        let joining = (0..clients).map(log_in).collect();
        let mut running = Self {
            server,
            clients: joining,
        };

        // Until the bodies have landed and the chunks are sent.
        for _ in 0..120 {
            running.tick();
        }
        let status = running.server.status();
        assert_eq!(
            (status.tick, status.players, status.entities),
            (120, clients, runners + clients)
        );
        assert!(running.clients.iter().all(|it| it.body().is_some()));
        assert_eq!(status.workers, if clients > 8 { workers } else { 1 });
        running
    }

    /// Returns the server's time.
    fn tick(&mut self) -> Duration {
        let (start, elapsed) = (Instant::now(), Rates::default().duration_of(1));
        self.server.advance(elapsed);
        let time = start.elapsed();
        let tick = self.server.world().clock().tick();
        for (phase, client) in (tick..).zip(&mut self.clients) {
            client.update(elapsed, phase % 80 < 40);
        }
        time
    }
}

/// The match is set up only if the benchmark is run.
fn ticks_of(load: Load, workers: usize) -> impl FnMut(&mut Bencher<'_>) {
    let mut running = None;
    move |bencher| {
        let running = running.get_or_insert_with(|| Match::new(load, workers));
        bencher.iter_custom(|ticks| (0..ticks).map(|_| running.tick()).sum());
    }
}

fn tick(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tick");
    for bodies in [100, 1_000, 10_000] {
        group.throughput(Throughput::Elements(bodies as u64));
        let id = BenchmarkId::new("tilewire", bodies);
        group.bench_function(id, ticks_of(Load::cave(bodies, 4), 2));
    }
    group.finish();
}

/// The smallest of those ticks, alone and beside 1,000 sleeping rooms.
fn sleeping(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sleeping");
    for (name, sleeping_rooms) in [("tilewire", 1_000), ("one_room", 0)] {
        let load = Load::Cave {
            bodies: 100,
            clients: 4,
            sleeping_rooms,
        };
        group.bench_function(name, ticks_of(load, 2));
    }
    group.finish();
}

/// Two workers against one.
fn workers(criterion: &mut Criterion) {
    let rooms = Load::Rooms {
        count: 200,
        bodies_each: 250,
    };
    for (name, load) in [("parallel", Load::cave(10_000, 500)), ("rooms", rooms)] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(20);
        group.bench_function("tilewire", ticks_of(load, 2));
        group.bench_function("one_worker", ticks_of(load, 1));
        group.finish();
    }
}

criterion_group!(benches, tick, sleeping, workers);
criterion_main!(benches);
