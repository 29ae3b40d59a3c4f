//! Plain text maps: one character a tile.

use tilewire_collide::{Shape, TilePos};

use crate::Level;
use crate::error::{Cause, MapError};

/// A shape is drawn with the first of its characters.
const GLYPHS: [(char, Shape); 8] = [
    (' ', Shape::EMPTY),
    ('.', Shape::EMPTY),
    ('#', Shape::SOLID),
    ('-', Shape::ONE_WAY),
    ('=', Shape::ONE_WAY),
    ('/', Shape::FLOOR_RISING_RIGHT),
    ('\\', Shape::FLOOR_RISING_LEFT),
    ('_', Shape::HALF_BOTTOM),
];

pub(crate) const LEGEND: &str = r"'#' (solid), '.' or space (empty), '-' or '=' (one-way), '/' and '\' (slopes), '_' (half tile)";

/// The shapes that only an editor's file can have.
const LIKENESSES: [(char, Shape); 11] = [
    ('"', Shape::HALF_TOP),
    ('[', Shape::HALF_LEFT),
    (']', Shape::HALF_RIGHT),
    ('/', Shape::CEILING_RISING_RIGHT),
    ('\\', Shape::CEILING_RISING_LEFT),
    ('_', Shape::GENTLE_RISING_RIGHT_LOW),
    ('/', Shape::GENTLE_RISING_RIGHT_HIGH),
    ('_', Shape::GENTLE_RISING_LEFT_LOW),
    ('\\', Shape::GENTLE_RISING_LEFT_HIGH),
    ('/', Shape::ONE_WAY_RISING_RIGHT),
    ('\\', Shape::ONE_WAY_RISING_LEFT),
];

/// The character for `shape` in a text map or, if the format has none, one that looks like it.
pub fn glyph(shape: Shape) -> char {
    GLYPHS
        .iter()
        .chain(&LIKENESSES)
        .find(|entry| entry.1 == shape)
        .map_or('?', |entry| entry.0)
}

impl Level {
    /// Reads a text map. Short rows are filled with empty tiles.
    ///
    /// # Errors
    ///
    /// If the map is empty or too large, or a character is no tile.
    pub fn from_text(name: &str, text: &str) -> Result<Self, MapError> {
        parse(name, text).map_err(|cause| MapError::new(name, cause))
    }
}

pub(crate) fn parse(name: &str, text: &str) -> Result<Level, Cause> {
    // A first line of spaces is a row of sky; one with nothing in it is not a row.
    let lines = (1..)
        .zip(text.trim_end().lines())
        .skip_while(|(_, line)| line.is_empty());
    let rows = lines.map(|(number, line)| (number, line.trim_end()));
    let width = rows
        .clone()
        .map(|(_, row)| row.chars().count())
        .max()
        .ok_or(Cause::Empty)?;

    let mut level = Level::empty(name, width, rows.clone().count())?;
    for (y, (line, row)) in (0..).zip(rows) {
        for (x, found) in (0..).zip(row.chars()) {
            let Some(&(_, shape)) = GLYPHS.iter().find(|entry| entry.0 == found) else {
                return Err(Cause::UnknownGlyph {
                    line,
                    column: x as usize + 1,
                    found,
                });
            };
            level.set(TilePos::new(x, y), shape);
        }
    }
    Ok(level)
}
