//! Lays the levels of a world out, and tells each of its neighbours.

use tilewire_collide::YAxis;

use crate::level::Level;
use crate::neighbours::{Neighbour, Place};

/// Adds the levels of one world to those of its project.
pub(crate) fn add_world(levels: &mut Vec<Level>, world: Vec<(Level, Place)>) {
    let first = levels.len();
    let places = Vec::from_iter(
        world
            .iter()
            .map(|(level, place)| (*place, origin(level, *place))),
    );
    for (index, (mut level, place)) in world.into_iter().enumerate() {
        let in_tiles = |pixels: [i64; 2]| {
            [0, 1].map(|axis| pixels[axis] as f64 / f64::from(level.tile_pixels[axis]))
        };
        let own = places[index].1;
        level.world_position = in_tiles(own);
        for (other, &(other_place, [x, y])) in places.iter().enumerate() {
            if let Some(direction) = place.direction_of(other_place)
                && other != index
            {
                level.neighbours.push(Neighbour {
                    level: first + other,
                    direction,
                    offset: in_tiles([x - own[0], y - own[1]]),
                });
            }
        }
        levels.push(level);
    }
}

/// A level's (0, 0), in the world's pixels and with the level's y axis.
fn origin(level: &Level, place: Place) -> [i64; 2] {
    let [left, top] = place.top_left;
    match level.y_axis {
        YAxis::Down => [left, top],
        YAxis::Up => [
            left,
            -top - i64::from(level.size[1]) * i64::from(level.tile_pixels[1]),
        ],
    }
}
