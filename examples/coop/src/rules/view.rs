//! What clients see of an entity.

use tilewire::{Decode, Encode, Entity};

use super::{Coop, Thing};

/// What is drawn of an entity.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum View {
    /// A player's pose, and whether it faces left.
    Hero(Pose, bool),
    /// Anything else.
    Thing(Thing),
}

/// What a player is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Pose {
    Standing,
    Running,
    Airborne,
    Climbing,
}

pub(super) fn of(entity: &Entity<Coop>) -> View {
    let Some(hero) = entity.player().map(|player| &player.owned) else {
        let mut thing = entity.state.clone();
        // A view is sent whenever it changes, so timers are shown in whole seconds.
        if let Thing::Ball { life: timer } | Thing::Beetle { daze: timer, .. } = &mut thing {
            *timer = timer.ceil();
        }
        return View::Thing(thing);
    };
    let pose = match entity.body {
        _ if hero.is_climbing => Pose::Climbing,
        body if !body.on_floor() => Pose::Airborne,
        body if body.velocity()[0] != 0.0 => Pose::Running,
        _ => Pose::Standing,
    };
    View::Hero(pose, hero.faces_left)
}
