use tilewire_tick::Rates;

use super::aged::AgedValue;
use super::grid::InterestGrid;
use super::notices::Notices;
use super::snapshot::Snapshot;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::{Entity, World};

/// All that viewers need in one round. Nothing changes it, so any threads can share it.
pub(crate) struct Frame<'a, G: Game> {
    /// Counts from 1.
    pub(super) round: u64,
    pub(super) clock: Clock,
    pub(super) is_paused: bool,
    /// For the tiles and each player's own state.
    pub(super) world: &'a World<G>,
    pub(super) snapshot: &'a Snapshot,
    /// Which of the snapshot's entities are near which viewer.
    pub(super) grid: &'a InterestGrid,
    pub(super) global: &'a AgedValue,
    /// What was announced since the round before.
    pub(super) notices: &'a Notices,
}

impl<'a, G: Game> Frame<'a, G> {
    pub(crate) fn rates(&self) -> Rates {
        self.clock.rates()
    }

    /// The entity with this index in the snapshot.
    #[inline]
    pub(super) fn entity(&self, index: u32) -> Option<&'a Entity<G>> {
        let source = *self.snapshot.sources.get(index as usize)?;
        self.world.entities.list.get(source as usize)
    }
}

const _: () = {
    const fn is_sync<T: Sync>() {}
    #[expect(dead_code, reason = "it only has to compile")]
    const fn a_frame_is_sync<G: Game>() {
        is_sync::<Frame<'_, G>>();
    }
};
