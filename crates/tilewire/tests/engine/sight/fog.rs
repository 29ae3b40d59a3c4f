//! A top-down game with teams, cloaks and a wall to hide behind.

use std::cell::Cell;

use tilewire::collide::{Position, Ray, Response};
use tilewire::{
    Aabb, Applicant, Body, Collider, Decode, Denied, Encode, Entity, EntityId, Game, MoveOptions,
    PlayerContext, PlayerId, Predictor, Rates, Rooms, Server, Shape, TileMap, World,
};

/// The wall fills this column, in the rows below `WALL_END`.
const WALL_X: i32 = 110;
const WALL_END: i32 = 40;
/// What is on this team is solid, and predicted.
pub(super) const CRATES: u8 = b'#';

thread_local! {
    /// How often `can_hear` has been asked.
    pub(super) static HEARINGS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone)]
pub(super) struct Fog;

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub(super) struct Thing {
    /// For a player, the first letter of its name.
    pub(super) team: u8,
    pub(super) is_cloaked: bool,
    pub(super) charge: u8,
}

#[derive(Clone, Debug, Encode, Decode)]
pub(super) enum Action {
    Cloak(bool),
    Charge(u8),
    Warp([f64; 2]),
    Bang,
    TellTeam,
    Shoot([f64; 2]),
    Enter(String),
    /// To one player, or to all.
    Say(Option<PlayerId>, String),
    Destroy(EntityId),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(super) enum Event {
    Step([f64; 2]),
    Charged(u8),
    Bang([f64; 2]),
    ToTeam(u8),
    Hit(EntityId),
    Said(String),
}

impl Fog {
    pub(super) fn world(self) -> World<Self> {
        let mut tiles = TileMap::new([600, 64], 1).unwrap();
        tiles.fill(WALL_X..WALL_X + 1, 0..WALL_END, 1);
        World::new(self, tiles)
    }

    pub(super) fn server() -> Server<Self> {
        Server::new(Self.world(), rates())
    }
}

/// Three ticks to an update.
pub(super) fn rates() -> Rates {
    Rates::new(60, 60, 20).unwrap()
}

pub(super) fn body_at([x, y]: [f64; 2]) -> Body {
    Body::new(Aabb::from_tiles(x, y, 0.5, 0.5).unwrap())
}

/// Adds a ball of no team to the main room.
pub(super) fn throw(server: &mut Server<Fog>, body: Body) -> EntityId {
    server.edit(|rooms| {
        let entities = &mut rooms.get_mut("main").unwrap().entities;
        entities.spawn(body, Thing::default()).id()
    })
}

fn position([x, y]: [f64; 2]) -> Position {
    Position::from_tiles(x, y).unwrap()
}

fn is_in_sight(world: &World<Fog>, viewer: &Entity<Fog>, at: Position) -> bool {
    Ray::new(viewer.body.position(), at).has_line_of_sight(&world.terrain) == Ok(true)
}

impl Game for Fog {
    const NAME: &str = "fog";

    type Tile = u8;
    /// A velocity.
    type Input = [i8; 2];
    type Action = Action;
    type Event = Event;
    type Entity = Thing;
    type View = Thing;
    /// The team again.
    type Owned = u8;
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys(_: &mut [i8; 2]) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, Thing, u8) {
        (body_at([100.0, 20.0]), Thing::default(), 0)
    }

    fn join(&self, world: &mut World<Self>, player: PlayerId) {
        let entity = world.entities.player_mut(player).unwrap();
        let team = entity.player().unwrap().name().as_bytes()[0];
        (entity.state.team, entity.player_mut().unwrap().owned) = (team, team);
        if world.room() == "hall" {
            world.events.to_player(player, Event::ToTeam(team));
        }
    }

    fn leave(&self, world: &mut World<Self>, player: PlayerId) {
        if world.entities.player(player).unwrap().state.team == b'z' {
            world.events.to_all(Event::ToTeam(b'b'));
        }
    }

    fn view(&self, entity: &Entity<Self>) -> Thing {
        entity.state
    }

    fn is_ballistic(&self, entity: &Entity<Self>) -> bool {
        entity.player().is_none()
    }

    fn collider(&self, entity: &Entity<Self>) -> Option<Collider> {
        (entity.state.team == CRATES).then_some(Collider::PUSHABLE)
    }

    fn predict(&self, entity: &Entity<Self>, _: Predictor) -> Option<Thing> {
        (entity.state.team == CRATES).then_some(entity.state)
    }

    fn can_see(&self, world: &World<Self>, viewer: &Entity<Self>, entity: &Entity<Self>) -> bool {
        entity.state.team == viewer.state.team
            || (!entity.state.is_cloaked && is_in_sight(world, viewer, entity.body.position()))
    }

    /// The team, and whatever has a full charge.
    fn distant_entities(
        &self,
        world: &World<Self>,
        viewer: &Entity<Self>,
        out: &mut Vec<EntityId>,
    ) {
        let is_listed =
            |it: &&Entity<Self>| it.state.team == viewer.state.team || it.state.charge == u8::MAX;
        out.extend(world.entities.iter().filter(is_listed).map(Entity::id));
        out.reverse();
    }

    fn can_hear(&self, world: &World<Self>, listener: &Entity<Self>, event: &Event) -> bool {
        HEARINGS.set(HEARINGS.get() + 1);
        match *event {
            Event::Bang(at) => is_in_sight(world, listener, position(at)),
            Event::ToTeam(team) => listener.state.team == team,
            _ => true,
        }
    }

    fn is_chat(action: &Action) -> bool {
        matches!(action, Action::Say(..))
    }

    fn admits_spectator(&self, _: &Rooms<Self>, who: &Applicant<'_>) -> bool {
        (who.name != "snoop" || who.is_host) && (who.name != "referee" || !who.is_guest)
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, input: &[i8; 2]) {
        ctx.body_mut().set_velocity(input.map(f32::from));
        ctx.step_body(&MoveOptions::new()).unwrap();
        if *input != [0, 0] {
            ctx.emit(Event::Step(ctx.body().position().to_tiles()));
        }
    }

    fn step_world(&self, world: &mut World<Self>) {
        let options = MoveOptions::new().response(Response::Bounce(0.5));
        world.step_entities(|terrain, ball| {
            terrain.step_body(&mut ball.body, &options).unwrap();
        });
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, action: &Action) -> Result<(), Denied> {
        let player = ctx.player();
        let Some(world) = ctx.server() else {
            return Ok(());
        };
        let own = world.entities.player_mut(player).ok_or(Denied)?;
        let at = own.body.position();
        match *action {
            Action::Cloak(is_on) => own.state.is_cloaked = is_on,
            Action::Charge(charge) => {
                own.state.charge = charge;
                world.events.about(own.id(), Event::Charged(charge));
            }
            Action::Warp(to) => own.body = body_at(to),
            Action::Bang => world.events.near(at, Event::Bang(at.to_tiles())),
            Action::TellTeam => world.events.to_all(Event::ToTeam(own.state.team)),
            Action::Shoot(at) => {
                let hit = (world.as_seen_by(player)).find(|(_, aabb)| aabb.contains(position(at)));
                let target = hit.ok_or(Denied)?.0.id();
                world.events.to_player(player, Event::Hit(target));
            }
            Action::Say(to, ref text) => match to {
                Some(to) => world.events.to_player(to, Event::Said(text.clone())),
                None => world.events.to_all(Event::Said(text.clone())),
            },
            Action::Destroy(id) => {
                world.events.about(id, Event::Hit(id));
                world.entities.get_mut(id).ok_or(Denied)?.despawn();
            }
            Action::Enter(ref room) => {
                let room = room.clone();
                world.with_rooms(move |rooms| rooms.move_player(player, &room, at).map(drop));
            }
        }
        Ok(())
    }
}
