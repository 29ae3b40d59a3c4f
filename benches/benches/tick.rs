//! A whole tick of the real server at 60/60/60: receiving, simulating bodies that run and jump in
//! the cave, and sending each of four local clients its update.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use tilewire::channel::{Channel, LocalChannel};
use tilewire::codec::Login;
use tilewire::{
    Aabb, Body, Entity, Game, MoveOptions, PlayerContext, Rates, Server, Shape, TileMap, World,
};
use tilewire_benches::Cave;

const CLIENTS: usize = 4;

#[derive(Clone)]
struct Runners;

impl Game for Runners {
    const NAME: &str = "runners";

    type Tile = u8;
    type Input = ();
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

    fn keys((): &mut ()) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, f32, ()) {
        let (body, speed) = new_runner(world);
        (body, speed, ())
    }

    fn view(&self, entity: &Entity<Self>) -> bool {
        entity.state < 0.0
    }

    // Players run with the rest.
    fn step_player(&self, _: &mut PlayerContext<'_, Self>, (): &()) {}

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
}

fn new_runner(world: &mut World<Runners>) -> (Body, f32) {
    let mut rng = Rng::with_seed(world.server_only);
    let places = std::iter::repeat_with(|| [rng.i32(0..Cave::WIDTH), rng.i32(0..Cave::HEIGHT)]);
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

struct Match {
    server: Server<Runners>,
    clients: Vec<LocalChannel>,
}

impl Match {
    fn new(cave: &Cave, bodies: usize, sleeping_rooms: usize) -> Self {
        let mut tiles = TileMap::new([Cave::WIDTH, Cave::HEIGHT], 1).expect("a valid size");
        for [x, y] in Cave::tiles() {
            tiles
                .set([x, y], cave.is_solid(x, y).into())
                .expect("a tile in the map");
        }
        let mut world = World::new(Runners, tiles);
        for _ in CLIENTS..bodies {
            let (body, speed) = new_runner(&mut world);
            world.entities.spawn(body, speed);
        }
        let mut server = Server::new(world, Rates::default());
        for number in 0..sleeping_rooms {
            let tiles = TileMap::new([64, 32], 1).expect("a valid size");
            let mut room = World::new(Runners, tiles);
            for x in 0..10 {
                let aabb = Aabb::from_tiles(f64::from(x), 0.0, 0.75, 1.75).expect("a valid box");
                room.entities.spawn(Body::new(aabb), 5.0);
            }
            let added = server.edit(|rooms| rooms.add(&format!("level {number}"), room));
            added.expect("a new name");
        }
        let log_in = |number: usize| {
            let (mut channel, username) = (server.local_channel(), &number.to_string());
            channel
                .send_packet(&Login {
                    protocol: 1,
                    username,
                })
                .expect("an open link");
            channel.flush();
            channel
        };
        let clients = (0..CLIENTS).map(log_in).collect();
        let mut running = Self { server, clients };

        // Until the bodies have landed and the chunks are sent.
        (0..120).for_each(|_| running.tick());
        let status = running.server.status();
        assert_eq!(
            (status.tick, status.players, status.entities),
            (120, CLIENTS, bodies + 10 * sleeping_rooms)
        );
        running
    }

    fn tick(&mut self) {
        self.server.advance(Rates::default().duration_of(1));
        for client in &mut self.clients {
            while client.receive().expect("an open link").is_some() {}
        }
    }
}

fn tick(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let mut group = criterion.benchmark_group("tick");
    for bodies in [100, 1_000, 10_000] {
        let mut running = Match::new(&cave, bodies, 0);
        group.throughput(Throughput::Elements(bodies as u64));
        group.bench_function(BenchmarkId::new("tilewire", bodies), |bencher| {
            bencher.iter(|| running.tick())
        });
    }
    group.finish();
}

/// The smallest of those ticks, alone and beside 1,000 sleeping rooms.
fn sleeping(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let mut group = criterion.benchmark_group("sleeping");
    for (name, rooms) in [("tilewire", 1_000), ("one_room", 0)] {
        let mut running = Match::new(&cave, 100, rooms);
        group.bench_function(name, |bencher| bencher.iter(|| running.tick()));
    }
    group.finish();
}

criterion_group!(benches, tick, sleeping);
criterion_main!(benches);
