use std::ops::Range;

use crate::grid::{Grid, overlap, widen};
use crate::light::Light;
use crate::region::Region;
use crate::settings::Settings;

/// What changes since the last update can have reached.
#[derive(Clone)]
pub(crate) struct Stale {
    pub(crate) spread: Region,
    /// Reaches on into rock, but is limited to what the window's texture depends on.
    pub(crate) visible: Region,
    spread_radius: usize,
    visible_radius: usize,
    rock_radius: usize,
}

impl Stale {
    pub(crate) fn new(grid: &Grid, settings: &Settings) -> Self {
        Self {
            spread: Region::new(grid),
            visible: Region::new(grid),
            spread_radius: settings.spread_radius() as usize,
            visible_radius: settings.visible_radius() as usize,
            rock_radius: settings.rock_radius() as usize,
        }
    }

    pub(crate) fn mark_all(&mut self, grid: &Grid) {
        self.mark(grid, [grid.area(0), grid.area(1)]);
    }

    pub(crate) fn mark_tile(&mut self, grid: &Grid, tile: [usize; 2]) {
        self.mark(grid, tile.map(|at| at..at + 1));
    }

    pub(crate) fn mark_light(&mut self, grid: &Grid, light: &Light) {
        if let Some(tile) = grid.in_area(light.tile) {
            self.mark_tile(grid, tile);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.spread.clear();
        self.visible.clear();
    }

    fn mark(&mut self, grid: &Grid, changed: [Range<usize>; 2]) {
        let reached = |axis: usize, radius| widen(&changed[axis], radius);
        let seen = |axis| widen(&grid.window(axis), self.rock_radius);
        let spread = [0, 1].map(|axis| overlap(reached(axis, self.spread_radius), grid.area(axis)));
        let visible = [0, 1].map(|axis| overlap(reached(axis, self.visible_radius), seen(axis)));
        self.spread.insert(spread);
        self.visible.insert(visible);
    }
}
