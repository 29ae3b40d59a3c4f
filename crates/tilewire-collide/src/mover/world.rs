use glam::I64Vec2;

use crate::geometry::Aabb;
use crate::options::{Aids, MoveOptions};
use crate::solid::MovingSolid;
use crate::units::TILE;

/// Everything that can be in a box's way.
pub(crate) struct World<'a, T: ?Sized> {
    pub(super) tiles: &'a T,
    /// They block where they end their own motion.
    pub(super) solids: &'a [MovingSolid],
    pub(super) drop_through: bool,
    pub(super) max_tiles: u64,
}

impl<T: ?Sized> Clone for World<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for World<'_, T> {}

impl<'a, T: ?Sized> World<'a, T> {
    /// The tiles alone, under the default limit.
    pub(crate) fn of_tiles(tiles: &'a T) -> Self {
        Self {
            tiles,
            solids: &[],
            drop_through: false,
            max_tiles: MoveOptions::DEFAULT_MAX_TILES,
        }
    }

    pub(super) fn without_solids(self) -> Self {
        let solids = &[];
        Self { solids, ..self }
    }

    /// The solids that can block the box.
    #[inline]
    pub(super) fn solids(&self) -> impl Iterator<Item = &'a MovingSolid> {
        let drop_through = self.drop_through;
        self.solids
            .iter()
            .filter(move |solid| !(drop_through && solid.is_one_way()))
    }

    /// Those that end up touching a rectangle of the map.
    #[inline]
    pub(super) fn solids_touching(
        &self,
        [min, max]: [I64Vec2; 2],
    ) -> impl Iterator<Item = &'a MovingSolid> {
        self.solids().filter(move |solid| {
            let end = solid.end();
            (end.position().wide().cmple(max) & min.cmple(end.max().wide())).all()
        })
    }
}

/// Whether no solid comes anywhere near a box that makes a short slide from `start`.
#[inline(always)]
pub(crate) fn is_clear_of_solids(solids: &[MovingSolid], start: Aabb, aids: Aids) -> bool {
    solids.iter().all(|solid| {
        let margin =
            TILE + 2 + i64::from(aids.step_up + 2 * aids.ground_snap + aids.corner_correction);
        let (from, to) = (solid.start(), solid.end());
        let (min, max) = (
            from.position().0.min(to.position().0),
            from.max().0.max(to.max().0),
        );
        (min.as_i64vec2().cmpgt(start.max().wide() + margin)
            | max.as_i64vec2().cmplt(start.position().wide() - margin))
        .any()
    })
}
