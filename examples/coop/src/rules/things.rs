//! All that is not a player: how it collides, how it moves, and what opens a gate.

use tilewire::collide::{Offset, Response, TilePos, Tiles};
use tilewire::{Aabb, Body, Collider, Decode, Encode, EntityContext, EntityId};
use tilewire::{MoveOptions, Shape, World};

use super::Coop;

pub(super) const GRAVITY: f32 = 60.0;
/// How long a beetle lies on its back.
pub(super) const DAZE: f32 = 5.0;
const BEETLE_SPEED: f32 = 2.0;

const HEROES: u32 = 1;
const CRATES: u32 = 2;
const SMALL_THINGS: u32 = 4;

/// An entity's state.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[expect(missing_docs, reason = "a variant's line covers its fields")]
pub enum Thing {
    /// A player.
    Hero,
    /// It can be pushed, and knows where it began.
    Crate(Aabb),
    /// What players throw, with the seconds that it has left.
    Ball { life: f32 },
    /// It walks to and fro and hurts, unless it is dazed.
    Beetle { faces_left: bool, daze: f32 },
    /// It is there to be found.
    Gem,
    /// It is on while a player or a crate is on it.
    Switch(bool),
    /// It stays on once a ball has hit it.
    Bell(bool),
    /// It is open while all of its switches and bells are on.
    Gate { needs: Vec<EntityId>, is_open: bool },
    /// It leads to a place in another room.
    Door { room: String, arrival: Aabb },
    /// A level's border with another, and how far that moves a player's box.
    Edge { room: String, shift: Offset },
    /// The goal.
    Flag,
}

impl Thing {
    pub(super) fn collider(&self) -> Option<Collider> {
        let passive = Collider::PASSIVE;
        match self {
            // Players walk through each other, so that nobody can block a ladder or a door.
            Self::Hero => Some(passive.on(HEROES).solid_to(CRATES).one_way_to(HEROES)),
            Self::Crate(_) => Some(Collider::SOLID.on(CRATES).pushed_by(HEROES | CRATES)),
            Self::Ball { .. } | Self::Beetle { .. } => Some(passive.on(SMALL_THINGS)),
            Self::Gate { is_open: false, .. } => Some(Collider::SOLID),
            _ => None,
        }
    }
}

pub(crate) fn falling(aabb: Aabb) -> Body {
    let body = Body::new(aabb).with_acceleration([0.0, GRAVITY]);
    body.with_terminal_speed(22.0)
}

/// Takes a step off a timer, and says whether it had run out before.
pub(super) fn count_down(seconds: &mut f32, dt: f32) -> bool {
    let rest = if *seconds > dt { *seconds - dt } else { 0.0 };
    std::mem::replace(seconds, rest) == 0.0
}

pub(super) fn step(ctx: &mut EntityContext<Coop>) {
    let dt = ctx.clock().step_dt();
    match ctx.state_mut() {
        Thing::Crate(_) => _ = ctx.step_body(&MoveOptions::new().ground_snap(0.3)),
        Thing::Ball { life } => match count_down(life, dt) {
            true => ctx.despawn(),
            false => fly(ctx),
        },
        Thing::Beetle { .. } => crawl(ctx, dt),
        _ => {}
    }
}

fn fly(ctx: &mut EntityContext<Coop>) {
    _ = ctx.step_body(&MoveOptions::new().response(Response::Bounce(0.6)));
    for found in ctx.near(ctx.body().aabb()) {
        match ctx.entity_mut(found.id).map(|entity| &mut entity.state) {
            Some(Thing::Beetle { daze, .. }) => *daze = DAZE,
            Some(Thing::Bell(is_on)) => *is_on = true,
            _ => continue,
        }
        ctx.despawn();
    }
}

/// A beetle turns round at a wall and at a ledge.
fn crawl(ctx: &mut EntityContext<Coop>, dt: f32) {
    let (body, Thing::Beetle { faces_left, daze }, terrain) = ctx.split() else {
        return;
    };
    let [[left, _], [right, feet]] = [body.position(), body.aabb().max()].map(|it| it.to_tiles());
    let nose = if *faces_left { left } else { right };
    let ground = TilePos::new(nose.floor() as i32, (feet + 0.5) as i32);
    let is_at_ledge = body.on_floor() && terrain.shape(ground) == Shape::EMPTY;
    let is_stopped = body.on_wall() && body.velocity()[0] == 0.0;
    let is_awake = count_down(daze, dt);
    *faces_left ^= is_awake && (is_at_ledge || is_stopped);
    let speed = if is_awake { BEETLE_SPEED } else { 0.0 };
    body.set_velocity_x(if *faces_left { -speed } else { speed });
    _ = ctx.step_body(&MoveOptions::new().ground_snap(0.3));
}

pub(super) fn work_switches(world: &mut World<Coop>) {
    let is_heavy = |it: &Thing| matches!(it, Thing::Hero | Thing::Crate(_));
    let mut changes = Vec::new();
    for entity in world.entities.iter() {
        let is_weighed = || any_in(world, entity.body.aabb(), is_heavy);
        let wanted = match &entity.state {
            Thing::Switch(_) => is_weighed(),
            // A gate does not close on anyone.
            Thing::Gate { needs, is_open } => {
                let mut all = needs.iter().filter_map(|&id| world.entities.get(id));
                let is_on = |it: &Thing| matches!(it, Thing::Switch(true) | Thing::Bell(true));
                all.all(|it| is_on(&it.state)) || *is_open && is_weighed()
            }
            _ => continue,
        };
        changes.push((entity.id(), wanted));
    }
    for (id, wanted) in changes {
        if let Some(Thing::Switch(is_on) | Thing::Gate { is_open: is_on, .. }) =
            world.entities.get_mut(id).map(|entity| &mut entity.state)
        {
            *is_on = wanted;
        }
    }
}

pub(super) fn put_crates_back(world: &mut World<Coop>) {
    let is_switch = |it: &Thing| matches!(it, Thing::Switch(_));
    for id in Vec::from_iter(world.entities.iter().map(|entity| entity.id())) {
        if let Some(entity) = world.entities.get(id)
            && let Thing::Crate(home) = entity.state
            && !any_in(world, entity.body.aabb(), is_switch)
        {
            world.entities.get_mut(id).expect("it was just found").body = falling(home);
        }
    }
}

fn any_in(world: &World<Coop>, region: Aabb, is_wanted: impl Fn(&Thing) -> bool) -> bool {
    let mut near = world.near(region).into_iter();
    near.any(|found| (world.entities.get(found.id)).is_some_and(|it| is_wanted(&it.state)))
}
