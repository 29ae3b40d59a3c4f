//! A player's health, death and return.

use tilewire::collide::{Offset, Size};
use tilewire::{Aabb, Body, Decode, Encode, Entity, PlayerId, World};

use crate::game::now;
use crate::{Arena, Event, Millis, Thing, Weapon, movement, round};

/// A player's health at the start.
pub const MAX_HEALTH: u8 = 100;
const RESPAWN_DELAY: Millis = 3000;
/// Longer than the longest rewind, so that a shot at a player's last life cannot hurt the next.
const SHIELD_TIME: Millis = 1000;
const STARTING_AMMO: u8 = 2;

/// A player's box.
pub fn fighter_size() -> Size {
    Size::from_tiles(0.75, 1.75).expect("a valid size")
}

/// The part of a player that only the server decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Fighter {
    /// It is dead at 0.
    pub health: u8,
    pub(crate) shield_ends_at: Option<Millis>,
    /// Its box at the start of this physics step.
    was_at: Aabb,
}

/// The part of a player that its client predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Loadout {
    /// The railgun's ammunition.
    pub slugs: u8,
    /// The grenades in hand.
    pub grenades: u8,
    /// While it is dead, when it comes back.
    pub respawn_at: Option<Millis>,
    /// When each [`Weapon`] can fire next.
    pub(crate) ready_at: [Millis; 3],
    pub(crate) jumps_left: u8,
    pub(crate) press_is_spent: bool,
}

impl Loadout {
    pub(crate) fn restocked(self) -> Self {
        Self {
            slugs: STARTING_AMMO,
            grenades: STARTING_AMMO,
            respawn_at: None,
            ..self
        }
    }
}

/// A living player, and its move in this physics step.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) player: PlayerId,
    pub(crate) start: Aabb,
    pub(crate) motion: Offset,
}

pub(crate) fn targets(world: &World<Arena>) -> impl Iterator<Item = Target> {
    world.entities.players().filter_map(|entity| {
        let Thing::Fighter(fighter) = entity.state else {
            return None;
        };
        (fighter.health > 0).then_some(Target {
            player: entity.player()?.id(),
            start: fighter.was_at,
            motion: entity.body.position() - fighter.was_at.position(),
        })
    })
}

/// Damage on its way to a player.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wound {
    pub(crate) victim: PlayerId,
    pub(crate) by: PlayerId,
    pub(crate) weapon: Weapon,
    pub(crate) damage: u8,
}

impl Wound {
    pub(crate) fn inflict(self, world: &mut World<Arena>) {
        let Self { victim, by, .. } = self;
        let Some(entity) = world.entities.player_mut(victim) else {
            return;
        };
        let id = entity.id();
        if let Thing::Fighter(fighter) = &mut entity.state
            && fighter.health > 0
            && fighter.shield_ends_at.is_none()
            && world.global.round.on_break.is_none()
        {
            let damage = self.damage.min(fighter.health);
            fighter.health -= damage;
            world.events.about(id, Event::Hurt { victim, by, damage });
            if fighter.health == 0 {
                self.kill(world);
            }
        }
    }

    fn kill(self, world: &mut World<Arena>) {
        let Self { victim, by, .. } = self;
        let respawn_at = now(world.clock()) + RESPAWN_DELAY;
        if let Some(entity) = world.entities.player_mut(victim) {
            entity.body.set_velocity([0.0; 2]);
            world.events.to_all(Event::Killed {
                victim,
                by,
                weapon: self.weapon,
                at: entity.body.aabb().center(),
            });
            if let Some(player) = entity.player_mut() {
                player.owned.respawn_at = Some(respawn_at);
            }
        }
        world.global.scoreboard.count_kill(victim, by);
        round::end_if_won(world);
    }
}

/// A player at the spawn that is farthest from the living. Of equals, it takes the first.
pub(crate) fn fresh(world: &World<Arena>) -> (Body, Thing) {
    let clearance = |spawn: &&Aabb| {
        let gaps = targets(world).map(|other| other.start.position() - spawn.position());
        gaps.map(|gap| gap.to_units().map(i64::abs).iter().sum::<i64>())
            .min()
    };
    let spawns = world.server_only.spawns.iter().rev();
    let spawn = *spawns.max_by_key(clearance).expect("a layout has a spawn");
    let fighter = Fighter {
        health: MAX_HEALTH,
        shield_ends_at: Some(now(world.clock()) + SHIELD_TIME),
        was_at: spawn,
    };
    (movement::body_at(spawn), Thing::Fighter(fighter))
}

/// A player who comes back in another match has not moved there from where it left.
pub(crate) fn arrive(world: &mut World<Arena>, player: PlayerId) {
    if let Some(entity) = world.entities.player_mut(player)
        && let Thing::Fighter(fighter) = &mut entity.state
    {
        fighter.was_at = entity.body.aabb();
    }
}

pub(crate) fn finish_step(world: &mut World<Arena>) {
    let now = now(world.clock());
    for entity in world.entities.iter_mut() {
        if let Thing::Fighter(fighter) = &mut entity.state {
            fighter.was_at = entity.body.aabb();
            fighter.shield_ends_at.take_if(|end| *end <= now);
        }
    }
}

pub(crate) fn respawn(world: &mut World<Arena>) {
    let now = now(world.clock());
    let players = world.entities.players().filter_map(Entity::player);
    let due = players.filter(|player| {
        let respawn_at = player.owned.respawn_at;
        respawn_at.is_some_and(|time| time <= now || player.input().respawn)
    });
    for id in due.map(|player| player.id()).collect::<Vec<_>>() {
        let fresh = fresh(world);
        if let Some(entity) = world.entities.player_mut(id) {
            (entity.body, entity.state) = fresh;
            if let Some(player) = entity.player_mut() {
                player.owned = player.owned.restocked();
            }
        }
    }
}
