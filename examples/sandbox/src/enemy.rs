use std::ops::RangeInclusive;

use tilewire::{Aabb, Body, Decode, Encode, EntityId, MoveOptions, Terrain, World};

use crate::dice::Dice;
use crate::moment::Moment;
use crate::neighbours::{around, precedence};
use crate::rules::falling_body;
use crate::{Sandbox, Thing};

const SIGHT_TILES: [f32; 2] = [16.0, 10.0];
const STUN_MILLIS: u32 = 350;
const CRAWL_SPEED: f32 = 0.8;
const HOP_SPEED: f32 = 5.0;
const FLYING_SPEED: f32 = 5.0;

/// A kind of enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Species {
    /// It crawls and hops.
    Slime,
    /// It flutters, in caves and at night.
    Bat,
}

/// A creature that hurts the players whom it touches.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Enemy {
    pub(crate) species: Species,
    pub(crate) health: u8,
    /// Whether it reels from a hit, and so can neither hurt nor be hurt.
    pub(crate) is_stunned: bool,
    /// When it was last wanted: by a player in its area, or to keep up a fixed number.
    pub(crate) met_at: Moment,
    /// From -1, to the left, to 1.
    heading: f32,
    turns_at: Moment,
}

impl Species {
    /// Its health when it is unhurt.
    pub fn max_health(self) -> u8 {
        match self {
            Self::Slime => 6,
            Self::Bat => 3,
        }
    }

    pub(crate) fn damage(self) -> u8 {
        match self {
            Self::Slime => 3,
            Self::Bat => 2,
        }
    }

    pub(crate) fn body(self, feet: [f64; 2]) -> Body {
        match self {
            Self::Slime => falling_body(feet, [1.0, 0.75]),
            Self::Bat => falling_body(feet, [0.75, 0.5]).with_acceleration([0.0; 2]),
        }
    }
}

impl Enemy {
    pub(crate) fn new(species: Species, now: Moment) -> Self {
        Self {
            species,
            health: species.max_health(),
            is_stunned: false,
            met_at: now,
            heading: 0.0,
            turns_at: now,
        }
    }

    pub(crate) fn wound(&mut self, damage: u8, now: Moment) {
        self.health = self.health.saturating_sub(damage);
        self.is_stunned = true;
        self.turns_at = now.plus_millis(STUN_MILLIS);
    }

    pub(crate) fn is_due_to_turn(&self, now: Moment) -> bool {
        now >= self.turns_at
    }

    pub(crate) fn keep_going(&self, body: &mut Body) {
        if self.species == Species::Slime && !self.is_stunned {
            let is_crawling = body.on_floor() && body.velocity()[1] <= 0.0;
            let speed = if is_crawling { CRAWL_SPEED } else { HOP_SPEED };
            body.set_velocity_x(self.heading * speed);
        }
    }

    fn turn(&mut self, body: &mut Body, prey: Option<[f32; 2]>, dice: &mut Dice) {
        let [x, y] = prey.unwrap_or_else(|| [dice.signed(), dice.signed()]);
        self.heading = if x < 0.0 { -1.0 } else { 1.0 };
        match self.species {
            Species::Slime if body.on_floor() => body.set_velocity_y(15.0 + 3.0 * dice.signed()),
            Species::Slime => {}
            Species::Bat => {
                let flutter = |way: f32| way.clamp(-0.7, 0.7) + 0.5 * dice.signed();
                body.set_velocity([x, y].map(flutter).map(|part| part * FLYING_SPEED));
            }
        }
    }

    pub(crate) fn step(&self, terrain: &Terrain<Sandbox>, body: &mut Body) {
        let options = MoveOptions::new().drop_through(self.species == Species::Bat);
        // The map's solid border keeps every move in range.
        terrain.step_body(body, &options).ok();
    }
}

/// The rows from which a player may be in sight. Most of a world lies deeper.
pub(crate) fn hunting_rows(world: &World<Sandbox>) -> RangeInclusive<i32> {
    let (players, reach) = (world.entities.players(), SIGHT_TILES[1] as i32 + 1);
    let rows = players.map(|player| player.body.aabb().center().tile().y);
    rows.fold(RangeInclusive::new(i32::MAX, i32::MIN), |all, row| {
        (row - reach).min(*all.start())..=(row + reach).max(*all.end())
    })
}

/// Has an enemy choose its way anew.
pub(crate) fn think(
    world: &mut World<Sandbox>,
    id: EntityId,
    hunting_rows: &RangeInclusive<i32>,
) -> Option<()> {
    let aabb = world.entities.get(id)?.body.aabb();
    let may_see_prey = hunting_rows.contains(&aabb.center().tile().y);
    let prey = may_see_prey.then(|| way_to_prey(world, aabb)).flatten();
    let (now, dice) = (Moment::now(world.clock()), &mut world.server_only.dice);
    let entity = world.entities.get_mut(id)?;
    if let Thing::Enemy(enemy) = &mut entity.state {
        enemy.is_stunned = false;
        enemy.turn(&mut entity.body, prey, dice);
        enemy.turns_at = now.plus_millis(match enemy.species {
            Species::Slime => dice.within(900..1800) as u32,
            Species::Bat => dice.within(250..600) as u32,
        });
        enemy.keep_going(&mut entity.body);
    }
    Some(())
}

/// The way to the nearest living player in sight.
fn way_to_prey(world: &World<Sandbox>, from: Aabb) -> Option<[f32; 2]> {
    let in_sight = around(world, from, SIGHT_TILES).filter_map(|(found, way)| {
        let miner = &world.entities.player(found.player?)?.player()?.owned;
        let distance = way[0].abs() + way[1].abs();
        (miner.is_alive()).then(|| (distance, precedence(found.id, found.aabb), way))
    });
    let nearest = in_sight.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    nearest.map(|(.., way)| way)
}
