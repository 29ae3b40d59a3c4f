use std::f32::consts::SQRT_2;
use std::mem;

use crate::grid::Grid;
use crate::lanes::{Lanes, Span};
use crate::level::{self, Level};
use crate::region::Region;
use crate::settings::Settings;
use crate::strips::Strips;
use crate::terrain::Mask;

/// The levels of one colour as they are shown: the spread, with faces lit and fading into rock.
///
/// They are kept apart from the spread, so that what a wall shows never reaches an open tile.
#[derive(Clone)]
pub(crate) struct Shading {
    /// What each tile gives to a wall beside it: all that it shows if it is open, and `rock_loss`
    /// less if it is a wall. It may be negative.
    offer: Vec<Level>,
    rock_loss: Level,
    /// For each row, the strips whose walls may have a brighter offer to take.
    pending: Vec<Strips>,
    /// One row of new offers. Loading next to a fresh store would stall the CPU.
    taken: Vec<Level>,
}

impl Shading {
    pub(crate) fn new(grid: &Grid, settings: &Settings) -> Self {
        Self {
            offer: grid.plane(0),
            rock_loss: settings.rock_loss(),
            pending: vec![Strips::NONE; grid.height()],
            taken: vec![0; grid.stride],
        }
    }

    #[inline]
    pub(crate) fn shown(&self, index: usize, wall: &[Mask]) -> Level {
        self.offer[index] + (self.rock_loss & wall[index])
    }

    /// What the strip that starts at `index` shows, given its walls.
    #[inline]
    pub(crate) fn shown_strip(&self, index: usize, wall: Lanes) -> Lanes {
        Lanes::load(&self.offer, index) + (Lanes::splat(self.rock_loss) & wall)
    }

    pub(crate) fn shade(&mut self, grid: &Grid, stale: &Region, level: &[Level], wall: &[Mask]) {
        self.reset(grid, stale, level, wall);
        let mut is_settled = false;
        while !mem::replace(&mut is_settled, true) {
            for (y, stale) in stale.iter() {
                let strips = mem::take(&mut self.pending[y]) & stale;
                if strips.is_empty() {
                    continue;
                }
                let rose = self.take_offers(grid, y, strips, grid.row(wall, y));
                self.pending[y - 1..=y + 1]
                    .iter_mut()
                    .for_each(|row| *row |= rose.widened());
                is_settled &= rose.is_empty();
            }
        }
    }

    fn reset(&mut self, grid: &Grid, stale: &Region, level: &[Level], wall: &[Mask]) {
        for (y, strips) in stale.iter() {
            let (level, wall) = (grid.row(level, y), grid.row(wall, y));
            let offer = grid.row_mut(&mut self.offer, y);
            self.pending[y] = strips.keep(|x| {
                let wall = Lanes::load(wall, x);
                (Lanes::load(level, x) - (Lanes::splat(self.rock_loss) & wall)).store(offer, x);
                wall.any()
            });
        }
    }

    /// Returns the strips in which a wall has more to offer than before.
    fn take_offers(&mut self, grid: &Grid, y: usize, strips: Strips, wall: &[Mask]) -> Strips {
        let rock_loss = Lanes::splat(self.rock_loss);
        let diagonal_extra = Lanes::splat(level::scale(self.rock_loss, SQRT_2 - 1.0));
        let row = |y| grid.row(&self.offer, y);
        let (before, here, after) = (row(y - 1), row(y), row(y + 1));
        let taken = &mut self.taken[..grid.stride];
        for x in strips {
            let (before, here, after) = (
                Span::new(before, x),
                Span::new(here, x),
                Span::new(after, x),
            );
            let beside = here
                .at(-1)
                .max(here.at(1))
                .max(before.at(0))
                .max(after.at(0));
            let diagonal = before
                .at(-1)
                .max(before.at(1))
                .max(after.at(-1))
                .max(after.at(1));
            // An open tile takes 0, and offers at least that already.
            ((beside.max(diagonal - diagonal_extra) - rock_loss) & Lanes::load(wall, x))
                .store(taken, x);
        }
        let offer = grid.row_mut(&mut self.offer, y);
        strips.keep(|x| {
            let (old, taken) = (Lanes::load(offer, x), Lanes::load(taken, x));
            old.max(taken).store(offer, x);
            taken.exceeds(old.max(Lanes::splat(0))).any()
        })
    }
}
