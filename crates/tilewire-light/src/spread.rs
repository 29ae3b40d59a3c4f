//! The spread of one colour: each tile ends at the most that any path from any source leaves.
//!
//! Sweeps over the rows, forward and backward in turn, raise levels until none can rise. Only one
//! set of levels is stable, so the order of work, and what was kept from before, do not show.

use std::mem;

use crate::grid::{Grid, STRIP, overlap, widen};
use crate::lanes::{Lanes, Span};
use crate::level::{self, BLOCKED, Level};
use crate::region::Region;
use crate::settings::Settings;
use crate::strips::Strips;
use crate::terrain::Terrain;
use crate::tile;

/// The length of a knight's move.
pub(crate) const SQRT_5: f32 = 2.236_068;

/// The planes of red, green or blue.
#[derive(Clone)]
pub(crate) struct Channel {
    /// Which of the three this is.
    pub(crate) number: usize,
    pub(crate) level: Vec<Level>,
    /// What a move along a row or a column into the tile costs.
    straight_loss: Vec<Level>,
    /// What a knight's move through such tiles costs. Walls block it, whatever they transmit.
    pub(crate) knight_loss: Vec<Level>,
    /// For each row, the strips that may gain from the rows before it.
    pending_forward: Vec<Strips>,
    /// For each row, the strips that may gain from the rows after it.
    pending_backward: Vec<Strips>,
}

impl Channel {
    pub(crate) fn new(number: usize, grid: &Grid) -> Self {
        Self {
            number,
            level: grid.plane(0),
            straight_loss: grid.plane(BLOCKED),
            knight_loss: grid.plane(BLOCKED),
            pending_forward: vec![Strips::NONE; grid.height()],
            pending_backward: vec![Strips::NONE; grid.height()],
        }
    }

    /// Leaves the stale strips with their tiles' losses, and no light but glow and sky.
    pub(crate) fn reset(
        &mut self,
        grid: &Grid,
        stale: &Region,
        terrain: &Terrain,
        settings: &Settings,
        sky: u8,
    ) {
        let sky = Lanes::splat(level::from_byte(sky));
        let air_loss = Lanes::splat(settings.air_loss());
        let wall_loss = Lanes::splat(level::from_byte(255 - settings.wall_transmission));
        for (y, strips) in stale.iter() {
            let optics = grid.row(&terrain.optics[self.number], y);
            let (wall, in_sky) = (grid.row(&terrain.wall, y), grid.row(&terrain.sky, y));
            let level = grid.row_mut(&mut self.level, y);
            let straight_loss = grid.row_mut(&mut self.straight_loss, y);
            let knight_loss = grid.row_mut(&mut self.knight_loss, y);
            for x in strips {
                let (optics, wall) = (Lanes::load(optics, x), Lanes::load(wall, x));
                optics
                    .map(tile::glow)
                    .max(sky & Lanes::load(in_sky, x))
                    .store(level, x);
                let straight = air_loss + optics.map(tile::absorption).max(wall_loss & wall);
                straight.store(straight_loss, x);
                let knight = straight.map(knight_from_straight);
                knight
                    .max(Lanes::splat(BLOCKED) & wall)
                    .store(knight_loss, x);
            }
        }
    }

    /// Spreads light into and within the stale strips. All other strips must be right already.
    pub(crate) fn spread(&mut self, grid: &Grid, stale: &Region) {
        let rows = stale.rows();
        self.start(grid, stale);
        loop {
            for y in rows.clone() {
                let strips = mem::take(&mut self.pending_forward[y]) & stale[y];
                self.visit(grid, y, [y - 1, y - 2], strips);
            }
            let mut is_settled = true;
            for y in rows.clone().rev() {
                let strips = mem::take(&mut self.pending_backward[y]) & stale[y];
                is_settled &= !self.visit(grid, y, [y + 1, y + 2], strips);
            }
            if is_settled {
                return;
            }
        }
    }

    /// Passes on the light in the stale strips, and the light one move away from them.
    fn start(&mut self, grid: &Grid, stale: &Region) {
        for y in overlap(widen(&stale.rows(), 2), grid.area(1)) {
            let near = (y - 2..=y + 2).fold(Strips::NONE, |near, y| near | stale[y]);
            let strips = near.widened() & Strips::covering(grid.area(0));
            self.pass_on(grid, y, self.brighter_than_a_neighbor(grid, y, strips));
        }
    }

    /// Only such tiles need to start the spread: a slanted move from any other can be bettered by
    /// one of its neighbours. This skips open sky and darkness.
    fn brighter_than_a_neighbor(&self, grid: &Grid, y: usize, strips: Strips) -> Strips {
        let [before, row, after] = [y - 1, y, y + 1].map(|y| grid.row(&self.level, y));
        strips.keep(|x| {
            let (here, vertical) = (
                Span::new(row, x),
                Lanes::load(before, x).min(Lanes::load(after, x)),
            );
            here.at(0)
                .exceeds(vertical.min(here.at(-1)).min(here.at(1)))
                .any()
        })
    }

    /// Raises strips of a row from the next two rows on one side, and tells whether any rose.
    #[inline]
    fn visit(&mut self, grid: &Grid, y: usize, from: [usize; 2], strips: Strips) -> bool {
        if strips.is_empty() {
            return false;
        }
        let rose = self.gather(grid, y, from, strips);
        self.pass_on(grid, y, rose);
        !rose.is_empty()
    }

    /// Makes seven moves into each tile, and returns the strips that rose. A slanted move pays for
    /// the densest tile that it has to cross; a diagonal may pass its corner on either side.
    fn gather(&mut self, grid: &Grid, y: usize, from: [usize; 2], strips: Strips) -> Strips {
        let (row, [near, far]) = grid.row_mut_and(&mut self.level, y, from);
        let straight_loss = grid.row(&self.straight_loss, y);
        let (loss, near_loss) = (
            grid.row(&self.knight_loss, y),
            grid.row(&self.knight_loss, from[0]),
        );
        strips.keep(|x| {
            let (near, far) = (Span::new(near, x), Span::new(far, x));
            let (loss, near_loss) = (Span::new(loss, x), Span::new(near_loss, x));
            let old = Lanes::load(row, x);
            let mut new = old.max(near.at(0) - Lanes::load(straight_loss, x));
            for side in [-1, 1] {
                let corner = loss.at(0).max(loss.at(side).min(near_loss.at(0)));
                let diagonal = near.at(side) - corner.map(diagonal_from_knight);
                let crossed = loss.at(0).max(near_loss.at(side));
                let flat_knight = near.at(2 * side) - crossed.max(loss.at(side));
                let steep_knight = far.at(side) - crossed.max(near_loss.at(0));
                new = new.max(diagonal).max(flat_knight).max(steep_knight);
            }
            new.store(row, x);
            new.exceeds(old).any()
        })
    }

    /// Carries the light of risen strips along their row, and leaves the rest to the sweeps.
    fn pass_on(&mut self, grid: &Grid, y: usize, rose: Strips) {
        if rose.is_empty() {
            return;
        }
        let (row, loss) = (
            grid.row_mut(&mut self.level, y),
            grid.row(&self.straight_loss, y),
        );
        let rose = carry::<1>(row, loss, rose) | carry::<-1>(row, loss, rose);
        for distance in [1, 2] {
            self.pending_forward[y + distance] |= rose.widened();
            self.pending_backward[y - distance] |= rose.widened();
        }
    }
}

/// Carries light along a row in one direction, and adds the strips that it runs on into.
#[inline]
fn carry<const STEP: isize>(row: &mut [Level], loss: &[Level], mut rose: Strips) -> Strips {
    // This is the only serial work, and a vector test spares most strips from it.
    let can_carry = |x| {
        let (level, loss) = (Span::new(row, x), Span::new(loss, x));
        (level.at(0) - loss.at(STEP)).exceeds(level.at(STEP)).any()
    };
    for mut x in rose.keep(can_carry) {
        while carry_through_strip::<STEP>(row, loss, x) {
            x = x.wrapping_add_signed(STEP * STRIP as isize);
            rose |= Strips::at(x);
        }
    }
    rose
}

/// Tells whether the first tile beyond the strip rose.
///
/// Inlined into a loop, each `max` would become a branch that the CPU cannot predict.
#[inline(never)]
fn carry_through_strip<const STEP: isize>(row: &mut [Level], loss: &[Level], x: usize) -> bool {
    let (row, loss) = (&mut row[x - 1..][..STRIP + 2], &loss[x - 1..][..STRIP + 2]);
    let nth = |n: usize| if STEP > 0 { 1 + n } else { STRIP - n };
    let beyond = row[nth(STRIP)];
    // The compiler unrolls this range, and would not an inclusive one.
    for n in 0..STRIP {
        let (from, to) = (nth(n), nth(n + 1));
        row[to] = row[to].max(row[from] - loss[to]);
    }
    row[nth(STRIP)] > beyond
}

#[inline]
fn knight_from_straight(loss: Level) -> Level {
    let doubled = loss.saturating_add(loss);
    doubled.saturating_add(level::scale(loss, SQRT_5 - 2.0))
}

#[inline]
fn diagonal_from_knight(loss: Level) -> Level {
    loss - level::scale(loss, 1.0 - std::f32::consts::SQRT_2 / SQRT_5)
}
