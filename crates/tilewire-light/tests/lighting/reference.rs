//! The documented rules as a plain Dijkstra in floating point, compared with the tuned spread.

use std::collections::{BTreeMap, BinaryHeap};

use tilewire_light::Settings;

use crate::world::{World, for_each_seed, tiles};

struct Rules<'a> {
    world: &'a World,
    channel: usize,
    reach: u32,
    transmission: u8,
}

impl Rules<'_> {
    fn move_cost(&self, [x, y]: [i32; 2], [dx, dy]: [i32; 2]) -> f64 {
        let air = 255.0 / f64::from(self.reach);
        let loss = |dx, dy| match self.world.cell([x + dx, y + dy]) {
            cell if cell.is_wall => f64::INFINITY,
            cell => air + f64::from(cell.absorption[self.channel]),
        };
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let crossed = match [dx.abs(), dy.abs()] {
            [1, 1] => -greater(-loss(dx, 0), -loss(0, dy)),
            [2, 1] => greater(loss(dx / 2, 0), loss(dx / 2, dy)),
            [1, 2] => greater(loss(0, dy / 2), loss(dx, dy / 2)),
            _ if loss(dx, dy).is_infinite() => return air + f64::from(255 - self.transmission),
            _ => 0.0,
        };
        greater(crossed, loss(dx, dy)) * f64::from(dx * dx + dy * dy).sqrt()
    }

    fn source(&self, at: [i32; 2]) -> u8 {
        let cell = self.world.cell(at);
        let in_sky = self.world.exposed.contains(&at) && !cell.is_wall;
        cell.glow[self.channel].max(if in_sky {
            self.world.sky[self.channel]
        } else {
            0
        })
    }

    fn dijkstra(&self) -> BTreeMap<[i32; 2], f64> {
        let is_move = |[dx, dy]: &[i32; 2]| [1, 2, 5].contains(&(dx * dx + dy * dy));
        let moves: Vec<_> = tiles([-2, -2], [5, 5]).filter(is_move).collect();
        // The bits of positive floats sort as the floats do.
        let entry = |level: f64, at| (level > 0.0).then_some((level.to_bits(), at));
        let sources = self
            .world
            .cells
            .keys()
            .filter_map(|&at| entry(self.source(at).into(), at));
        let mut queue: BinaryHeap<_> = sources.collect();
        let mut levels = BTreeMap::new();
        while let Some((bits, at)) = queue.pop() {
            if levels.contains_key(&at) {
                continue;
            }
            let level = f64::from_bits(bits);
            levels.insert(at, level);
            queue.extend(moves.iter().filter_map(|&[dx, dy]| {
                entry(
                    level - self.move_cost(at, [dx, dy]),
                    [at[0] + dx, at[1] + dy],
                )
            }));
        }
        levels
    }
}

#[test]
fn the_spread_agrees_with_dijkstra() {
    for_each_seed(24, |rng| {
        let (reach, transmission) = (rng.u32(2..24), if rng.bool() { 0 } else { rng.u8(..) });
        let settings = Settings::default()
            .reach(reach)
            .wall_transmission(transmission);
        let size = [rng.u32(20..48), rng.u32(8..24)];
        let world = World::random(rng, size);
        let map = world.lit([0, 0], size, settings);
        let channel = rng.usize(..3);
        let levels = Rules {
            world: &world,
            channel,
            reach,
            transmission,
        }
        .dijkstra();
        for at in tiles([0, 0], size).filter(|&at| !world.cell(at).is_wall) {
            let expected = levels.get(&at).copied().unwrap_or(0.0);
            let found = f64::from(map.light_at(at).unwrap()[channel]);
            // Half a step is the output's rounding, and the rest the fixed point's.
            assert!(
                (found - expected).abs() < 0.75,
                "{at:?}: {found} for {expected}"
            );
        }
    });
}
