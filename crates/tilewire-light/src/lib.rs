//! Smooth coloured tile lighting that does not leak through walls.
//!
//! A [`LightMap`] turns a window of your tiles and its lights into a [`Texture`] that any engine
//! can upload. Tile `[x, y]` covers `x..x + 1` and `y..y + 1`. No direction is up, so y-up and
//! y-down worlds work alike.
//!
//! ```
//! use tilewire_light::{Light, LightMap, Settings, Tile, daylight};
//!
//! // Open sky from y = 20 on, and under it a cave that a thin wall cuts in two.
//! let tile_at = |x, y| if y == 19 || (y < 19 && x == 12) { Tile::WALL } else { Tile::AIR };
//! let sees_sky = |_x, y| y >= 20;
//! let mut map = LightMap::new([40, 30], Settings::default())?;
//!
//! // Each frame:
//! map.set_sky(daylight(12.0));
//! map.set_lights([Light::new([10.5, 8.5], [255, 200, 120])?]);
//! map.update([0, 0], tile_at, sees_sky);
//! let texture = map.smooth();
//!
//! assert_eq!(texture.size(), [80, 60]);
//! assert_eq!(texture.sample([12.0, 8.5]), Some([236, 181, 101])); // the wall's lit face
//! assert_eq!(texture.sample([13.0, 8.5]), Some([0, 0, 0])); // just behind it
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod grid;
mod lanes;
mod level;
mod light;
mod map;
mod region;
mod seed;
mod settings;
mod sky;
mod smooth;
mod spread;
mod stale;
mod strips;
mod terrain;
mod texture;
mod tile;
mod walls;

pub use level::Rgb;
pub use light::{Light, PositionError};
pub use map::LightMap;
pub use settings::{Settings, SettingsError};
pub use sky::daylight;
pub use texture::Texture;
pub use tile::Tile;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
