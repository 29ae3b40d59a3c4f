//! What the examples make of a value or a tile when no flag lists the solid ones.

use tilewire_collide::Shape;
use tilewire_level::{Cell, shape_named};

const PASSABLE: &[&str] = &[
    "water",
    "waters",
    "waterfall",
    "underwater",
    "ladder",
    "ladders",
];
/// Words that may follow the name of a thing, and leave it the same thing.
const QUALIFIERS: &[&str] = &[
    "top", "middle", "bottom", "left", "right", "surface", "deep", "shallow", "tile", "zone",
];

/// The shape that a cell, or else its group, is named for. Any other cell is solid.
pub(super) fn shape_by_name(cell: &Cell) -> Shape {
    let named = |name: &str| shape_named(name).or(is_passable(name).then_some(Shape::EMPTY));
    named(&cell.name)
        .or(named(&cell.group))
        .unwrap_or(Shape::SOLID)
}

/// The last word says what a thing is: `deep_water` is water, and `water_pipe` is a pipe.
fn is_passable(name: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    let mut words = spaced.rsplit(|letter: char| !letter.is_alphabetic());
    let thing = words.find(|word| word.len() > 1 && !QUALIFIERS.contains(word));
    thing.is_some_and(|word| PASSABLE.contains(&word))
}
