//! The rules. All of them run once per physics step, and none knows of ticks or of the network.

use fastrand::Rng;
use tilewire_codec::{TileSet, encode};
use tilewire_collide::{
    Aabb, Body, MoveOptions, Offset, Shape, Size, TilePos, Tiles, overlap, sweep,
};
use tilewire_kit::{Level, glyph};
use tilewire_tick::Rates;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::protocol::Input;

// In tiles and seconds. Levels have y growing downwards.
const GRAVITY: f32 = 70.0;
const RUN_SPEED: f32 = 8.0;
const JUMP_SPEED: f32 = 22.0;
const BULLET_SPEED: f32 = 120.0;
const BULLET_SIZE: f64 = 0.125;
const WALK: MoveOptions = MoveOptions::new().step_up(0.5).ground_snap(0.5);

pub(crate) fn player_size() -> Size {
    Size::from_tiles(0.75, 1.75).expect("the size is in range")
}

pub(crate) struct World {
    pub(crate) level: Level,
    pub(crate) rates: Rates,
    /// In the order of their ids.
    pub(crate) players: Vec<Body>,
    pub(crate) bullets: Vec<Bullet>,
    /// Tile changes that the clients have not been told of.
    pub(crate) edits: Vec<TileSet>,
    pub(crate) steps: u64,
    pub(crate) shots: u64,
    pub(crate) bodies_in_walls: u64,
    pub(crate) distance_travelled: f64,
    random: Rng,
}

pub(crate) struct Bullet {
    pub(crate) aabb: Aabb,
    per_step: Offset,
}

impl World {
    /// `level` must have a spawn, as every level that the kit loads has.
    pub(crate) fn new(level: Level, players: usize, rates: Rates, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut spawns = level.spawns(player_size());
        // `Rng::shuffle` draws `usize`s, which differ between platforms.
        spawns.sort_by_cached_key(|_| random.u64(..));
        let spawn = |&aabb| Body::new(aabb).with_acceleration([0.0, GRAVITY]);
        Self {
            level,
            rates,
            players: spawns.iter().cycle().take(players).map(spawn).collect(),
            bullets: Vec::new(),
            edits: Vec::new(),
            steps: 0,
            shots: 0,
            bodies_in_walls: 0,
            distance_travelled: 0.0,
            random,
        }
    }

    /// Runs one physics step, with an input for each player.
    pub(crate) fn step(&mut self, inputs: impl Iterator<Item = Input>) -> Result {
        for (player, input) in inputs.enumerate() {
            let facing = if input.faces_left { -1 } else { 1 };
            let aabb = self.move_player(player, facing, input.jump)?;
            if input.fire {
                self.fire(aabb, facing)?;
            }
            if input.dig {
                self.dig(aabb, facing);
            }
        }
        self.move_bullets()?;

        let bullets = self.bullets.iter().map(|bullet| bullet.aabb);
        for aabb in self.players.iter().map(Body::aabb).chain(bullets) {
            self.bodies_in_walls += u64::from(overlap(&self.level, aabb)?.is_some());
        }
        self.steps += 1;
        Ok(())
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.steps as f64 / f64::from(self.rates.physics_rate())
    }

    /// Covers the players, the bullets and the tiles, and no count of ticks or steps.
    pub(crate) fn hash(&self) -> Result<u64> {
        let tiles = self.level.positions().map(|tile| self.level.shape(tile));
        let mut bytes = String::from_iter(tiles.map(glyph)).into_bytes();
        encode(&self.players, &mut bytes)?;
        for bullet in &self.bullets {
            encode(&(bullet.aabb, bullet.per_step), &mut bytes)?;
        }
        Ok(xxh3_64(&bytes))
    }

    fn move_player(&mut self, player: usize, facing: i32, jump: bool) -> Result<Aabb> {
        let body = &mut self.players[player];
        body.set_velocity_x(facing as f32 * RUN_SPEED);
        if jump && body.on_floor() {
            body.set_velocity_y(-JUMP_SPEED);
        }
        let start = body.position();
        body.step(&self.level, self.rates.step_dt(), &WALK)?;
        let [x, y] = (body.position() - start).to_tiles();
        self.distance_travelled += (x * x + y * y).sqrt();
        Ok(body.aabb())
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
        self.shots += 1;
        Ok(())
    }

    /// A bullet ends at the first tile in its way, however fast it is.
    fn move_bullets(&mut self) -> Result {
        for index in (0..self.bullets.len()).rev() {
            let bullet = &mut self.bullets[index];
            match sweep(&self.level, bullet.aabb, bullet.per_step)? {
                Some(_) => _ = self.bullets.swap_remove(index),
                None => bullet.aabb = bullet.aabb.moved_by(bullet.per_step)?,
            }
        }
        Ok(())
    }

    /// Digs the first tile that is there: ahead of the head, of the legs, or of the floor.
    fn dig(&mut self, player: Aabb, facing: i32) {
        let legs = player.center().tile();
        for [x, y] in [-1, 0, 1].map(|down| [legs.x + facing, legs.y + down]) {
            if self.level.set(TilePos::new(x, y), Shape::EMPTY) {
                self.edits.push(TileSet { x, y, id: 0 });
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests;
