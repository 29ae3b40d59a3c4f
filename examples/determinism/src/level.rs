use std::time::Duration;

use tilewire::{Aabb, Platform, Shape, TileMap};

/// How many of [`Shape::ALL`] the level has. The tally in the pinned replay is of this size.
pub(crate) const SHAPE_COUNT: usize = LEGEND.len();

/// The character for each of the first shapes of [`Shape::ALL`]. A tile is its shape's index.
const LEGEND: &str = ".#-_^[]/\\FTabdc";

const ROWS: [&str; 16] = [
    r"#F.....^^.....T##F......^^......T##F..T#",
    r"F......................................T",
    r"........................................",
    r"..]...........[........]..........[.....",
    r"........................................",
    r"......----..........----......----......",
    r"........................................",
    r"...........TF..............TF...........",
    r"........................................",
    r"........................................",
    r"..---...........---...............---...",
    r"........................................",
    r"........................................",
    r"\....................................../",
    r"#\.ab#cd.__./#\.......ab#cd.__./#\..../#",
    r"########################################",
];

pub(crate) const PLATFORM_COUNT: usize = 3;

pub(crate) fn tiles() -> TileMap<u8> {
    let size = [ROWS[0].len(), ROWS.len()].map(|side| side as i32);
    let mut map = TileMap::new(size, 1).expect("a valid size");
    for (row, y) in ROWS.iter().rev().zip(0..) {
        for (symbol, x) in row.chars().zip(0..) {
            let tile = LEGEND.find(symbol).expect("a symbol of the legend");
            map.set([x, y], tile as u8).expect("rows of one length");
        }
    }
    map
}

pub(crate) fn shape(tile: u8) -> Shape {
    Shape::ALL[usize::from(tile)]
}

/// A press that comes down to the floor, a one-way lift, and a block that goes round.
pub(crate) fn platforms(time: Duration) -> [Platform; PLATFORM_COUNT] {
    let (sin, cos) = libm::sincos(time.as_secs_f64() * 1.7);
    let deck = |x, y, height| Aabb::from_tiles(x, y, 3.0, height).expect("a valid box");
    [
        Platform::solid(deck(18.0, 2.5 + 1.5 * cos, 1.0)),
        Platform::one_way(deck(6.0 + sin, 6.0 - 2.5 * cos, 0.25)),
        Platform::solid(deck(23.0 + 2.0 * cos, 6.0 + 2.0 * sin, 0.75)),
    ]
}
