use tilewire::{Body, Decode, Encode, Entity};

use crate::digging::Dig;
use crate::{Crack, Item, Miner, Sandbox, Species, Thing};

/// What clients see of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum View {
    /// A player.
    Miner(MinerView),
    /// Items on the ground.
    Drop(Item),
    /// An enemy.
    Enemy {
        /// Its kind.
        species: Species,
        /// What is left of [`Species::max_health`].
        health: u8,
        /// Whether it was just hit.
        is_stunned: bool,
    },
}

/// What everyone sees of a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct MinerView {
    /// What its legs do.
    pub gait: Gait,
    /// Which way it looks.
    pub faces_left: bool,
    /// Whether it digs or fights.
    pub is_swinging: bool,
    /// Whether it was just hit, or has just respawned.
    pub is_shielded: bool,
    /// What is in its hand.
    pub held: Option<Item>,
    /// The tile that it digs.
    pub crack: Option<Crack>,
}

/// How a player moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Gait {
    Standing,
    Running,
    Airborne,
    Dead,
}

impl View {
    pub(crate) fn of(entity: &Entity<Sandbox>) -> Self {
        match &entity.state {
            Thing::Miner => {
                let player = entity.player().expect("only players are miners");
                Self::Miner(MinerView::of(&entity.body, &player.owned))
            }
            Thing::Drop(drop) => Self::Drop(drop.stack.item),
            Thing::Enemy(enemy) => Self::Enemy {
                species: enemy.species,
                health: enemy.health,
                is_stunned: enemy.is_stunned,
            },
        }
    }
}

impl MinerView {
    /// A client calls this with its predicted state, to show its own player without delay.
    pub fn of(body: &Body, miner: &Miner) -> Self {
        let gait = match body.on_floor() {
            _ if !miner.is_alive() => Gait::Dead,
            false => Gait::Airborne,
            true if body.velocity()[0].abs() > 0.5 => Gait::Running,
            true => Gait::Standing,
        };
        let held = match miner.is_swinging {
            true => miner.inventory.best_pickaxe().map(Item::Pickaxe),
            false => miner.inventory.get(miner.slot).map(|stack| stack.item),
        };
        Self {
            gait,
            faces_left: miner.faces_left,
            is_swinging: miner.is_swinging,
            is_shielded: miner.is_shielded,
            held,
            crack: miner.dig.map(Dig::crack),
        }
    }
}
