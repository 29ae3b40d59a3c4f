//! What clients are told.

use tilewire::collide::Position;
use tilewire::{Decode, Encode, Entity, PlayerId};

use crate::{Arena, CoarseAim, Supply, Thing, Weapon};

/// An entity, as clients have it. It has no timers, so it seldom changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum View {
    /// A blaster's shot.
    Bullet { owner: PlayerId, aim: CoarseAim },
    /// Where a bullet has just hit.
    Spark,
    /// A grenade.
    Grenade,
    /// A player, who is dead if it has no health.
    Fighter {
        aim: CoarseAim,
        health: u8,
        shielded: bool,
    },
    /// A place that gives a supply.
    Pickup { supply: Supply, stocked: bool },
}

impl View {
    pub(crate) fn of(entity: &Entity<Arena>) -> Self {
        let pickup = |supply, stocked| Self::Pickup { supply, stocked };
        match entity.state {
            Thing::Bullet { owner, aim, .. } => Self::Bullet {
                owner,
                aim: aim.coarse(),
            },
            Thing::Spark { .. } => Self::Spark,
            Thing::Grenade { .. } => Self::Grenade,
            Thing::Fighter(fighter) => Self::Fighter {
                aim: (entity.player()).map_or(CoarseAim::default(), |p| p.input().aim.coarse()),
                health: fighter.health,
                shielded: fighter.shield_ends_at.is_some(),
            },
            Thing::Pickup(supply) => pickup(supply, true),
            Thing::Restocking { supply, .. } => pickup(supply, false),
        }
    }
}

/// What happens once.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Event {
    /// A blaster was fired. Predicted.
    Shot { by: PlayerId },
    /// A railgun was fired. Predicted.
    Beam {
        by: PlayerId,
        from: Position,
        to: Position,
    },
    /// A grenade went off.
    Blast { at: Position },
    /// A player lost health.
    Hurt {
        victim: PlayerId,
        by: PlayerId,
        damage: u8,
    },
    /// A player died.
    Killed {
        victim: PlayerId,
        by: PlayerId,
        weapon: Weapon,
        at: Position,
    },
    /// A player won the round.
    Won { winner: PlayerId },
    /// A player said something. The text has no control characters.
    Chat { from: PlayerId, text: String },
}
