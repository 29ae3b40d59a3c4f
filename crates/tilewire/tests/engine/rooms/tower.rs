//! A game of many floors. Each is as high as its map is, so a client on the wrong one shows.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use tilewire::collide::Position;
use tilewire::testing::{Harness, Script, Seat};
use tilewire::{
    Aabb, Body, Commands, Decode, Denied, Encode, Entity, Game, MoveOptions, PlayerContext,
    PlayerId, Rates, Rooms, Server, Shape, TileMap, World,
};

pub(super) const MAIN: [i32; 2] = [600, 40];
pub(super) const CAVE: [i32; 2] = [900, 100];
pub(super) const SPAWN_X: f64 = 20.0;
/// Where the ground ends on every map.
pub(super) const GROUND: i32 = 8;

#[derive(Clone, Default)]
pub(super) struct Tower {
    /// Stands for a level's file: the width that it gives, or 0 if it is missing.
    pub(super) file: Arc<AtomicI32>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(super) enum Action {
    Door(String, f64),
    Lever(String),
    /// Pulls the lever, and is refused.
    StuckLever(String),
    Count,
    Change(Way),
    /// Has the change made at the end of this tick, or in its first physics step.
    ChangeInTick(Way),
    ChangeInStep(Way),
    /// Has the world replaced whenever its first player joins, or its last one leaves.
    ResetForFirst,
    ResetAfterLast,
    /// Adds the room "file" from the file, at the end of this tick.
    Load,
}

/// The ways in which a hook can give a world the cave's map.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(super) enum Way {
    ReplaceMap,
    Terrain,
    World,
    /// The terrain and the entities, which lack the players.
    Parts,
}

impl Way {
    pub(super) const ALL: [Self; 4] = [Self::ReplaceMap, Self::Terrain, Self::World, Self::Parts];

    fn change(self, world: &mut World<Tower>, size: [i32; 2]) {
        let new = world.game().clone().floor(size);
        match self {
            Self::ReplaceMap => world.replace_map(new.terrain.tiles().clone()),
            Self::Terrain => world.terrain = new.terrain,
            Self::World => *world = new,
            Self::Parts => (world.terrain, world.entities) = (new.terrain, new.entities),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(super) enum Event {
    Hello(String),
    Goodbye(String),
    Counted(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(super) enum Thing {
    Player,
    /// With the height of the map that it was made for.
    Crate(i32),
}

#[derive(Clone, Default, Encode, Decode)]
pub(super) struct Floor {
    pub(super) is_open: bool,
    /// Those that it has run with nobody in it.
    pub(super) ticks: u32,
    /// It stays awake while it has run fewer.
    pub(super) busy_ticks: u32,
    pub(super) visitors: u32,
}

pub(super) fn at(x: f64) -> Position {
    Position::from_tiles(x, GROUND.into()).unwrap()
}

fn body_at(x: f64) -> Body {
    Body::new(Aabb::from_tiles(x, GROUND.into(), 0.75, 1.75).unwrap()).with_acceleration([0., -90.])
}

impl Tower {
    /// Flat ground with a crate at the spawn.
    pub(super) fn floor(self, size @ [width, height]: [i32; 2]) -> World<Self> {
        let mut tiles = TileMap::new(size, 1).unwrap();
        tiles.fill(0..width, 0..GROUND, height as u8);
        let mut world = World::new(self, tiles);
        (world.entities).spawn(body_at(SPAWN_X + 2.0), Thing::Crate(height));
        world
    }

    /// The main room, and "cave".
    pub(super) fn world(self) -> World<Self> {
        let (mut main, cave) = (self.clone().floor(MAIN), self.floor(CAVE));
        main.with_rooms(|rooms| rooms.add("cave", cave));
        main
    }

    fn load(&self, world: &mut World<Self>) -> Result<(), String> {
        let width = self.file.load(Ordering::Relaxed);
        let floor = (width > 0).then(|| self.clone().floor([width, 50]));
        let floor = floor.ok_or("the file is missing")?;
        world.with_rooms(|rooms| rooms.add("file", floor));
        Ok(())
    }
}

fn reset_if(world: &mut World<Tower>, rule: Action) {
    if world.server_only.as_ref() == Some(&rule) {
        Way::World.change(world, [64, 70]);
        world.server_only = Some(rule);
    }
}

pub(super) fn server() -> Server<Tower> {
    Server::new(Tower::default().world(), Rates::new(60, 60, 20).unwrap())
}

pub(super) fn script() -> Script<Tower> {
    Script::new(Tower::default().world(), Rates::default())
}

pub(super) fn door(room: &str, x: f64) -> Action {
    Action::Door(room.into(), x)
}

/// How often a player has counted, on the server.
pub(super) fn count(game: &Harness<Tower>, seat: Seat) -> u32 {
    game.entity(seat).player().unwrap().owned
}

impl Game for Tower {
    const NAME: &str = "tower";

    type Tile = u8;
    /// Whether it runs.
    type Input = bool;
    type Action = Action;
    type Event = Event;
    type Entity = Thing;
    type View = Thing;
    type Owned = u32;
    type Global = Floor;
    /// What is to be done later in this tick.
    type ServerOnly = Option<Action>;

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys(runs: &mut bool) -> impl IntoIterator<Item = &mut bool> {
        [runs]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, Thing, u32) {
        (body_at(SPAWN_X), Thing::Player, 0)
    }

    fn view(&self, entity: &Entity<Self>) -> Thing {
        entity.state
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, &runs: &bool) {
        ctx.body_mut().set_velocity_x(8.0 * f32::from(runs));
        ctx.step_body(&MoveOptions::new()).unwrap();
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, action: &Action) -> Result<(), Denied> {
        *ctx.owned_mut() += u32::from(*action == Action::Count);
        let (player, counted) = (ctx.player(), *ctx.owned());
        let Some(world) = ctx.server() else {
            return Ok(());
        };
        match action.clone() {
            Action::Door(to, x) => {
                world.with_rooms(move |rooms| rooms.move_player(player, &to, at(x)).map(drop));
            }
            Action::Lever(room) | Action::StuckLever(room) => world.with_rooms(move |rooms| {
                rooms.get_mut(&room)?.global.is_open = true;
                Ok(())
            }),
            Action::Count => world.events.to_player(player, Event::Counted(counted)),
            Action::Change(way) => way.change(world, CAVE),
            later => world.server_only = Some(later),
        }
        match action {
            Action::StuckLever(_) => Err(Denied),
            _ => Ok(()),
        }
    }

    fn step_world(&self, world: &mut World<Self>) {
        let is_due = |it: &mut Action| matches!(it, Action::ChangeInStep(_));
        if let Some(Action::ChangeInStep(way)) = world.server_only.take_if(is_due) {
            way.change(world, CAVE);
        }
    }

    fn tick(&self, world: &mut World<Self>) {
        world.global.ticks += u32::from(world.global.visitors == 0);
        let is_due = |it: &mut Action| matches!(it, Action::ChangeInTick(_) | Action::Load);
        match world.server_only.take_if(is_due) {
            Some(Action::ChangeInTick(way)) => way.change(world, CAVE),
            Some(Action::Load) => drop(self.load(world)),
            _ => {}
        }
    }

    fn join(&self, world: &mut World<Self>, player: PlayerId) {
        let name = (world.entities.player(player).and_then(Entity::player))
            .unwrap()
            .name()
            .to_owned();
        if world.global.visitors == 0 {
            reset_if(world, Action::ResetForFirst);
        }
        world.global.visitors += 1;
        let hello = Event::Hello(world.room().into());
        world.events.to_player(player, hello);
        if (&*name, world.room()) == ("miner", "main") {
            world.with_rooms(move |rooms| rooms.move_player(player, "cave", at(30.0)).map(drop));
        }
    }

    fn leave(&self, world: &mut World<Self>, player: PlayerId) {
        world.global.visitors -= 1;
        let goodbye = Event::Goodbye(world.room().into());
        world.events.to_player(player, goodbye);
        if world.global.visitors == 0 {
            reset_if(world, Action::ResetAfterLast);
        }
    }

    /// A hermit gets a room of its own, and a stray one that does not exist.
    fn choose_room(&self, rooms: &mut Rooms<Self>, name: &str, last: Option<&str>) -> String {
        if name == "hermit" && !rooms.contains("hut") {
            rooms.add("hut", self.clone().floor([64, 32])).unwrap();
        }
        let chosen = match name {
            "hermit" => "hut",
            "stray" => "nowhere",
            _ => last.unwrap_or("main"),
        };
        chosen.into()
    }

    fn stays_awake(&self, world: &World<Self>) -> bool {
        world.global.ticks < world.global.busy_ticks
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        let change = |world: &mut World<Self>, (way, width, height): (u8, i32, i32)| {
            Way::ALL[usize::from(way)].change(world, [width, height]);
            Ok("changed".into())
        };
        let add = |world: &mut World<Self>, (name, height): (String, i32)| {
            let floor = world.game().clone().floor([200, height]);
            world.with_rooms(move |rooms| rooms.add(&name, floor));
            Ok("added".into())
        };
        let remove = |world: &mut World<Self>, name: String| {
            world.with_rooms(move |rooms| rooms.remove(&name));
            Ok("removed".into())
        };
        let load = |world: &mut World<Self>, ()| {
            world.game().clone().load(world)?;
            Ok("loaded".into())
        };
        commands
            .add("change", ["way", "width", "height"], "", change)
            .add("add", ["name", "height"], "", add)
            .add("remove", ["name"], "", remove)
            .add("load", [], "", load)
            .add("where", [], "", |world, ()| Ok(world.room().into()));
    }
}
