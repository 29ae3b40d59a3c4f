use tilewire::{Decode, Encode, Entity, World};

use crate::game::now;
use crate::{Arena, MAX_HEALTH, Millis, Thing};

/// The most slugs that a player carries, and the most grenades.
pub const MAX_AMMO: u8 = 6;
const AMMO_IN_A_PICKUP: u8 = 3;
const HEALTH_IN_A_PICKUP: u8 = 50;
const RESTOCK_TIME: Millis = 10_000;

/// What a pickup gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Supply {
    /// Health.
    Health,
    /// Ammunition for the railgun.
    Slugs,
    /// Grenades.
    Grenades,
}

impl Supply {
    /// Whether `taker` is a living player with a use for it.
    fn give_to(self, taker: &mut Entity<Arena>) -> bool {
        let top_up = |stock: &mut u8, amount: u8, most: u8| {
            std::mem::replace(stock, stock.saturating_add(amount).min(most)) < most
        };
        let Thing::Fighter(fighter) = &mut taker.state else {
            return false;
        };
        match self {
            _ if fighter.health == 0 => false,
            Self::Health => top_up(&mut fighter.health, HEALTH_IN_A_PICKUP, MAX_HEALTH),
            Self::Slugs => (taker.player_mut())
                .is_some_and(|p| top_up(&mut p.owned.slugs, AMMO_IN_A_PICKUP, MAX_AMMO)),
            Self::Grenades => (taker.player_mut())
                .is_some_and(|p| top_up(&mut p.owned.grenades, AMMO_IN_A_PICKUP, MAX_AMMO)),
        }
    }
}

pub(crate) fn tick(world: &mut World<Arena>) {
    let now = now(world.clock());
    let (mut players, others): (Vec<_>, Vec<_>) =
        (world.entities.iter_mut()).partition(|entity| entity.player().is_some());
    for entity in others {
        match entity.state {
            Thing::Restocking { supply, ready_at } if ready_at <= now => {
                entity.state = Thing::Pickup(supply);
            }
            Thing::Pickup(supply) => {
                let aabb = entity.body.aabb();
                let mut touching = players.iter_mut().filter(|p| p.body.aabb().overlaps(aabb));
                if touching.any(|player| supply.give_to(player)) {
                    let ready_at = now + RESTOCK_TIME;
                    entity.state = Thing::Restocking { supply, ready_at };
                }
            }
            _ => {}
        }
    }
}
