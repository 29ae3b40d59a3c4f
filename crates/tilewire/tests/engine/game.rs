//! A small game that has every kind of state.

use std::error::Error;
use std::time::Duration;

use tilewire::codec::Quantized;
use tilewire::collide::{Position, Response};
use tilewire::{
    Aabb, Body, Commands, Decode, Denied, Encode, Entity, EntityId, Game, MoveOptions, OldValue,
    Platform, PlayerContext, PlayerId, Shape, StateKind, TileMap, World,
};

pub(crate) const AIR: u8 = 0;
pub(crate) const DIRT: u8 = 1;
/// The ground fills the rows below this.
pub(crate) const GROUND: i32 = 10;
pub(crate) const SPAWN_X: f64 = 100.0;
pub(crate) const LIFT_X: f64 = 110.0;
pub(crate) const RUN_SPEED: f32 = 8.0;

/// The game at a simulation revision and a data version.
#[derive(Clone, Default)]
pub(crate) struct Rules<const REVISION: u32, const DATA_VERSION: u32> {
    pub(crate) flaw: Flaw,
}

pub(crate) type Mine = Rules<1, 1>;

/// A mistake that the engine should find.
#[derive(Clone, Default)]
pub(crate) enum Flaw {
    #[default]
    None,
    ScoresInTick(u64),
    CountsOutsideTheWorld(std::sync::Arc<std::sync::atomic::AtomicU32>),
    UsesUnsavedState,
    HasNoMigration,
    PanicsInTick(u64),
}

#[derive(Clone, Default, Encode, Decode)]
pub(crate) struct Input {
    pub(crate) left: bool,
    pub(crate) right: bool,
    pub(crate) jump: bool,
    #[wire(with = Quantized<i8, 10>)]
    pub(crate) boost: f32,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) enum Action {
    Dig([i32; 2]),
    Place([i32; 2]),
    Take(EntityId),
    /// At a point, in tiles.
    Shoot([f64; 2]),
    Count,
    /// Sets a tile, steps the entities, and is refused.
    Feint([i32; 2]),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) enum Event {
    Jumped,
    Dropped(EntityId),
    Hit(EntityId),
    Greeting,
    Boom,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(crate) enum Kind {
    Player,
    Drop,
    Ball,
    /// A ball that is not sent as a flight.
    Bouncer,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Bag {
    pub(crate) dirt: u32,
    pub(crate) counted: u32,
    pub(crate) ticks_with_jump: u32,
    pub(crate) secret: u64,
}

#[derive(Clone, Default, Encode, Decode)]
pub(crate) struct Hidden {
    pub(crate) ticks: u32,
    #[wire(skip)]
    pub(crate) unsaved: u32,
}

/// What a player's owner-only state holds, so that a test can look for it on the wire.
pub(crate) fn secret_of(player: PlayerId) -> u64 {
    0x5ec2_e7a1_b2c3_d400 + u64::from(player.get())
}

pub(crate) fn body_at(x: f64, y: f64, [width, height]: [f64; 2]) -> Body {
    Body::new(Aabb::from_tiles(x, y, width, height).unwrap()).with_acceleration([0.0, -90.0])
}

impl<const R: u32, const D: u32> Rules<R, D> {
    /// Flat ground with a wall layer behind it.
    pub(crate) fn world(self) -> World<Self> {
        let mut tiles = TileMap::new([600, 64], 2).unwrap();
        tiles.fill(0..600, 0..GROUND, DIRT);
        World::new(self, tiles)
    }
}

impl<const R: u32, const D: u32> Game for Rules<R, D> {
    const NAME: &str = "mine";
    const REVISION: u32 = R;
    const DATA_VERSION: u32 = D;

    type Tile = u8;
    type Input = Input;
    type Action = Action;
    type Event = Event;
    type Entity = Kind;
    type View = Kind;
    type Owned = Bag;
    /// The score.
    type Global = u32;
    type ServerOnly = Hidden;

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != AIR)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.left, &mut input.right, &mut input.jump]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, Kind, Bag) {
        (
            body_at(SPAWN_X, GROUND.into(), [0.75, 1.75]),
            Kind::Player,
            Bag::default(),
        )
    }

    fn view(&self, entity: &Entity<Self>) -> Kind {
        entity.state
    }

    fn is_ballistic(&self, entity: &Entity<Self>) -> bool {
        entity.state == Kind::Ball
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, input: &Input) {
        let direction = f32::from(input.right) - f32::from(input.left);
        ctx.body_mut()
            .set_velocity_x(direction * (RUN_SPEED + input.boost));
        let clock = ctx.clock();
        if input.jump && clock.time() == clock.rates().duration_of(clock.tick()) {
            ctx.owned_mut().ticks_with_jump += 1;
        }
        if input.jump && ctx.body().on_floor() {
            ctx.body_mut().set_velocity_y(19.0);
            ctx.emit(Event::Jumped);
        }
        ctx.step_body(&MoveOptions::new()).unwrap();
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, action: &Action) -> Result<(), Denied> {
        match *action {
            Action::Dig(tile) => {
                if ctx.terrain_mut().set_tile(tile, AIR)? == AIR {
                    return Err(Denied);
                }
                if let Some(world) = ctx.server() {
                    let [x, y] = tile.map(f64::from);
                    let drop = world
                        .entities
                        .spawn(body_at(x, y, [0.5; 2]), Kind::Drop)
                        .id();
                    world.events.about(drop, Event::Dropped(drop));
                    world.global += 1;
                }
            }
            // It changes things before it checks, so that a refusal has something to undo.
            Action::Place(tile) => {
                let old = ctx.terrain_mut().set_tile(tile, DIRT)?;
                ctx.owned_mut().dirt = ctx.owned().dirt.checked_sub(1).ok_or(Denied)?;
                if old != AIR {
                    return Err(Denied);
                }
            }
            Action::Take(drop) => {
                ctx.owned_mut().dirt += 1;
                if let Some(world) = ctx.server() {
                    let drop = world
                        .entities
                        .get_mut(drop)
                        .filter(|drop| drop.state == Kind::Drop);
                    drop.ok_or(Denied)?.despawn();
                }
            }
            Action::Shoot([x, y]) => {
                let (point, shooter) = (Position::from_tiles(x, y)?, ctx.player());
                if let Some(world) = ctx.server() {
                    let hit = world
                        .as_seen_by(shooter)
                        .find(|(_, aabb)| aabb.contains(point));
                    let target = hit.ok_or(Denied)?.0.id();
                    world.events.to_player(shooter, Event::Hit(target));
                }
            }
            Action::Count => ctx.owned_mut().counted += 1,
            Action::Feint(tile) => {
                ctx.terrain_mut().set_tile(tile, DIRT)?;
                ctx.server().ok_or(Denied)?.step_entities(|_, _| ());
                return Err(Denied);
            }
        }
        Ok(())
    }

    /// A lift that rises from the ground by four tiles and comes down again, every four seconds.
    fn platforms(&self, _: &u32, time: Duration, out: &mut Vec<Platform>) {
        let height = 4.0 - 2.0 * (time.as_secs_f64() % 4.0 - 2.0).abs();
        let deck = Aabb::from_tiles(LIFT_X, f64::from(GROUND) - 0.75 + height, 4.0, 0.5);
        out.push(Platform::one_way(deck.unwrap()));
    }

    fn step_world(&self, world: &mut World<Self>) {
        world.step_entities(|terrain, entity| {
            let response = match entity.state {
                Kind::Ball | Kind::Bouncer => Response::Bounce(1.0),
                _ => Response::Slide,
            };
            terrain
                .step_body(&mut entity.body, &MoveOptions::new().response(response))
                .unwrap();
        });
    }

    fn tick(&self, world: &mut World<Self>) {
        world.server_only.ticks += 1;
        match &self.flaw {
            Flaw::ScoresInTick(tick) if *tick == world.clock().tick() => world.global += 1,
            Flaw::CountsOutsideTheWorld(count) if world.clock().tick() >= 7 => {
                world.server_only.ticks += count.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            }
            Flaw::UsesUnsavedState => {
                world.server_only.unsaved += 1;
                world.global += u32::from(world.server_only.unsaved == 10);
            }
            Flaw::PanicsInTick(tick) => {
                assert_ne!(*tick, world.clock().tick(), "a hook's own fault")
            }
            _ => {}
        }
    }

    fn join(&self, world: &mut World<Self>, player: PlayerId) {
        let entity = world.entities.player_mut(player).unwrap();
        entity.player_mut().unwrap().owned.secret = secret_of(player);
        world.events.to_player(player, Event::Greeting);
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        commands.add(
            "tp",
            ["name", "x"],
            "Moves a player",
            |world, (name, x): (String, f64)| {
                let is_named =
                    |entity: &&mut Entity<Self>| entity.player().is_some_and(|p| p.name() == name);
                let entity = world
                    .entities
                    .iter_mut()
                    .find(is_named)
                    .ok_or("no such player")?;
                entity.body = body_at(x, GROUND.into(), [0.75, 1.75]);
                Ok("moved".into())
            },
        );
        let rectangle = ["layer", "x", "y", "side", "tile"];
        commands.add(
            "fill",
            rectangle,
            "Sets a square",
            |world, square: (u8, i32, i32, i32, u8)| {
                let (layer, x, y, side, tile) = square;
                for at in (0..side * side).map(|n| [x + n % side, y + n / side]) {
                    world
                        .terrain
                        .set_tile_on(layer, at, tile)
                        .map_err(|error| error.to_string())?;
                }
                Ok("filled".into())
            },
        );
        commands.add("ball", ["x"], "Throws a ball", |world, x: f64| {
            let body = body_at(x, 30.0, [0.25; 2]).with_velocity([5.0, 0.0]);
            Ok(world.entities.spawn(body, Kind::Ball).id().to_string())
        });
        commands.add("boom", ["x"], "Makes a noise", |world, x: f64| {
            world
                .events
                .near(Position::from_tiles(x, 10.0).unwrap(), Event::Boom);
            Ok("boom".into())
        });
    }

    /// Version 2 counts dirt in tenths, and has renumbered the tile.
    fn migrate(&self, old: &mut OldValue) -> Result<(), Box<dyn Error>> {
        match (old.kind(), &self.flaw) {
            (_, Flaw::HasNoMigration) => Err("too old".into()),
            (StateKind::Tiles, _) => old.convert(|id: i32| id * 7),
            (StateKind::Owned, _) => old.convert(|bag: Bag| Bag {
                dirt: bag.dirt * 10,
                ..bag
            }),
            _ => Ok(()),
        }
    }
}
