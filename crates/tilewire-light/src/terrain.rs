use crate::grid::{GUARD, Grid};
use crate::tile::{Optics, Tile};

/// All ones or all zeros, to select a level without a branch.
pub(crate) type Mask = i16;

/// The caller's tiles as last read, one plane for each property.
#[derive(Clone)]
pub(crate) struct Terrain {
    pub(crate) optics: [Vec<Optics>; 3],
    pub(crate) wall: Vec<Mask>,
    pub(crate) sky: Vec<Mask>,
}

impl Terrain {
    /// Tiles that absorb everything, as those of the guard always will.
    pub(crate) fn new(grid: &Grid) -> Self {
        Self {
            optics: Tile::absorbing([255; 3])
                .optics
                .map(|optics| grid.plane(optics)),
            wall: grid.plane(0),
            sky: grid.plane(0),
        }
    }

    /// Reads the whole area. `read` gives a world tile, and whether the sky lights it.
    pub(crate) fn read_all(&mut self, grid: Grid, mut read: impl FnMut(i32, i32) -> (Tile, bool)) {
        let left = grid.world(0, GUARD);
        for y in grid.area(1) {
            let (start, world_y) = (grid.index([GUARD, y]), grid.world(1, y));
            let [red, green, blue] = self.optics.each_mut().map(|plane| &mut plane[start..]);
            let (wall, sky) = (
                &mut self.wall[start..][..grid.area(0).len()],
                &mut self.sky[start..],
            );
            read_row(red, green, blue, wall, sky, |x| {
                read(left.wrapping_add(x as i32), world_y)
            });
        }
    }

    /// Stores one tile, and tells whether it differs from before.
    #[inline]
    pub(crate) fn replace(&mut self, i: usize, tile: (Tile, bool)) -> bool {
        let [red, green, blue] = &mut self.optics;
        let before = ([red[i], green[i], blue[i]], self.wall[i], self.sky[i]);
        ([red[i], green[i], blue[i]], self.wall[i], self.sky[i]) = split(tile);
        before != split(tile)
    }
}

/// Fills as many tiles as `wall` has. As separate arguments the rows are known to alias nothing,
/// so the compiler can hoist the work of the caller's closures out of the loop.
#[inline(never)]
fn read_row(
    red: &mut [Optics],
    green: &mut [Optics],
    blue: &mut [Optics],
    wall: &mut [Mask],
    sky: &mut [Mask],
    mut read: impl FnMut(usize) -> (Tile, bool),
) {
    let width = wall.len();
    let (red, green, blue) = (&mut red[..width], &mut green[..width], &mut blue[..width]);
    let sky = &mut sky[..width];
    for x in 0..width {
        ([red[x], green[x], blue[x]], wall[x], sky[x]) = split(read(x));
    }
}

#[inline]
fn split((tile, in_sky): (Tile, bool)) -> ([Optics; 3], Mask, Mask) {
    (tile.optics, -Mask::from(tile.is_wall), -Mask::from(in_sky))
}
