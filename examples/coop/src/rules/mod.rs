//! The rules. Lengths are in tiles and times in seconds, and y grows downwards.

mod hero;
mod things;
pub mod tile;
mod travel;
mod view;

use tilewire::collide::{Position, YAxis};
use tilewire::{Aabb, Body, Collider, Commands, Decode, Denied, Encode, Entity, EntityContext};
use tilewire::{Game, PlayerContext, PlayerId, Predictor, Shape, World};
use tilewire_kit::game::MAX_CHAT_CHARS;

pub(crate) use hero::HERO_SIZE;
pub use hero::{Hero, Input};
pub use things::Thing;
pub(crate) use things::falling;
pub use view::{Pose, View};

/// The game. Each level is a room.
#[derive(Clone, Copy, Default)]
pub struct Coop;

/// What everyone in a level is told of it.
#[derive(Clone, Default, Encode, Decode)]
pub struct Stage {
    /// The level's name.
    pub title: String,
    /// How many times as fast as usual players run and jump, for a level that is drawn large.
    pub vigour: f32,
    /// How many gems it had at first.
    pub gems: u32,
    /// How many of those have been found, by anyone.
    pub gems_found: u32,
    /// Its [packed](crate::scenery::Scenery::unpack) art, which no rule reads. It never changes,
    /// so a client is sent it once, and a save or a replay needs no other file.
    pub scenery: Vec<u8>,
}

/// What a player does once.
#[derive(Clone, Debug, Encode, Decode)]
pub enum Action {
    /// Goes back to where it entered the level, and puts the crates back that are on no switch.
    Retry,
    /// Says a line to everyone in the level.
    Chat(String),
}

/// What the server announces.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Event {
    /// A player has said a line.
    Chat(PlayerId, String),
    /// A gem was found here.
    Sparkle(Position),
    /// A player was hurt here, or has given up.
    Puff(Position),
    /// A player has reached the flag for the first time.
    Finished(PlayerId),
}

impl Game for Coop {
    const NAME: &str = "tilewire-coop";
    const Y_AXIS: YAxis = YAxis::Down;

    type Tile = u8;
    type Input = Input;
    type Action = Action;
    type Event = Event;
    type Entity = Thing;
    type View = View;
    type Owned = Hero;
    type Global = Stage;
    /// Where the level starts.
    type ServerOnly = Option<Aabb>;

    fn shape(&self, tile: u8) -> Shape {
        tile::shape(tile)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        let steering = [&mut input.left, &mut input.right, &mut input.up];
        (steering.into_iter()).chain([&mut input.down, &mut input.jump, &mut input.throw])
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, Hero) {
        let start = world.server_only.expect("every level has a start");
        let mut hero = Hero::default();
        hero.entrance = Some(start);
        (falling(start), Thing::Hero, hero)
    }

    fn view(&self, entity: &Entity<Self>) -> View {
        view::of(entity)
    }

    fn collider(&self, entity: &Entity<Self>) -> Option<Collider> {
        entity.state.collider()
    }

    // A client predicts all that its player can bump into or pick up, and its own throws.
    fn predict(&self, entity: &Entity<Self>, by: Predictor) -> Option<Thing> {
        let state = &entity.state;
        let is_met = matches!(state, Thing::Crate(_) | Thing::Beetle { .. } | Thing::Gem);
        (is_met || by.is_own).then(|| state.clone())
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        hero::step(ctx, input);
    }

    fn step_entity(&self, ctx: &mut EntityContext<Self>) {
        things::step(ctx);
    }

    fn tick(&self, world: &mut World<Self>) {
        things::work_switches(world);
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, action: &Action) -> Result<(), Denied> {
        match action {
            Action::Retry => {
                hero::send_back(ctx);
                ctx.on_success(things::put_crates_back);
            }
            Action::Chat(line) if line.trim().is_empty() => return Err(Denied),
            Action::Chat(line) if line.chars().count() > MAX_CHAT_CHARS => return Err(Denied),
            Action::Chat(line) => {
                let event = Event::Chat(ctx.player(), tilewire::printable(line));
                ctx.on_success(|world| world.events.to_all(event));
            }
        }
        Ok(())
    }

    fn is_chat(action: &Action) -> bool {
        matches!(action, Action::Chat(_))
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        let summary = "Takes everyone to the start of a level";
        commands.add("go", ["level"], summary, travel::gather);
    }
}
