//! The words that a designer can use for shapes.

use tilewire_collide::Shape;

/// Without case or punctuation.
const NAMES: &[(Shape, &[&str])] = &[
    (
        Shape::EMPTY,
        &["empty", "air", "water", "ladder", "ladders"],
    ),
    (
        Shape::SOLID,
        &[
            "solid",
            "solids",
            "wall",
            "walls",
            "collision",
            "collisions",
            "collider",
            "colliders",
            "collides",
            "collidable",
        ],
    ),
    (
        Shape::ONE_WAY,
        &["oneway", "onewayplatform", "onewayplatforms"],
    ),
    (Shape::HALF_BOTTOM, &["halfbottom"]),
    (Shape::HALF_TOP, &["halftop"]),
    (Shape::HALF_LEFT, &["halfleft"]),
    (Shape::HALF_RIGHT, &["halfright"]),
    (Shape::FLOOR_RISING_RIGHT, &["floorrisingright"]),
    (Shape::FLOOR_RISING_LEFT, &["floorrisingleft"]),
    (Shape::CEILING_RISING_RIGHT, &["ceilingrisingright"]),
    (Shape::CEILING_RISING_LEFT, &["ceilingrisingleft"]),
    (Shape::GENTLE_RISING_RIGHT_LOW, &["gentlerisingrightlow"]),
    (Shape::GENTLE_RISING_RIGHT_HIGH, &["gentlerisingrighthigh"]),
    (Shape::GENTLE_RISING_LEFT_LOW, &["gentlerisingleftlow"]),
    (Shape::GENTLE_RISING_LEFT_HIGH, &["gentlerisinglefthigh"]),
    (Shape::ONE_WAY_RISING_RIGHT, &["onewayrisingright"]),
    (Shape::ONE_WAY_RISING_LEFT, &["onewayrisingleft"]),
];

/// The shape that a whole name stands for, whatever its case and punctuation: that of a constant of
/// [`Shape`], such as `one-way` or `HalfBottom`, or one of a few plain words, such as `walls`.
///
/// ```
/// use tilewire_level::{Shape, shape_named};
///
/// assert_eq!(shape_named("Floor rising right"), Some(Shape::FLOOR_RISING_RIGHT));
/// assert_eq!(shape_named("water"), Some(Shape::EMPTY));
/// assert_eq!(shape_named("underwater_rock"), None);
/// ```
pub fn shape_named(name: &str) -> Option<Shape> {
    let letters = || {
        name.chars()
            .filter(|letter| letter.is_alphanumeric())
            .map(|letter| letter.to_ascii_lowercase())
    };
    let entry = NAMES
        .iter()
        .find(|(_, names)| names.iter().any(|known| known.chars().eq(letters())));
    entry.map(|&(shape, _)| shape)
}

/// Several names that stand for different shapes.
pub(super) struct Conflict;

/// The shape that a thing's names stand for together. `solid` gives way to a more exact name.
pub(super) fn shape_of<'a>(
    names: impl IntoIterator<Item = &'a str>,
) -> Result<Option<Shape>, Conflict> {
    names
        .into_iter()
        .filter_map(shape_named)
        .try_fold(None, |so_far: Option<Shape>, next| {
            let Some(so_far) = so_far else {
                return Ok(Some(next));
            };
            refine(so_far, next)
                .or(refine(next, so_far))
                .map(Some)
                .ok_or(Conflict)
        })
}

fn refine(general: Shape, exact: Shape) -> Option<Shape> {
    match general {
        _ if general == exact => Some(exact),
        Shape::SOLID if exact != Shape::EMPTY => Some(exact),
        Shape::ONE_WAY => one_way_of(exact),
        _ => None,
    }
}

/// Each shape that has a one-way kind, and that kind.
const ONE_WAY: &[(Shape, Shape)] = &[
    (Shape::SOLID, Shape::ONE_WAY),
    (Shape::FLOOR_RISING_RIGHT, Shape::ONE_WAY_RISING_RIGHT),
    (Shape::FLOOR_RISING_LEFT, Shape::ONE_WAY_RISING_LEFT),
];

/// The one-way shape with the same top.
pub(super) fn one_way_of(solid: Shape) -> Option<Shape> {
    ONE_WAY
        .iter()
        .find(|pair| pair.0 == solid)
        .map(|pair| pair.1)
}

/// The solid shape with the same top, if `shape` is one-way.
pub(super) fn solid_of(shape: Shape) -> Option<Shape> {
    ONE_WAY
        .iter()
        .find(|pair| pair.1 == shape)
        .map(|pair| pair.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_goes_by_its_own_name() {
        for &shape in Shape::ALL {
            assert_eq!(shape_named(&format!("{shape:?}")), Some(shape));
        }
    }
}
