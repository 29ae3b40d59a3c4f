//! Finds the players near a place.

use tilewire::collide::Position;
use tilewire::{Body, EntityId, World};

use crate::Sandbox;

const COLUMN_TILES: i32 = 8;

/// A player, as the things around it find it.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub(crate) id: EntityId,
    pub(crate) is_alive: bool,
    /// How many enemies are in its area, if they were counted.
    pub(crate) crowd: usize,
    centre: Position,
}

/// The players from left to right. It is rebuilt in each tick, and kept only for its allocations.
///
/// Players are fewer than anything else, so they are indexed, and the rest look them up.
#[derive(Clone, Default)]
pub(crate) struct Neighbours {
    pub(crate) players: Vec<Neighbour>,
    /// For each column of the world, how many players are left of it.
    before: Vec<usize>,
}

impl Neighbours {
    pub(crate) fn rebuild(&mut self, world: &World<Sandbox>) {
        self.players.clear();
        self.players
            .extend(world.entities.players().map(|entity| Neighbour {
                id: entity.id(),
                is_alive: entity.player().is_some_and(|it| it.owned.is_alive()),
                crowd: 0,
                centre: entity.body.aabb().center(),
            }));
        self.players
            .sort_unstable_by_key(|player| (column(player.centre), player.id));
        self.before.clear();
        for (index, player) in self.players.iter().enumerate() {
            self.before.resize(column(player.centre) + 1, index);
        }
    }

    /// The players whose middles are within `range` of a body's, across and up, and the ways there.
    pub(crate) fn around(
        &mut self,
        body: &Body,
        range: [f32; 2],
    ) -> impl Iterator<Item = (&mut Neighbour, [f32; 2])> {
        let centre = body.aabb().center();
        let (middle, reach) = (
            column(centre),
            range[0] as usize / COLUMN_TILES as usize + 1,
        );
        let [start, end] = [middle.saturating_sub(reach), middle + reach + 1]
            .map(|column| *self.before.get(column).unwrap_or(&self.players.len()));
        self.players[start..end]
            .iter_mut()
            .filter_map(move |player| {
                let way = player.centre.relative_to(centre);
                // Most are too far above or below, so that comes first.
                (way[1].abs() <= range[1] && way[0].abs() <= range[0]).then_some((player, way))
            })
    }
}

fn column(position: Position) -> usize {
    (position.tile().x.max(0) / COLUMN_TILES) as usize
}

/// From the middle of one body to the middle of another, in tiles.
pub(crate) fn offset_between(from: &Body, to: &Body) -> [f32; 2] {
    to.aabb().center().relative_to(from.aabb().center())
}
