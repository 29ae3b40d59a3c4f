//! What the examples make of a value or a tile when no flag lists the solid ones.

use tilewire_collide::Shape;
use tilewire_level::{Cell, shape_named};

/// What a cell may be named for that is no wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passable {
    /// Such as `water`, `deep_water` or `waterfall`.
    Water,
    /// Such as `ladder` or `ladder_top`.
    Ladder,
}

impl Passable {
    /// What a cell, or else its group, is named for.
    pub fn of(cell: &Cell) -> Option<Self> {
        passable_named(&cell.name).or_else(|| passable_named(&cell.group))
    }
}

/// Words that may follow the name of a thing, and leave it the same thing.
const QUALIFIERS: &[&str] = &[
    "top", "middle", "bottom", "left", "right", "surface", "deep", "shallow", "tile", "zone",
];

/// The shape that a cell, or else its group, is named for. Any other cell is solid.
pub(super) fn shape_by_name(cell: &Cell) -> Shape {
    let named = |name: &str| shape_named(name).or(passable_named(name).map(|_| Shape::EMPTY));
    named(&cell.name)
        .or(named(&cell.group))
        .unwrap_or(Shape::SOLID)
}

/// The last word says what a thing is: `deep_water` is water, and `water_pipe` is a pipe.
fn passable_named(name: &str) -> Option<Passable> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    let mut words = spaced.rsplit(|letter: char| !letter.is_alphabetic());
    match words.find(|word| word.len() > 1 && !QUALIFIERS.contains(word))? {
        "water" | "waters" | "waterfall" | "underwater" => Some(Passable::Water),
        "ladder" | "ladders" => Some(Passable::Ladder),
        _ => None,
    }
}
