use tilewire_collide::{Aabb, Position, Shape, Size, TilePos, Tiles, UNITS_PER_TILE};

use crate::Level;
use crate::error::Cause;

struct Spawn {
    aabb: Aabb,
    /// Whether the box rests on the tiles below it, and has no way to drop first.
    is_flat: bool,
}

impl Level {
    /// Every place where a box of this size can stand clear of all tiles, row by row from the top.
    ///
    /// Only the cave with the most such places counts, so that nobody starts in a sealed pocket.
    /// Places above a slope or a half tile count only if that cave has no flat floor.
    pub fn spawns(&self, size: Size) -> Vec<Aabb> {
        let mut seen = vec![false; (self.width() * self.height()) as usize];
        let mut best = Vec::<Spawn>::new();
        for start in self.positions() {
            let mut spawns = Vec::new();
            self.flood(start, &mut seen, |tile| {
                spawns.extend(self.standing_at(tile, size))
            });
            if spawns.len() > best.len() {
                best = spawns;
            }
        }
        if best.iter().any(|spawn| spawn.is_flat) {
            best.retain(|spawn| spawn.is_flat);
        }
        let mut boxes = Vec::from_iter(best.into_iter().map(|spawn| spawn.aabb));
        boxes.sort_by_key(|aabb| (aabb.center().tile().y, aabb.center().tile().x));
        boxes
    }

    pub(crate) fn has_room(&self, size: Size) -> bool {
        self.positions()
            .any(|tile| self.standing_at(tile, size).is_some())
    }

    /// The box, centred in the tiles that it needs, of which `feet` is the bottom left.
    fn standing_at(&self, feet: TilePos, size: Size) -> Option<Spawn> {
        let [columns, rows] = tiles_needed(size);
        let shape = |right, up| self.shape(TilePos::new(feet.x + right, feet.y - up));
        let has_floor = |right| shape(right, -1) != Shape::EMPTY;
        let is_flat = |right| [Shape::SOLID, Shape::ONE_WAY].contains(&shape(right, -1));
        let is_clear = |right| (0..rows).all(|up| shape(right, up) == Shape::EMPTY);
        if !(0..columns).all(|right| has_floor(right) && is_clear(right)) {
            return None;
        }
        let [width, height] = size.to_units();
        let x = feet.x * UNITS_PER_TILE + (columns * UNITS_PER_TILE - width) / 2;
        let y = (feet.y + 1) * UNITS_PER_TILE - height;
        Some(Spawn {
            aabb: Aabb::new(Position::from_units([x, y]).ok()?, size).ok()?,
            is_flat: (0..columns).all(is_flat),
        })
    }

    /// Visits the tiles not yet seen that no solid tile parts from `start`.
    fn flood(&self, start: TilePos, seen: &mut [bool], mut visit: impl FnMut(TilePos)) {
        let mut enter = |tile| {
            let index = self
                .index(tile)
                .filter(|_| self.shape(tile) != Shape::SOLID);
            index.is_some_and(|index| !std::mem::replace(&mut seen[index], true))
        };
        let mut frontier = Vec::from_iter(enter(start).then_some(start));
        while let Some(tile) = frontier.pop() {
            visit(tile);
            let beside = [[-1, 0], [1, 0], [0, -1], [0, 1]];
            let neighbours = beside.map(|[x, y]| TilePos::new(tile.x + x, tile.y + y));
            frontier.extend(neighbours.into_iter().filter(|&next| enter(next)));
        }
    }
}

pub(crate) fn no_room(size: Size, place: String) -> Cause {
    let [columns, rows] = tiles_needed(size);
    Cause::NoRoom {
        columns,
        rows,
        place,
    }
}

fn tiles_needed(size: Size) -> [i32; 2] {
    size.to_tiles().map(|tiles| tiles.ceil() as i32)
}
