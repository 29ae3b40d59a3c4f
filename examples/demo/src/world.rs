//! The rules. All of them run once per physics step, and none knows of ticks or of the network.

use std::collections::VecDeque;

use fastrand::Rng;
use tilewire_codec::{TileSet, encode};
use tilewire_collide::{
    Aabb, Body, MoveOptions, Offset, Shape, Size, TilePos, Tiles, overlap, sweep,
};
use tilewire_kit::Level;
use tilewire_tick::Rates;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::protocol::{Input, tile_id};

// In tiles and seconds. Levels have y growing downwards.
const GRAVITY: f32 = 70.0;
const RUN_SPEED: f32 = 8.0;
const JUMP_SPEED: f32 = 22.0;
const BULLET_SPEED: f32 = 120.0;
const BULLET_SIZE: f64 = 0.125;
const REGROW_SECONDS: u64 = 4;
const WALK: MoveOptions = MoveOptions::new().step_up(0.5).ground_snap(0.5);

pub(crate) fn player_size() -> Size {
    Size::from_tiles(0.75, 1.75).expect("the size is in range")
}

pub(crate) struct World {
    pub(crate) level: Level,
    /// In the order of their ids.
    pub(crate) players: Vec<Body>,
    pub(crate) bullets: Vec<Bullet>,
    /// Tile changes that the clients have not been told of.
    pub(crate) edits: Vec<TileSet>,
    pub(crate) totals: Totals,
    /// The oldest first.
    holes: VecDeque<Hole>,
    random: Rng,
    rates: Rates,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) steps: u64,
    pub(crate) shots: u64,
    pub(crate) bodies_in_walls: u64,
    pub(crate) distance_travelled: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Bullet {
    pub(crate) aabb: Aabb,
    per_step: Offset,
}

#[derive(Clone, Copy)]
struct Hole {
    tile: TilePos,
    shape: Shape,
    regrows_at_step: u64,
}

impl World {
    /// `level` must have a spawn, as every level that the kit loads has.
    pub(crate) fn new(level: Level, players: usize, rates: Rates, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut spawns = level.spawns(player_size());
        spawns.sort_by_cached_key(|_| random.u64(..));
        let spawn = |&aabb| Body::new(aabb).with_acceleration([0.0, GRAVITY]);
        Self {
            players: spawns.iter().cycle().take(players).map(spawn).collect(),
            level,
            bullets: Vec::new(),
            edits: Vec::new(),
            totals: Totals::default(),
            holes: VecDeque::new(),
            random,
            rates,
        }
    }

    /// Runs one physics step, with an input for each player.
    pub(crate) fn step(&mut self, inputs: impl Iterator<Item = Input>) -> Result {
        for (player, input) in inputs.enumerate() {
            let facing = if input.faces_left { -1 } else { 1 };
            self.move_player(player, input, facing)?;
            let aabb = self.players[player].aabb();
            if input.fire {
                self.fire(aabb, facing)?;
            }
            if input.dig {
                self.dig_beside(aabb, facing);
            }
        }
        self.move_bullets()?;
        self.regrow()?;
        self.totals.bodies_in_walls += self.count_bodies_in_walls()?;
        self.totals.steps += 1;
        Ok(())
    }

    /// Covers the players, the bullets and the tiles, and no count of ticks or steps.
    pub(crate) fn hash(&self) -> Result<u64> {
        let mut bytes = Vec::new();
        encode(&self.players, &mut bytes)?;
        for bullet in &self.bullets {
            encode(&(bullet.aabb, bullet.per_step), &mut bytes)?;
        }
        bytes.extend(
            self.level
                .positions()
                .map(|tile| tile_id(self.level.shape(tile)) as u8),
        );
        Ok(xxh3_64(&bytes))
    }

    fn move_player(&mut self, player: usize, input: Input, facing: i32) -> Result {
        let body = &mut self.players[player];
        body.set_velocity_x(if input.run {
            facing as f32 * RUN_SPEED
        } else {
            0.0
        });
        if input.jump && body.on_floor() {
            body.set_velocity_y(-JUMP_SPEED);
        }
        let start = body.position();
        body.step(&self.level, self.rates.step_dt(), &WALK)?;
        let [x, y] = (body.position() - start).to_tiles();
        self.totals.distance_travelled += (x * x + y * y).sqrt();
        Ok(())
    }

    /// A bullet starts inside its player, and so never inside a wall.
    fn fire(&mut self, player: Aabb, facing: i32) -> Result {
        let [x, y] = player.center().to_tiles();
        let reach = f64::from(BULLET_SPEED * self.rates.step_dt());
        let spread = f64::from(self.random.i32(-20..=20)) / 100.0;
        self.bullets.push(Bullet {
            aabb: Aabb::from_tiles(x, y, BULLET_SIZE, BULLET_SIZE)?,
            per_step: Offset::from_tiles(reach * f64::from(facing), reach * spread)?,
        });
        self.totals.shots += 1;
        Ok(())
    }

    /// A bullet ends at the first tile in its way, however fast it is, and breaks one in four.
    fn move_bullets(&mut self) -> Result {
        let mut flying = 0;
        for index in 0..self.bullets.len() {
            let Bullet { aabb, per_step } = self.bullets[index];
            if let Some(hit) = sweep(&self.level, aabb, per_step)? {
                if let Some(tile) = hit.contact().tile().filter(|_| self.random.u32(..4) == 0) {
                    self.dig(tile);
                }
            } else {
                self.bullets[flying] = Bullet {
                    aabb: aabb.moved_by(per_step)?,
                    per_step,
                };
                flying += 1;
            }
        }
        self.bullets.truncate(flying);
        Ok(())
    }

    /// Digs the first tile that is there: ahead of the head, of the legs, or of the floor.
    fn dig_beside(&mut self, player: Aabb, facing: i32) {
        let legs = player.center().tile();
        let mut ahead = [-1, 0, 1]
            .into_iter()
            .map(|down| TilePos::new(legs.x + facing, legs.y + down));
        if let Some(tile) = ahead.find(|&tile| self.level.shape(tile) != Shape::EMPTY) {
            self.dig(tile);
        }
    }

    fn dig(&mut self, tile: TilePos) {
        let shape = self.level.shape(tile);
        if self.set_tile(tile, Shape::EMPTY) {
            self.regrow_later(tile, shape);
        }
    }

    fn regrow_later(&mut self, tile: TilePos, shape: Shape) {
        let regrows_at_step =
            self.totals.steps + REGROW_SECONDS * u64::from(self.rates.physics_rate());
        self.holes.push_back(Hole {
            tile,
            shape,
            regrows_at_step,
        });
    }

    /// Dug tiles grow back, so that a long match still has a level. None grows over a body.
    fn regrow(&mut self) -> Result {
        while let Some(&Hole {
            tile,
            shape,
            regrows_at_step,
        }) = self.holes.front()
            && regrows_at_step <= self.totals.steps
        {
            self.holes.pop_front();
            let square = tile.aabb()?;
            if self.boxes().any(|aabb| aabb.overlaps(square)) {
                self.regrow_later(tile, shape);
            } else {
                self.set_tile(tile, shape);
            }
        }
        Ok(())
    }

    fn set_tile(&mut self, tile: TilePos, shape: Shape) -> bool {
        let changed = self.level.set(tile, shape);
        if changed {
            self.edits.push(TileSet {
                x: tile.x,
                y: tile.y,
                id: tile_id(shape),
            });
        }
        changed
    }

    fn boxes(&self) -> impl Iterator<Item = Aabb> {
        let bullets = self.bullets.iter().map(|bullet| bullet.aabb);
        self.players.iter().map(Body::aabb).chain(bullets)
    }

    fn count_bodies_in_walls(&self) -> Result<u64> {
        self.boxes()
            .map(|aabb| Ok(u64::from(overlap(&self.level, aabb)?.is_some())))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One player, in a cell as large as itself.
    fn cell() -> World {
        World::new(
            Level::from_text("cell", "#.#\n#.#\n###").unwrap(),
            1,
            Rates::default(),
            1,
        )
    }

    fn run(world: &mut World, steps: u32, input: Input) {
        (0..steps).for_each(|_| world.step([input].into_iter()).unwrap());
    }

    #[test]
    fn a_body_in_a_wall_is_counted_at_every_step() {
        let mut world = cell();
        world.level.set(TilePos::new(1, 1), Shape::SOLID);
        run(&mut world, 3, Input::default());
        assert_eq!(world.totals.bodies_in_walls, 3);
    }

    #[test]
    fn a_dug_tile_changes_the_hash_and_grows_back() {
        let mut world = cell();
        run(&mut world, 1, Input::default());
        let before = world.hash().unwrap();
        run(
            &mut world,
            1,
            Input {
                dig: true,
                ..Input::default()
            },
        );
        assert_ne!(world.hash().unwrap(), before);
        run(&mut world, 240, Input::default());
        assert_eq!(world.edits, [0, 1].map(|id| TileSet { x: 2, y: 0, id }));
        assert_eq!(
            world.hash().unwrap(),
            before,
            "time itself is not in the hash"
        );
    }

    #[test]
    fn a_move_changes_the_hash() {
        let (mut still, mut moved) = (cell(), cell());
        run(&mut still, 5, Input::default());
        run(
            &mut moved,
            5,
            Input {
                run: true,
                ..Input::default()
            },
        );
        assert_ne!(still.hash().unwrap(), moved.hash().unwrap());
        assert_eq!(moved.totals.distance_travelled, 0.125);
    }
}
