use std::time::Duration;

use tilewire::collide::YAxis;
use tilewire::{Body, Clock, Commands, Decode, Denied, Encode, Entity, Game, Platform};
use tilewire::{EntityContext, PlayerContext, PlayerId, Predictor, Rooms, Shape, World};
use tilewire_kit::game::MAX_CHAT_CHARS;

use crate::{Aim, Event, Fighter, Lift, Loadout, Round, Scoreboard, Setup, Supply, Tile, View};
use crate::{bullet, fighter, grenade, matches, movement, pickup, round, weapon};

/// The rules. They hold nothing: the level is part of the world, and so of every replay.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arena;

/// Game time in milliseconds. A timer is the time at which it ends, so it is sent only when set.
pub type Millis = u64;

pub(crate) fn now(clock: Clock) -> Millis {
    clock.time().as_millis() as Millis
}

/// What a player holds down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Input {
    /// Runs left.
    pub left: bool,
    /// Runs right.
    pub right: bool,
    /// Jumps, once for each press.
    pub jump: bool,
    /// Drops through one-way tiles and the lift.
    pub down: bool,
    /// Fires the blaster.
    pub blaster: bool,
    /// Fires the railgun.
    pub railgun: bool,
    /// Throws a grenade.
    pub grenade: bool,
    /// Comes back at once after a death.
    pub respawn: bool,
    /// Where the weapons point.
    pub aim: Aim,
}

/// An entity, as the server has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Thing {
    /// A player.
    Fighter(Fighter),
    /// A blaster's shot.
    Bullet {
        owner: PlayerId,
        aim: Aim,
        ends_at: Millis,
    },
    /// A bullet that has hit. It stays for a moment, so that clients see where its flight ended.
    Spark { ends_at: Millis },
    /// A grenade.
    Grenade { owner: PlayerId, ends_at: Millis },
    /// A pickup that has been taken.
    Restocking { supply: Supply, ready_at: Millis },
    /// A supply that waits to be taken.
    Pickup(Supply),
}

/// What every client knows.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Shared {
    /// The level's lift, if it has room for one.
    pub lift: Option<Lift>,
    /// This round's scores.
    pub scoreboard: Scoreboard,
    /// The settings, and the break. It has to come last, since it may take no bytes.
    pub round: Round,
}

impl Game for Arena {
    const NAME: &str = "tilewire-arena";
    const Y_AXIS: YAxis = YAxis::Down;

    type Tile = Tile;
    type Input = Input;
    /// A line of chat.
    type Action = String;
    type Event = Event;
    type Entity = Thing;
    type View = View;
    type Owned = Loadout;
    type Global = Shared;
    type ServerOnly = Setup;

    fn shape(&self, tile: Tile) -> Shape {
        tile.shape()
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [
            &mut input.left,
            &mut input.right,
            &mut input.jump,
            &mut input.down,
            &mut input.blaster,
            &mut input.railgun,
            &mut input.grenade,
            &mut input.respawn,
        ]
    }

    fn new_player(&self, world: &mut World<Self>) -> (Body, Thing, Loadout) {
        let (body, thing) = fighter::fresh(world);
        (body, thing, Loadout::default().restocked())
    }

    fn view(&self, entity: &Entity<Self>) -> View {
        View::of(entity)
    }

    fn is_ballistic(&self, entity: &Entity<Self>) -> bool {
        matches!(entity.state, Thing::Bullet { .. } | Thing::Grenade { .. })
    }

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        if ctx.owned().respawn_at.is_none() {
            movement::step(ctx, input);
            if ctx.global().round.on_break.is_none() {
                weapon::pull_triggers(ctx, input);
            }
        }
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, line: &String) -> Result<(), Denied> {
        if line.trim().is_empty() || line.chars().count() > MAX_CHAT_CHARS {
            return Err(Denied);
        }
        let from = ctx.player();
        let text = tilewire::printable(line);
        ctx.on_success(move |world| world.events.to_all(Event::Chat { from, text }));
        Ok(())
    }

    fn is_chat(_: &String) -> bool {
        true
    }

    fn predict(&self, entity: &Entity<Self>, by: Predictor) -> Option<Thing> {
        let is_shot = matches!(entity.state, Thing::Bullet { .. } | Thing::Spark { .. });
        (is_shot && by.is_own).then_some(entity.state)
    }

    fn step_entity(&self, ctx: &mut EntityContext<Self>) {
        bullet::step(ctx);
    }

    fn platforms(&self, shared: &Shared, time: Duration, out: &mut Vec<Platform>) {
        let deck = shared.lift.and_then(|lift| lift.deck_at(time));
        out.extend(deck.map(Platform::one_way));
    }

    fn step_world(&self, world: &mut World<Self>) {
        let targets = fighter::targets(world).collect();
        bullet::wound(world);
        grenade::step(world, targets);
        fighter::finish_step(world);
    }

    fn tick(&self, world: &mut World<Self>) {
        pickup::tick(world);
        fighter::respawn(world);
        round::tick(world);
    }

    fn join(&self, world: &mut World<Self>, player: PlayerId) {
        world.global.scoreboard.add(player);
        fighter::arrive(world, player);
    }

    fn leave(&self, world: &mut World<Self>, player: PlayerId) {
        world.global.scoreboard.remove(player);
        matches::close_if_empty(world);
    }

    fn choose_room(&self, rooms: &mut Rooms<Self>, _: &str, _: Option<&str>) -> String {
        matches::choose(rooms)
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        round::add_commands(commands);
    }
}
