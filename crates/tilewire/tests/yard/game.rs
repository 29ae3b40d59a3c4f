//! A small game with crates, bullets and coins.

use std::time::Duration;

use tilewire::collide::{Response, YAxis};
use tilewire::testing::{Harness, Script, Seat};
use tilewire::{
    Aabb, Body, Collider, Decode, Denied, Encode, Entity, EntityContext, EntityId, Game,
    MoveOptions, Platform, PlayerContext, PlayerId, Predictor, Rates, Server, Shape, TileMap,
    World,
};

/// The height of the ground, and the left side of a wall.
pub(crate) const GROUND: f64 = 4.0;
pub(crate) const WALL: f64 = 300.0;
pub(crate) const RUN_SPEED: f32 = 8.0;
pub(crate) const BULLET_SPEED: f32 = 30.0;
pub(crate) const PLAYER: [f64; 2] = [0.75, 1.75];
const HEIGHT: i32 = 32;
const RAMP: u8 = 2;

/// With `DOWN`, y grows downwards. Places are always given with y upwards.
#[derive(Clone)]
pub(crate) struct Rules<const DOWN: bool>;
pub(crate) type Yard = Rules<false>;

#[derive(Clone, Copy, Default, Encode, Decode)]
pub(crate) struct Input {
    pub(crate) run: i8,
    pub(crate) climb: i8,
    pub(crate) jump: bool,
    pub(crate) fire: bool,
    pub(crate) aim: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(crate) enum Action {
    /// The server refuses it while the score is negative.
    Fire,
    Throw(Thing),
    /// An entity becomes this, makes a noise and is gone.
    Dissolve(EntityId, Thing),
    /// Does all that an action can, and then is refused unless it is meant.
    Rampage {
        is_meant: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(crate) enum Thing {
    Player {
        is_cloaked: bool,
    },
    Crate {
        health: u8,
        loot: u64,
    },
    Bullet {
        steps_left: u8,
    },
    Coin,
    /// Solid and not predicted. It keeps its velocity.
    Cart,
    Plank,
    Ball,
    /// Predicted while it flies. Then it is a plank.
    Arrow {
        steps_left: u8,
    },
    /// It is not predicted, and smokes.
    Flare,
    /// It is spawned by a predicted hook, and not predicted.
    Smoke,
    /// Predicted and solid, and no client is told of it.
    Trap(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(crate) enum View {
    Player { aim: u8, coins: u8 },
    Crate { health: u8 },
    Bullet,
    Coin,
    Other,
}

#[derive(Clone, Default, Encode, Decode)]
pub(crate) struct Shared {
    pub(crate) score: i32,
    pub(crate) has_lift: bool,
}

pub(crate) const CRATE: Thing = Thing::Crate { health: 9, loot: 0 };

impl<const DOWN: bool> Rules<DOWN> {
    const UP: f32 = if DOWN { -1.0 } else { 1.0 };

    pub(crate) fn world() -> World<Self> {
        let mut tiles = TileMap::new([400, HEIGHT], 1).unwrap();
        let row = |y: i32| if DOWN { HEIGHT - 1 - y } else { y };
        for (x, y) in (0..400).flat_map(|x| (0..HEIGHT).map(move |y| (x, y))) {
            // A hill begins at 200, and a ceiling hangs from 10 to 20.
            let ground = GROUND as i32 + (x - 200).clamp(0, 5);
            let is_solid = y < ground || x == WALL as i32 || (10..20).contains(&x) && y == 8;
            let is_ramp = y == ground && (200..205).contains(&x);
            let tile = if is_ramp { RAMP } else { is_solid.into() };
            tiles.set([x, row(y)], tile).unwrap();
        }
        World::new(Self, tiles)
    }

    pub(crate) fn body([x, y]: [f64; 2], [width, height]: [f64; 2]) -> Body {
        let y = if DOWN {
            f64::from(HEIGHT) - y - height
        } else {
            y
        };
        let aabb = Aabb::from_tiles(x, y, width, height).unwrap();
        Body::new(aabb).with_acceleration([0.0, -90.0 * Self::UP])
    }

    pub(crate) fn place(body: &Body) -> [f64; 2] {
        let ([x, y], [_, top]) = (body.position().to_tiles(), body.aabb().max().to_tiles());
        [x, if DOWN { f64::from(HEIGHT) - top } else { y }]
    }

    fn fire(ctx: &mut PlayerContext<Self>) {
        let [x, y] = ctx.body().aabb().center().to_tiles();
        let body = Body::new(Aabb::from_tiles(x, y, 0.125, 0.125).unwrap());
        let bullet = Thing::Bullet { steps_left: 40 };
        ctx.spawn(body, Thing::Smoke);
        ctx.spawn(body.with_velocity([BULLET_SPEED, 0.0]), bullet);
    }
}

impl<const DOWN: bool> Game for Rules<DOWN> {
    const NAME: &str = "yard";
    const Y_AXIS: YAxis = if DOWN { YAxis::Down } else { YAxis::Up };

    type Tile = u8;
    type Input = Input;
    type Action = Action;
    type Event = ();
    type Entity = Thing;
    type View = View;
    /// The coins.
    type Owned = u8;
    type Global = Shared;
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        match tile {
            RAMP => Shape::FLOOR_RISING_RIGHT,
            tile => Shape::solid_if(tile != 0),
        }
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.jump, &mut input.fire]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, u8) {
        let x = 30.0 + 2.0 * world.entities.players().count() as f64;
        let player = Thing::Player { is_cloaked: false };
        (Self::body([x, GROUND], PLAYER), player, 0)
    }

    fn view(&self, entity: &Entity<Self>) -> View {
        match (entity.player(), entity.state) {
            (Some(player), _) => View::Player {
                aim: player.input().aim,
                coins: player.owned,
            },
            (_, Thing::Crate { health, .. }) => View::Crate { health },
            (_, Thing::Bullet { .. }) => View::Bullet,
            (_, Thing::Coin) => View::Coin,
            _ => View::Other,
        }
    }

    fn can_see(&self, _: &World<Self>, _: &Entity<Self>, entity: &Entity<Self>) -> bool {
        !matches!(
            entity.state,
            Thing::Player { is_cloaked: true } | Thing::Trap(_)
        )
    }

    fn collider(&self, entity: &Entity<Self>) -> Option<Collider> {
        match entity.state {
            Thing::Player { .. } | Thing::Cart | Thing::Trap(_) => Some(Collider::SOLID),
            Thing::Crate { .. } => Some(Collider::PUSHABLE),
            Thing::Plank => Some(Collider::ONE_WAY),
            Thing::Ball => Some(Collider::PASSIVE),
            _ => None,
        }
    }

    fn predict(&self, entity: &Entity<Self>, by: Predictor) -> Option<Thing> {
        match entity.state {
            Thing::Crate { health, .. } => Some(Thing::Crate { health, loot: 0 }),
            Thing::Coin | Thing::Trap(_) => Some(entity.state),
            Thing::Smoke | Thing::Plank | Thing::Flare => None,
            state => by.is_own.then_some(state),
        }
    }

    fn platforms(&self, shared: &Shared, time: Duration, out: &mut Vec<Platform>) {
        let along = time.min(ms(5000)).as_secs_f64();
        let deck = Self::body([60.0 + along, 6.0 + 2.0 * along], [4.0, 0.5]);
        out.extend(shared.has_lift.then(|| Platform::solid(deck.aabb())));
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        let (body, ..) = ctx.split();
        body.set_velocity_x(RUN_SPEED * f32::from(input.run));
        if body.acceleration() == [0.0; 2] {
            body.set_velocity_y(RUN_SPEED * f32::from(input.climb) * Self::UP);
        } else if input.jump && body.on_floor() {
            body.set_velocity_y(22.0 * Self::UP);
        }
        ctx.step_body(&MoveOptions::new().ground_snap(0.5)).unwrap();
        for found in ctx.near(ctx.body().aabb()) {
            if let Some(coin) = ctx
                .entity_mut(found.id)
                .filter(|it| it.state == Thing::Coin)
            {
                coin.despawn();
                *ctx.owned_mut() += 1;
            }
        }
        if input.fire {
            Self::fire(ctx);
        }
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, action: &Action) -> Result<(), Denied> {
        if let Action::Dissolve(id, thing) = *action {
            let entity = ctx.entity_mut(id).ok_or(Denied)?;
            entity.state = thing;
            entity.despawn();
            ctx.on_success(move |world| world.events.about(id, ()));
            return Ok(());
        }
        if let Action::Throw(thing) = *action {
            let body = Self::body([52.0, 8.0], [0.125; 2]).with_acceleration([0.0; 2]);
            ctx.spawn(body.with_velocity([1.0, 0.0]), thing);
            return Ok(());
        }
        Self::fire(ctx);
        let Action::Rampage { is_meant } = *action else {
            let is_barred = ctx.world().is_some_and(|world| world.global.score < 0);
            return if is_barred { Err(Denied) } else { Ok(()) };
        };
        ctx.body_mut().set_velocity_x(60.0);
        ctx.step_body(&MoveOptions::new())?;
        for found in ctx.near(ctx.body().aabb().grown(4.0, 4.0)) {
            let Some(entity) = ctx.entity_mut(found.id) else {
                continue;
            };
            entity.keep_trail();
            entity.body.set_velocity_y(5.0);
            entity.player_mut().into_iter().for_each(|it| it.owned += 1);
            match &mut entity.state {
                Thing::Crate { health, .. } => *health -= 1,
                _ => entity.despawn(),
            }
        }
        ctx.emit(());
        ctx.on_success(|world| world.global.score += 1);
        if is_meant { Ok(()) } else { Err(Denied) }
    }

    fn step_entity(&self, ctx: &mut EntityContext<Self>) {
        match ctx.state_mut() {
            Thing::Crate { .. } => drop(ctx.step_body(&MoveOptions::new())),
            Thing::Bullet { steps_left: 0 } | Thing::Smoke => ctx.despawn(),
            Thing::Arrow { steps_left: 0 } => *ctx.state_mut() = Thing::Plank,
            Thing::Arrow { steps_left } => *steps_left -= 1,
            Thing::Flare => drop(ctx.spawn(*ctx.body(), Thing::Smoke)),
            Thing::Bullet { steps_left } => {
                *steps_left -= 1;
                let flight = MoveOptions::new().response(Response::Stop);
                ctx.step_body(&flight).unwrap();
            }
            _ => {}
        }
    }

    fn step_world(&self, world: &mut World<Self>) {
        let carts =
            (world.entities.iter()).filter(|it| matches!(it.state, Thing::Cart | Thing::Plank));
        for id in carts.map(Entity::id).collect::<Vec<_>>() {
            world.step_body(id, &MoveOptions::new()).unwrap();
        }
    }
}

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn rates() -> Rates {
    Rates::new(60, 60, 20).unwrap()
}

/// A world with no clients.
pub(crate) struct Scene<const DOWN: bool = false>(pub(crate) Script<Rules<DOWN>>);

impl<const DOWN: bool> Scene<DOWN> {
    pub(crate) fn new() -> Self {
        Self(Script::new(Rules::world(), rates()))
    }

    pub(crate) fn player(&mut self, at: [f64; 2]) -> EntityId {
        let name = format!("p{}", self.0.world().entities.players().count());
        let player = self.0.join(&name);
        let entity = self.0.world_mut().entities.player_mut(player).unwrap();
        entity.body = Rules::<DOWN>::body(at, PLAYER);
        entity.id()
    }

    /// Adds a thing of one tile.
    pub(crate) fn thing(&mut self, at: [f64; 2], thing: Thing) -> EntityId {
        let body = Rules::<DOWN>::body(at, [1.0; 2]);
        self.0.world_mut().entities.spawn(body, thing).id()
    }

    pub(crate) fn body(&mut self, id: EntityId) -> &mut Body {
        &mut self.0.world_mut().entities.get_mut(id).unwrap().body
    }

    pub(crate) fn player_of(&self, id: EntityId) -> PlayerId {
        let entity = self.0.world().entities.get(id).unwrap();
        entity.player().unwrap().id()
    }

    pub(crate) fn hold(&mut self, id: EntityId, input: Input) {
        self.0.hold(self.player_of(id), input, Duration::ZERO);
    }

    pub(crate) fn at(&self, id: EntityId) -> [f64; 2] {
        Rules::<DOWN>::place(&self.0.world().entities.get(id).unwrap().body)
    }

    /// Runs ticks, after each of which no two solids may overlap.
    #[track_caller]
    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.0.tick();
            let world = self.0.world();
            let is_solid =
                |it: &&Entity<_>| world.game().collider(it).is_some() && it.state != Thing::Plank;
            let solids: Vec<_> = world.entities.iter().filter(is_solid).collect();
            for (index, a) in solids.iter().enumerate() {
                for b in &solids[..index] {
                    let boxes = [a, b].map(|it| it.body.aabb());
                    assert!(!boxes[0].overlaps(boxes[1]), "{boxes:?} overlap");
                }
            }
        }
    }
}

pub(crate) fn run(run: i8) -> Input {
    Input {
        run,
        ..Input::default()
    }
}

/// Clients at 100 ms, with their players at these places and the things there for a second.
pub(crate) fn online<const N: usize, const M: usize>(
    loss: f64,
    players: [[f64; 2]; N],
    things: [([f64; 2], Thing); M],
) -> (Harness<Yard>, [Seat; N], [EntityId; M]) {
    let harness = Harness::new(Server::new(Yard::world(), rates()));
    let mut harness = harness.with_lag(ms(100), ms(0)).with_loss(loss);
    let seats = std::array::from_fn(|index| harness.join(format!("p{index}").as_str()));
    harness.run(ms(2000));
    let ids = seats.map(|seat| harness.entity(seat).id());
    let things = edit(&mut harness, |world| {
        for (id, at) in ids.into_iter().zip(players) {
            world.entities.get_mut(id).unwrap().body = Yard::body(at, PLAYER);
        }
        things.map(|(at, thing)| world.entities.spawn(Yard::body(at, [1.0; 2]), thing).id())
    });
    harness.run(ms(1500));
    (harness, seats, things)
}

pub(crate) fn edit<R>(harness: &mut Harness<Yard>, edit: impl FnOnce(&mut World<Yard>) -> R) -> R {
    let server = harness.server_mut();
    server.edit(|rooms| edit(rooms.get_mut(tilewire::MAIN_ROOM).unwrap()))
}
