//! Short ways to write scenes down. All numbers are in tiles.

use tilewire_collide::{
    Aabb, Body, MoveOptions, Moved, MovingSolid, Offset, Shape, TilePos, Tiles, move_box,
};

pub(crate) const PLAIN: MoveOptions = MoveOptions::new();
/// A character for each of [`Shape::ALL`].
pub(crate) const SYMBOLS: &str = ".#=▄▀▌▐◢◣◤◥abcd╱╲";

pub(crate) fn aabb(x: f64, y: f64, width: f64, height: f64) -> Aabb {
    Aabb::from_tiles(x, y, width, height).unwrap()
}

/// A box one tile square.
pub(crate) fn square(x: f64, y: f64) -> Aabb {
    aabb(x, y, 1.0, 1.0)
}

pub(crate) fn offset(x: f64, y: f64) -> Offset {
    Offset::from_tiles(x, y).unwrap()
}

pub(crate) fn solid(start: Aabb, dx: f64, dy: f64) -> MovingSolid {
    MovingSolid::new(start, offset(dx, dy)).unwrap()
}

/// Where a move ended.
pub(crate) fn end(moved: Moved) -> [f64; 2] {
    moved.position().to_tiles()
}

pub(crate) fn solid_where(is_solid: impl Fn(i32, i32) -> bool + Copy) -> impl Tiles + Copy {
    move |tile: TilePos| Shape::solid_if(is_solid(tile.x, tile.y))
}

pub(crate) fn empty() -> impl Tiles + Copy {
    solid_where(|_, _| false)
}

/// A map from a picture whose last line is row 0. All around it is empty.
///
/// `=`, `╱` and `╲` are one-way, `ab` is a gentle slope up to the right, and `dc` is one down.
pub(crate) fn drawn(rows: &[&str]) -> impl Tiles + use<> {
    let shape = |symbol| Shape::ALL[SYMBOLS.chars().position(|known| known == symbol).unwrap()];
    let rows: Vec<Vec<_>> = rows
        .iter()
        .rev()
        .map(|row| row.chars().map(shape).collect())
        .collect();
    move |tile: TilePos| {
        let row = rows.get(tile.y as usize);
        row.and_then(|row| row.get(tile.x as usize))
            .copied()
            .unwrap_or_default()
    }
}

/// Makes the same move `times` times, and gives what came of each.
pub(crate) fn repeat(
    tiles: &impl Tiles,
    mut aabb: Aabb,
    by: Offset,
    times: usize,
    options: &MoveOptions,
) -> Vec<Moved> {
    let one = |_| {
        let moved = move_box(tiles, aabb, by, options).unwrap();
        aabb = moved.aabb();
        moved
    };
    (0..times).map(one).collect()
}

pub(crate) fn slide(tiles: &impl Tiles, aabb: Aabb, dx: f64, dy: f64) -> Moved {
    move_box(tiles, aabb, offset(dx, dy), &PLAIN).unwrap()
}

/// A body 0.75 by 1.75 tiles, under gravity 90.
pub(crate) fn player(x: f64, y: f64) -> Body {
    Body::new(aabb(x, y, 0.75, 1.75)).with_acceleration([0.0, -90.0])
}
