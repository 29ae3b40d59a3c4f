use std::{array, fmt, mem};

use crate::grid::Grid;
use crate::level::Rgb;
use crate::light::Light;
use crate::region::Region;
use crate::seed::seed;
use crate::settings::{Settings, SettingsError};
use crate::smooth::{Shown, Texel};
use crate::spread::Channel;
use crate::stale::Stale;
use crate::terrain::Terrain;
use crate::texture::Texture;
use crate::tile::Tile;
use crate::walls::Shading;

const RESERVED_LIGHTS: usize = 1024;

/// The light in a window of a tile world.
///
/// Each frame, tell it what has changed, call [`update`](Self::update), and upload what
/// [`smooth`](Self::smooth) returns. A tile's light depends on the world alone: neither on where
/// the window is, nor on what the map held before.
#[derive(Clone)]
pub struct LightMap {
    settings: Settings,
    grid: Grid,
    sky: Rgb,
    lights: Vec<Light>,
    terrain: Terrain,
    all_unread: bool,
    unread_columns: Vec<bool>,
    stale: Stale,
    channels: [Channel; 3],
    shading: [Shading; 3],
    unsmoothed: Region,
    texels: Vec<Texel>,
}

impl LightMap {
    /// A dark window of `size` tiles, with no sky and no lights. It allocates all its buffers now.
    ///
    /// # Errors
    ///
    /// If a side is not 1 to 880 tiles, or a setting is out of its range.
    pub fn new(size: [u32; 2], settings: Settings) -> Result<Self, SettingsError> {
        settings.check(size)?;
        let grid = Grid::new(size, settings.visible_radius());
        Ok(Self {
            settings,
            grid,
            sky: [0; 3],
            lights: Vec::with_capacity(RESERVED_LIGHTS),
            terrain: Terrain::new(&grid),
            all_unread: true,
            unread_columns: vec![false; grid.stride],
            stale: Stale::new(&grid, &settings),
            channels: array::from_fn(|number| Channel::new(number, &grid)),
            shading: array::from_fn(|_| Shading::new(&grid, &settings)),
            unsmoothed: Region::new(&grid),
            texels: vec![[0, 0, 0, 255]; 4 * grid.size[0] * grid.size[1]],
        })
    }

    /// The window's width and height in tiles.
    pub fn size(&self) -> [u32; 2] {
        self.grid.size.map(|side| side as u32)
    }

    /// How many tiles beyond each edge of the window [`update`](Self::update) reads.
    /// Nothing further away can change the light inside.
    pub fn margin(&self) -> u32 {
        self.settings.visible_radius()
    }

    /// Sets the colour of tiles that see the sky, such as [`daylight`](crate::daylight) gives.
    /// A new colour relights the whole window; the same one costs nothing.
    pub fn set_sky(&mut self, color: Rgb) {
        if mem::replace(&mut self.sky, color) != color {
            self.stale.mark_all(&self.grid);
        }
    }

    /// Replaces the lights, which may be anywhere in the world.
    ///
    /// A light that is the same, and at the same place in the list, causes no relighting. There
    /// is room for 1,024; a longer list allocates when it is the longest so far.
    pub fn set_lights(&mut self, lights: impl IntoIterator<Item = Light>) {
        let mut count = 0;
        for light in lights {
            match self.lights.get_mut(count) {
                Some(old) if *old == light => {}
                Some(old) => {
                    self.stale.mark_light(&self.grid, &mem::replace(old, light));
                    self.stale.mark_light(&self.grid, &light);
                }
                None => {
                    self.lights.push(light);
                    self.stale.mark_light(&self.grid, &light);
                }
            }
            count += 1;
        }
        for old in self.lights.drain(count..) {
            self.stale.mark_light(&self.grid, &old);
        }
    }

    /// Reports that a tile, anywhere in the world, has changed.
    ///
    /// The next update reads that tile's whole column again, so it also finds the tiles that have
    /// gained or lost the sky. If exposure changed in other columns, report a tile of each.
    pub fn mark_edited(&mut self, [x, _]: [i32; 2]) {
        if let Some(column) = self.grid.local(0, x) {
            self.unread_columns[column] = true;
        }
    }

    /// Reports that any tile may have changed, as when a level or a chunk is loaded.
    pub fn mark_all_edited(&mut self) {
        self.all_unread = true;
    }

    /// Brings the light up to date, for the window whose least x and y are at `origin`.
    ///
    /// `tile_at` and `sees_sky` take world tile coordinates, up to [`margin`](Self::margin) outside
    /// the window. The sky lights only open tiles directly, whatever `sees_sky` says of walls.
    ///
    /// A new origin reads and relights everything. Otherwise only marked edits are read, and only
    /// what a change can reach is relit.
    ///
    /// Returns about how many tiles it relit, margin included. At 0 the texture is as it was.
    pub fn update(
        &mut self,
        origin: [i32; 2],
        mut tile_at: impl FnMut(i32, i32) -> Tile,
        mut sees_sky: impl FnMut(i32, i32) -> bool,
    ) -> usize {
        self.all_unread |= mem::replace(&mut self.grid.origin, origin) != origin;
        self.read_tiles(|x, y| {
            let tile = tile_at(x, y);
            (tile, sees_sky(x, y) & !tile.is_wall)
        });
        self.relight()
    }

    /// A tile's own light at the last update, before smoothing, or `None` outside the window.
    pub fn light_at(&self, tile: [i32; 2]) -> Option<Rgb> {
        let index = self.grid.index(self.grid.in_window(tile)?);
        Some(
            Shown {
                grid: &self.grid,
                wall: &self.terrain.wall,
                shading: &self.shading,
            }
            .color(index),
        )
    }

    /// Smooths what has been relit since the last call, and returns the whole window's texture.
    pub fn smooth(&mut self) -> Texture<'_> {
        let shown = Shown {
            grid: &self.grid,
            wall: &self.terrain.wall,
            shading: &self.shading,
        };
        shown.smooth(&self.unsmoothed, &mut self.texels);
        self.unsmoothed.clear();
        Texture {
            texels: &self.texels,
            origin: self.grid.origin,
            tiles: self.size(),
        }
    }

    fn read_tiles(&mut self, mut read: impl FnMut(i32, i32) -> (Tile, bool)) {
        let grid = self.grid;
        if mem::take(&mut self.all_unread) {
            self.terrain.read_all(grid, read);
            self.stale.mark_all(&grid);
        } else {
            for x in grid.area(0).filter(|&x| self.unread_columns[x]) {
                for y in grid.area(1) {
                    let tile = read(grid.world(0, x), grid.world(1, y));
                    if self.terrain.replace(grid.index([x, y]), tile) {
                        self.stale.mark_tile(&grid, [x, y]);
                    }
                }
            }
        }
        self.unread_columns.fill(false);
    }

    fn relight(&mut self) -> usize {
        let (grid, terrain, stale) = (&self.grid, &self.terrain, &self.stale);
        for (channel, shading) in self.channels.iter_mut().zip(&mut self.shading) {
            let sky = self.sky[channel.number];
            channel.reset(grid, &stale.spread, terrain, &self.settings, sky);
            for light in &self.lights {
                seed(light, grid, &stale.spread, channel);
            }
            channel.spread(grid, &stale.spread);
            shading.shade(grid, &stale.visible, &channel.level, &terrain.wall);
        }
        self.unsmoothed.insert_all(&stale.visible);
        let relit_tiles = stale.visible.tile_count();
        self.stale.clear();
        relit_tiles
    }
}

impl fmt::Debug for LightMap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("LightMap")
            .field("origin", &self.grid.origin)
            .field("size", &self.size())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
