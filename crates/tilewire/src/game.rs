use std::time::Duration;

use tilewire_codec::{DecodeOwned, Encode};
use tilewire_collide::{Body, Shape, YAxis};
use tilewire_world::Tile;

use crate::applicant::Applicant;
use crate::commands::Commands;
use crate::context::{EntityContext, PlayerContext};
use crate::game_world::{Entity, MAIN_ROOM, Platform, Rooms, World};
use crate::ids::{EntityId, PlayerId};
use crate::old_value::OldValue;
use crate::predicted::Predictor;
use crate::solids::Collider;

/// A value that the engine can copy, send and save: derive `Clone`, `Encode` and `Decode`.
pub trait Data: Clone + Encode + DecodeOwned + Send + Sync + 'static {}

impl<T: Clone + Encode + DecodeOwned + Send + Sync + 'static> Data for T {}

/// An action's refusal. See [`Game::act`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denied;

/// An action that needs a tile outside the map is refused.
impl From<tilewire_world::NoSuchTile> for Denied {
    fn from(_: tilewire_world::NoSuchTile) -> Self {
        Self
    }
}

/// An action whose numbers are out of range is refused.
impl From<tilewire_collide::Error> for Denied {
    fn from(_: tilewire_collide::Error) -> Self {
        Self
    }
}

/// A game's rules, written once for the server, the client's prediction and replays.
///
/// The value holds only what never changes, and is cloned for each of them. The hooks must be
/// deterministic: all that they remember lives in the associated types. Use `()` for any that the
/// game does not need.
///
/// A tick runs every player's [`act`](Self::act); then for each physics step every player's
/// [`step_player`](Self::step_player), every other entity's [`step_entity`](Self::step_entity) and
/// one [`step_world`](Self::step_world); then [`tick`](Self::tick). Players take their turns in the
/// order in which they joined. If any has a [`collider`](Self::collider), they step in the order of
/// where they stand.
#[expect(unused_variables, reason = "the docs show the parameters' names")]
pub trait Game: Clone + Send + Sync + 'static {
    /// Tells this game's files and clients from another's.
    const NAME: &'static str;
    /// The number in a Login. Raise it when clients and servers of two builds cannot play together.
    const PROTOCOL: i32 = 1;
    /// Raise it when the encoding of saved state changes, and handle the old one in
    /// [`migrate`](Self::migrate).
    const DATA_VERSION: u32 = 1;
    /// Raise it when the rules change, so that old replays are not simulated with the new ones.
    const REVISION: u32 = 1;
    /// Which way y grows.
    const Y_AXIS: YAxis = YAxis::Up;
    /// What lies outside the map.
    const OUTSIDE: Shape = Shape::SOLID;
    /// How many tiles to each side of a player, across and along y, its client is told about.
    const VIEW_DISTANCE: [u16; 2] = [64, 40];
    /// How many tiles to each side of a player its client predicts with [solid](Self::collider)
    /// entities. It must exceed how far the two can close in on each other within a round trip.
    const SOLID_DISTANCE: u16 = 12;
    /// How far back [`World::as_seen_by`] looks at most.
    const MAX_REWIND: Duration = Duration::from_millis(250);

    /// What the map is made of.
    type Tile: Tile;
    /// What a player holds down during a tick. It comes from the client: trust none of it.
    type Input: Data + Default;
    /// What a player does once. It comes from the client: trust none of it.
    type Action: Data;
    /// What the server announces once, such as a line of chat or a sound.
    type Event: Data;
    /// An entity's state beside its body. It stays on the server, but for what
    /// [`predict`](Self::predict) shares.
    type Entity: Data;
    /// What the clients near an entity see of it, beside its box. It may be quantised.
    type View: Data;
    /// A player's state that only its own client gets, and predicts, such as an inventory.
    type Owned: Data;
    /// State that every client gets, such as the score.
    type Global: Data + Default;
    /// State that no client gets, such as a random number generator.
    type ServerOnly: Data + Default;

    /// What a tile of layer 0 is to a moving box. The answer must never change: it is cached.
    fn shape(&self, tile: Self::Tile) -> Shape;

    /// The keys in an input, up to 64. The client sees to it that a key which is down for one frame
    /// reaches exactly one tick. For the rest of the input, a tick gets the value from the frame in
    /// which a key went down, or else the latest.
    fn keys(input: &mut Self::Input) -> impl IntoIterator<Item = &mut bool>;

    /// The body and state of a player who has none saved.
    fn new_player(&self, world: &mut World<Self>) -> (Body, Self::Entity, Self::Owned);

    /// What clients see of an entity. It is sent whenever its encoding changes.
    fn view(&self, entity: &Entity<Self>) -> Self::View;

    /// Whether an entity mostly flies free, as a bullet does. Its flight is then sent once, and
    /// again only when it strays by 1/32 tile, instead of its position in every update.
    fn is_ballistic(&self, entity: &Entity<Self>) -> bool {
        false
    }

    /// Whether the player `viewer` may be told of another entity. If not, its client gets no byte of
    /// that entity, and no event [about](crate::Events::about) it. Server only, on any thread.
    ///
    /// In each update it is asked about the entities within the view distance and the
    /// [distant ones](Self::distant_entities). For an event about an entity it is asked for every
    /// player in the room, at any distance, and also if the entity has just been despawned.
    fn can_see(&self, world: &World<Self>, viewer: &Entity<Self>, entity: &Entity<Self>) -> bool {
        true
    }

    /// Lists the entities that the player `viewer` is told of from any distance, such as its team,
    /// provided that it [can see](Self::can_see) them. Server only.
    fn distant_entities(
        &self,
        world: &World<Self>,
        viewer: &Entity<Self>,
        out: &mut Vec<EntityId>,
    ) {
    }

    /// Whether the player `listener` may be told of an event, at the end of the tick that made it.
    /// It narrows the audience of every event but those [to one player](crate::Events::to_player).
    /// Server only.
    fn can_hear(&self, world: &World<Self>, listener: &Entity<Self>, event: &Self::Event) -> bool {
        true
    }

    /// Whether a client may [watch](crate::Identity::spectating), with no body. It is asked once, at
    /// the login. By default none may, since a spectator can see all that is hidden from players, and
    /// all that any player is told. Server only.
    fn admits_spectator(&self, rooms: &Rooms<Self>, who: &Applicant<'_>) -> bool {
        false
    }

    /// Moves a player by one physics step. Predicted.
    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, input: &Self::Input);

    /// Carries out an action. Predicted.
    ///
    /// A refusal undoes what was done through the context: to the player, the tiles and other
    /// entities, and the spawns and events. Put any other change in
    /// [`on_success`](crate::Context::on_success).
    fn act(&self, ctx: &mut PlayerContext<'_, Self>, action: &Self::Action) -> Result<(), Denied> {
        Err(Denied)
    }

    /// Whether an action is a line of chat. The server refuses those past
    /// [a player's limit](crate::Settings::chat_lines_per_minute), so that nobody drowns out the rest.
    fn is_chat(action: &Self::Action) -> bool {
        false
    }

    /// Moves an entity that is not a player by one physics step. It runs on the server, and on each
    /// client that [predicts](Self::predict) the entity.
    fn step_entity(&self, ctx: &mut EntityContext<'_, Self>) {
        ctx.note_unused();
    }

    /// Whether a player's client predicts an entity and, if so, the state that it is sent for that.
    /// Leave out of it what the player must not know. Server only, but for a client's own spawns.
    ///
    /// For the player's own entity, it puts the [view](Self::view) on the predicted timeline. It is
    /// not asked about other players, nor about entities that the player [cannot see](Self::can_see).
    fn predict(&self, entity: &Entity<Self>, by: Predictor) -> Option<Self::Entity> {
        None
    }

    /// Whom an entity blocks, carries and is pushed by. One with no collider passes through all
    /// others. It takes effect in [`step_body`](crate::Context::step_body). Predicted.
    fn collider(&self, entity: &Entity<Self>) -> Option<Collider> {
        None
    }

    /// Lists the lifts and pushers as they stand at `time`, always in the same order. Predicted.
    ///
    /// They depend on nothing else, so they cost no bandwidth. For one that a switch starts, keep
    /// the time of its start in the global state.
    fn platforms(&self, global: &Self::Global, time: Duration, out: &mut Vec<Platform>) {}

    /// Moves what no client predicts by one physics step. Server only.
    fn step_world(&self, world: &mut World<Self>) {}

    /// Ends a tick. Server only.
    fn tick(&self, world: &mut World<Self>) {}

    /// Runs after a player has entered the world: new, returning or from another room. Server only.
    fn join(&self, world: &mut World<Self>, player: PlayerId) {}

    /// Runs before a player leaves the world, for another room too. Server only.
    fn leave(&self, world: &mut World<Self>, player: PlayerId) {}

    /// Names the room for a player who is joining the game, and may add it first. `last` is the
    /// room in which it left, if its state is saved. Server only.
    ///
    /// In any other than the last, the player has its saved state in a body from
    /// [`new_player`](Self::new_player).
    fn choose_room(&self, rooms: &mut Rooms<Self>, name: &str, last: Option<&str>) -> String {
        last.unwrap_or(MAIN_ROOM).to_owned()
    }

    /// Whether a room with no player takes part in the next tick. If not, it sleeps, and costs no
    /// time until something enters it or [changes](Rooms::get_mut) it. Server only.
    fn stays_awake(&self, world: &World<Self>) -> bool {
        world.room() == MAIN_ROOM
    }

    /// Adds the game's console commands. They are recorded in replays.
    fn commands(&self, commands: &mut Commands<World<Self>>) {}

    /// Brings one value from a file of an earlier [`DATA_VERSION`](Self::DATA_VERSION) up to date,
    /// with [`OldValue::convert`]. A value that is left alone is read as it is.
    ///
    /// By default such files are refused, because old bytes could pass for other values.
    fn migrate(&self, old: &mut OldValue) -> Result<(), Box<dyn std::error::Error>> {
        Err("the game has no migration".into())
    }
}
