use tilewire_collide::{
    Aabb, Body, Error, MoveOptions, Moved, MovingSolid, Shape, TilePos, Tiles, YAxis,
};
use tilewire_world::{Mark, NoSuchTile, TileMap};

use super::entity::Entity;
use super::heirloom::Heirloom;
use super::patches::Patches;
use crate::clock::Clock;
use crate::game::Game;

/// A lift or a pusher at one moment. See [`Game::platforms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    pub(crate) aabb: Aabb,
    one_way: bool,
}

impl Platform {
    /// A platform that blocks on all sides.
    pub fn solid(aabb: Aabb) -> Self {
        let one_way = false;
        Self { aabb, one_way }
    }

    /// A platform that blocks only what comes down onto it.
    pub fn one_way(aabb: Aabb) -> Self {
        let one_way = true;
        Self { aabb, one_way }
    }

    /// Its box.
    pub fn aabb(&self) -> Aabb {
        self.aabb
    }

    /// Whether it blocks only what comes down onto it.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }
}

/// What bodies collide with: the tiles of layer 0, and the platforms in this physics step.
///
/// It is a [`Tiles`], so every query of [`collide`](crate::collide) takes it.
pub struct Terrain<G: Game> {
    pub(crate) game: G,
    pub(crate) map: TileMap<G::Tile>,
    /// Tells it from a terrain that takes its place.
    pub(super) identity: Heirloom<()>,
    patches: Patches,
    solids: Vec<MovingSolid>,
    platforms: [Vec<Platform>; 2],
    pub(crate) step_dt: f32,
}

impl<G: Game> Terrain<G> {
    /// The tiles, in all layers. A client has only those near its player.
    pub fn tiles(&self) -> &TileMap<G::Tile> {
        &self.map
    }

    /// A tile of layer 0, if there is one.
    pub fn tile(&self, tile: impl Into<[i32; 2]>) -> Option<G::Tile> {
        self.map.get(tile)
    }

    /// Sets a tile of layer 0, and returns what was there.
    pub fn set_tile(
        &mut self,
        tile: impl Into<[i32; 2]>,
        value: G::Tile,
    ) -> Result<G::Tile, NoSuchTile> {
        self.set_tile_on(0, tile, value)
    }

    /// Sets a tile of any layer, and returns what was there.
    pub fn set_tile_on(
        &mut self,
        layer: u8,
        tile: impl Into<[i32; 2]>,
        value: G::Tile,
    ) -> Result<G::Tile, NoSuchTile> {
        let tile = tile.into();
        if layer == 0 {
            self.patches.note_edit(tile.into());
        }
        self.map.set_on(layer, tile, value)
    }

    /// The platforms, with their moves in this physics step or, after the last, in the next. A
    /// contact names one by its index in [`Game::platforms`], and any solid entity by `u32::MAX`.
    pub fn moving_solids(&self) -> &[MovingSolid] {
        &self.solids
    }

    /// Moves a body by one physics step, among the tiles and the platforms. Call it from
    /// [`Game::step_world`]. It knows nothing of solid entities: [`World::step_body`](crate::World::step_body)
    /// does. After an error the body is as it was.
    #[inline]
    pub fn step_body(&self, body: &mut Body, options: &MoveOptions) -> Result<Moved, Error> {
        body.step_among(self, &self.solids, self.step_dt, options)
    }

    pub(crate) fn new(game: G, map: TileMap<G::Tile>) -> Self {
        Self {
            game,
            map,
            identity: Heirloom::default(),
            patches: Patches::default(),
            solids: Vec::new(),
            platforms: Default::default(),
            step_dt: 0.0,
        }
    }

    /// Takes back the edits since a mark of the map's.
    pub(crate) fn undo_edits(&mut self, mark: Mark) {
        for (_, tile) in self.map.edits_since(&mark) {
            self.patches.note_edit(tile.into());
        }
        self.map.undo(mark);
    }

    /// Calls `step` for each entity, with the shapes around it at hand. Their ids must rise.
    #[inline]
    pub(super) fn step_each<'a>(
        &mut self,
        entities: impl Iterator<Item = &'a mut Entity<G>>,
        step: impl FnMut(&Self, &mut Entity<G>),
    ) {
        Patches::pass(
            self,
            |terrain| &mut terrain.patches,
            Self::read_shape,
            entities.map(|entity| (entity.id, entity.body.aabb().center().tile(), entity)),
            step,
        );
    }

    /// It stands apart so that the loops of a move stay small.
    #[inline(never)]
    fn shape_in_map(&self, tile: TilePos) -> Shape {
        self.read_shape(tile)
    }

    #[inline(always)]
    fn read_shape(&self, tile: TilePos) -> Shape {
        match self.map.get(tile) {
            Some(tile) => self.game.shape(tile),
            // A client does not predict its way into a chunk that it has yet to get.
            None if self.map.contains(tile) => Shape::SOLID,
            None => G::OUTSIDE,
        }
    }

    /// Sets the platforms for the step at which `clock` stands.
    pub(crate) fn place_platforms(&mut self, clock: &Clock, global: &G::Global) {
        self.step_dt = clock.step_dt();
        for (list, time) in self
            .platforms
            .iter_mut()
            .zip([clock.time(), clock.end_of_step()])
        {
            list.clear();
            self.game.platforms(global, time, list);
        }
        let [starts, ends] = &self.platforms;
        self.solids.clear();
        self.solids.extend(
            starts
                .iter()
                .zip(ends)
                .zip(0..)
                .filter_map(|((start, end), index)| {
                    let motion = end.aabb.position() - start.aabb.position();
                    let solid = MovingSolid::new(start.aabb, motion).ok()?.with_id(index);
                    Some(solid.with_one_way(start.one_way))
                }),
        );
    }
}

impl<G: Game> Tiles for Terrain<G> {
    #[inline(always)]
    fn shape(&self, tile: TilePos) -> Shape {
        let cached = self.patches.get(tile);
        cached.unwrap_or_else(|| self.shape_in_map(tile))
    }

    #[inline]
    fn y_axis(&self) -> YAxis {
        G::Y_AXIS
    }
}
