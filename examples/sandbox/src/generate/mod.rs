//! Makes a world from a seed.

mod noise;
mod size;

pub use size::WorldSize;

use tilewire::{TileMap, World};

use self::noise::Noise;
use crate::dice::Dice;
use crate::{Block, Sandbox, WALL_LAYER};

/// Players start in a valley in the middle, and the next valley is about this far away.
const RANGE_TILES: f32 = 240.0;

/// The top of one column of the map.
struct Column {
    /// The row of the highest block.
    surface: i32,
    /// What lies on the rock, and how deep.
    cover: Block,
    cover_depth: i32,
}

/// The noise at one tile.
struct Veins {
    tunnel: f32,
    cavern: f32,
    ore: f32,
    /// It changes slowly, and chooses the kind of ore.
    region: f32,
}

/// Makes a world, the same on every platform. `on_progress` gets the part that is done, up to 1.
pub fn generate(
    WorldSize(size @ [width, height]): WorldSize,
    seed: u64,
    mut on_progress: impl FnMut(f32),
) -> World<Sandbox> {
    let mut dice = Dice::new(seed);
    let mut map = TileMap::new(size, 2).expect("a `WorldSize` is within a map's limits");
    let columns = landscape(&mut dice, size);
    let mut noise = |octaves: &[_]| Noise::new(&mut dice, width, octaves);
    let mut tunnels = noise(&[([47, 29], 0.75), ([19, 13], 0.25), ([6, 5], 0.05)]);
    let mut caverns = noise(&[([31, 17], 0.7), ([11, 7], 0.3)]);
    let mut ores = noise(&[([5, 4], 0.7), ([3, 3], 0.3)]);
    let mut regions = noise(&[([23, 19], 1.0)]);

    for y in 0..height {
        let [tunnel, cavern, ore, region] =
            [&mut tunnels, &mut caverns, &mut ores, &mut regions].map(|noise| noise.row(y));
        for (x, column) in columns.iter().enumerate().filter(|(_, c)| y <= c.surface) {
            let veins = Veins {
                tunnel: tunnel[x],
                cavern: cavern[x],
                ore: ore[x],
                region: region[x],
            };
            let tile = [x as i32, y];
            map.set(tile, column.block(y, &veins)).ok();
            map.set_on(WALL_LAYER, tile, column.wall(y)).ok();
        }
        on_progress((y + 1) as f32 / height as f32);
    }
    plant_trees(&mut map, &columns, &mut dice);

    let mut world = World::new(Sandbox, map);
    world.server_only.dice = dice;
    world
}

fn landscape(dice: &mut Dice, [width, height]: [i32; 2]) -> Vec<Column> {
    // Low worlds get the same landscape, flattened.
    let scale = height.min(360) as f32 / 360.0;
    let mut noise = |octaves: &[_]| Noise::new(dice, width, octaves);
    let mut hills = noise(&[([53, 1], 9.0), ([17, 1], 3.0), ([7, 1], 0.8)]);
    let mut ranges = noise(&[([170, 1], 1.0)]);
    let mut crags = noise(&[([29, 1], 0.3), ([9, 1], 0.07)]);
    let [hills, ranges, crags] = [&mut hills, &mut ranges, &mut crags].map(|noise| noise.row(0));
    let column = |x: usize| {
        let from_middle = (x as f32 - width as f32 / 2.0).abs() / RANGE_TILES;
        let warped = from_middle + 0.3 * ranges[x] * from_middle.clamp(0.0, 1.0);
        let rise = 1.0 - (2.0 * warped.fract() - 1.0).abs();
        let mountain = (65.0 + 15.0 * ranges[x]) * rise * rise * (1.0 + crags[x]);
        let is_peak = mountain + hills[x] > 36.0;
        Column {
            surface: height - ((130.0 - hills[x] - mountain) * scale) as i32,
            cover: if is_peak { Block::Snow } else { Block::Dirt },
            cover_depth: (6.0 + 8.0 * crags[x] - mountain / 9.0).clamp(2.0, 9.0) as i32,
        }
    };
    (0..width as usize).map(column).collect()
}

impl Column {
    fn block(&self, y: i32, veins: &Veins) -> Block {
        let depth = self.surface - y;
        let is_tunnel = veins.tunnel.abs() < 0.075 && (depth > 6 || veins.region > 0.55);
        let is_cavern = veins.cavern > 0.42 && depth > 14;
        match depth {
            _ if y <= i32::from(veins.ore > 0.0) => Block::Bedrock,
            _ if is_tunnel || is_cavern => Block::Air,
            0 if self.cover == Block::Dirt => Block::Grass,
            _ if depth < self.cover_depth => self.cover,
            40.. if veins.ore > 0.62 && veins.region > 0.3 => Block::CrystalOre,
            12.. if veins.ore > 0.58 && veins.region < 0.1 => Block::IronOre,
            _ if veins.ore < -0.6 => Block::CoalOre,
            ..50 if veins.cavern < -0.45 => Block::Dirt,
            _ => Block::Stone,
        }
    }

    fn wall(&self, y: i32) -> Block {
        match self.surface - y {
            ..1 => Block::Air,
            depth if depth < self.cover_depth + 2 => Block::Dirt,
            _ => Block::Stone,
        }
    }
}

fn plant_trees(map: &mut TileMap<Block>, columns: &[Column], dice: &mut Dice) {
    let mut x = 2;
    while let Some(&Column { surface, .. }) = columns.get(x as usize) {
        let top = surface + dice.within(4..9);
        if map.get([x, surface]) == Some(Block::Grass) && map.set([x, top], Block::Treetop).is_ok()
        {
            map.fill(x..x + 1, surface + 1..top, Block::Trunk);
        }
        x += dice.within(4..13);
    }
}
