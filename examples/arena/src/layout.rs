//! Makes an arena of any level. A level has only tiles, so the rest is placed by their shapes.

use tilewire::collide::{TilePos, Tiles};
use tilewire::{Aabb, Body, Shape, TileMap, World};
use tilewire_kit::Level;

use crate::{Arena, BREAK_TIME, Lift, Supply, Thing, Tile, fighter_size};

/// The text map that is played without `--map`.
pub const BUILT_IN_LEVEL: &str = include_str!("level.txt");

/// The most spawns, and the most pickups.
const MAX_SITES: usize = 12;
/// There is a spawn and a pickup for each so many places to stand.
const PLACES_PER_SITE: usize = 15;
/// A free-standing pile is made of crates if it is at most this wide and high.
const MAX_PILE: i32 = 3;

/// Where things are in a level.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Where players start. The first to join gets the first.
    pub spawns: Vec<Aabb>,
    /// The pickups.
    pub pickups: Vec<(Aabb, Supply)>,
    /// The lift.
    pub lift: Option<Lift>,
}

impl Layout {
    /// Spreads spawns and pickups over the level's largest cave, and finds a place for the lift.
    pub fn of(level: &Level) -> Self {
        let mut places = level.spawns(fighter_size());
        let floor_under = |place: &Aabb| [place.center().tile().x, place.max().tile().y];
        let lift = Lift::longest(level, places.iter().map(floor_under));

        let count = (places.len() / PLACES_PER_SITE).clamp(3, MAX_SITES);
        let is_inner = |place: &Aabb| {
            let [x, y] = floor_under(place);
            let shape = |right, up| level.shape(TilePos::new(x + right, y - up));
            [-1, 1].map(|side| [shape(side, 0), shape(side, 1)]) == [[shape(0, 0), Shape::EMPTY]; 2]
        };
        // Away from walls and drops, where the level has enough such places.
        if places.iter().filter(|place| is_inner(place)).count() >= 2 * count {
            places.retain(is_inner);
        }
        let sites = spread_out(places, 2 * count);
        let (spawns, pickups) = sites.split_at(sites.len().div_ceil(2));
        let supplies = [Supply::Slugs, Supply::Health, Supply::Grenades];
        Self {
            spawns: spawns.to_vec(),
            pickups: (pickups.iter().copied().zip(supplies.into_iter().cycle())).collect(),
            lift,
        }
    }

    /// A world of this level with no players yet.
    ///
    /// # Panics
    ///
    /// If there is no spawn. A level that `MapArgs::load` gives has one.
    pub fn into_world(self, level: &Level) -> World<Arena> {
        assert!(!self.spawns.is_empty(), "the level has no room to stand");
        let mut world = World::new(Arena, tiles(level));
        world.server_only.spawns = self.spawns;
        world.global.lift = self.lift;
        world.global.round.break_time = BREAK_TIME;
        for (aabb, supply) in self.pickups {
            world.entities.spawn(Body::new(aabb), Thing::Pickup(supply));
        }
        world
    }
}

/// Picks up to `count` places, each as far as can be from those before it.
fn spread_out(places: Vec<Aabb>, count: usize) -> Vec<Aabb> {
    let mut left: Vec<_> = places.into_iter().map(|place| (place, i64::MAX)).collect();
    let mut picked = Vec::new();
    while picked.len() < count
        && let Some(best) = (0..left.len()).max_by_key(|&index| left[index].1)
    {
        let (site, _) = left.swap_remove(best);
        for (place, nearest_squared) in &mut left {
            let [x, y] = (place.position() - site.position()).to_units();
            *nearest_squared = (x * x + y * y).min(*nearest_squared);
        }
        picked.push(site);
    }
    picked
}

fn tiles(level: &Level) -> TileMap<Tile> {
    let size = [level.width(), level.height()];
    let mut map = TileMap::new(size, 1).expect("a level's limits are within a map's");
    for position in level.positions() {
        let tile = if is_crate(level, position) {
            Tile::Crate
        } else {
            Tile::Plain(level.shape(position))
        };
        map.set(position, tile).expect("the map is as large");
    }
    map
}

/// Whether a tile is part of a small pile that stands on a floor, with air beside and above it.
fn is_crate(level: &Level, TilePos { x, y }: TilePos) -> bool {
    let shape = |x, y| level.shape(TilePos::new(x, y));
    let is_narrow = |y| {
        let air_at = |side: i32| {
            let end = (0..=MAX_PILE).find(|step| shape(x + side * step, y) != Shape::SOLID);
            end.filter(|&step| step > 0 && shape(x + side * step, y) == Shape::EMPTY)
        };
        (air_at(-1).zip(air_at(1))).is_some_and(|(left, right)| left + right - 1 <= MAX_PILE)
    };
    let end = |way: i32| {
        (0..=MAX_PILE)
            .map(|step| y + way * step)
            .find(|&y| !is_narrow(y))
    };
    end(-1).zip(end(1)).is_some_and(|(above, below)| {
        (1..=MAX_PILE).contains(&(below - above - 1))
            && shape(x, above) == Shape::EMPTY
            && shape(x, below) == Shape::SOLID
    })
}
