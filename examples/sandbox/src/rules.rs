use tilewire::collide::Position;
use tilewire::{
    Aabb, Body, Commands, Decode, Denied, Encode, Entity, EntityId, Game, PlayerContext, PlayerId,
    Shape, World,
};

use crate::dice::Dice;
use crate::{
    Action, Block, Calendar, Drop, Enemy, Input, MAX_ENEMIES, Miner, Stack, TimeOfDay, View,
    action, drops, miner, spawning, upkeep,
};

const GRAVITY: f32 = 60.0;
const TERMINAL_SPEED: f32 = 36.0;

/// The game. It has no settings of its own: the commands `enemies` and `spread-spawns` set them in
/// the world, so that a replay holds all that it takes to verify it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sandbox;

/// How a world is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Options {
    /// New players start anywhere along the surface, instead of in the middle.
    pub(crate) spread_spawns: bool,
    /// Keeps this many enemies alive, all over the world. Otherwise a few come to each player.
    pub(crate) enemies: Option<u32>,
}

/// What an entity is.
#[derive(Clone, Debug, Encode, Decode)]
pub enum Thing {
    /// A player. Its state is a [`Miner`].
    Miner,
    /// Items on the ground.
    Drop(Drop),
    /// An enemy.
    Enemy(Enemy),
}

/// What the server announces.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Event {
    /// A player has said something. The text has no control characters.
    Chat { name: String, text: String },
    /// A player has died.
    Died { name: String },
    /// A tile was dug.
    Broke { tile: [i32; 2], block: Block },
    /// A player or an enemy was hurt.
    Hit { at: Position, damage: u8 },
    /// The client's own player has picked something up.
    PickedUp(Stack),
}

/// The state that no client gets.
#[derive(Clone, Default, Encode, Decode)]
pub struct Backstage {
    pub(crate) options: Options,
    pub(crate) dice: Dice,
}

impl Game for Sandbox {
    const NAME: &'static str = "tilewire-sandbox";
    const VIEW_DISTANCE: [u16; 2] = [56, 36];

    type Tile = Block;
    type Input = Input;
    type Action = Action;
    type Event = Event;
    type Entity = Thing;
    type View = View;
    type Owned = Miner;
    type Global = Calendar;
    type ServerOnly = Backstage;

    #[inline]
    fn shape(&self, block: Block) -> Shape {
        block.shape()
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [
            &mut input.left,
            &mut input.right,
            &mut input.jump,
            &mut input.down,
            &mut input.swing,
        ]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, Miner) {
        spawning::new_player(world)
    }

    fn join(&self, world: &mut World<Self>, player: PlayerId) {
        // Others may have built where it left.
        if let Some(entity) = world.entities.player(player)
            && spawning::is_buried(&world.terrain, &entity.body)
        {
            spawning::send_home(world, entity.id());
        }
    }

    fn view(&self, entity: &Entity<Self>) -> View {
        View::of(entity)
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, input: &Input) {
        miner::step(ctx, input);
    }

    fn is_chat(action: &Action) -> bool {
        matches!(action, Action::Chat(_))
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, action: &Action) -> Result<(), Denied> {
        action::act(ctx, action)
    }

    fn step_world(&self, world: &mut World<Self>) {
        world.step_entities(|terrain, entity| match &entity.state {
            Thing::Miner => {}
            Thing::Drop(_) => drops::step(terrain, &mut entity.body),
            Thing::Enemy(enemy) => enemy.step(terrain, &mut entity.body),
        });
    }

    fn tick(&self, world: &mut World<Self>) {
        upkeep::tick(world);
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        let enemies = "Keeps this many enemies alive; with no count, a few come to each player";
        let spread = "Starts new players all along the surface, or in the middle";
        let whereabouts = "Shows where a player is, and what they carry";
        commands
            .add("time", ["hour"], "Shows or sets the time of day", time)
            .add("enemies", ["count"], enemies, set_enemies)
            .add("spread-spawns", ["on|off"], spread, set_spread_spawns)
            .add(
                "where",
                ["player"],
                whereabouts,
                crate::whereabouts::describe,
            );
    }
}

fn time(world: &mut World<Sandbox>, time: Option<TimeOfDay>) -> Result<String, String> {
    let now = world.clock().time();
    if let Some(time) = time {
        world.global.set(now, time);
    }
    Ok(world.global.at(now).to_string())
}

fn set_enemies(world: &mut World<Sandbox>, count: Option<u32>) -> Result<String, String> {
    let answer = match count {
        Some(count @ 0..=MAX_ENEMIES) => format!("keeping {count} enemies alive"),
        Some(_) => return Err(format!("the range is 0 to {MAX_ENEMIES}")),
        None => "a few enemies come to each player".to_owned(),
    };
    world.server_only.options.enemies = count;
    Ok(answer)
}

fn set_spread_spawns(world: &mut World<Sandbox>, on: bool) -> Result<String, String> {
    world.server_only.options.spread_spawns = on;
    let place = if on { "anywhere" } else { "in the middle" };
    Ok(format!("new players start {place}"))
}

pub(crate) fn miner_of(world: &mut World<Sandbox>, id: EntityId) -> Option<&mut Miner> {
    Some(&mut world.entities.get_mut(id)?.player_mut()?.owned)
}

/// A body under gravity, with the middle of its lower edge at `feet`.
pub(crate) fn falling_body([x, y]: [f64; 2], [width, height]: [f64; 2]) -> Body {
    let aabb = Aabb::from_tiles(x - width / 2.0, y, width, height);
    Body::new(aabb.expect("a world is far smaller than the range of positions"))
        .with_acceleration([0.0, -GRAVITY])
        .with_terminal_speed(TERMINAL_SPEED)
}
