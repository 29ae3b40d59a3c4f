//! A scene as it is written, and playing it.

use std::error::Error;
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::{Map, Value};
use tilewire_collide::{
    Aabb, MoveOptions, Moved, Offset, Position, Shape, TilePos, Tiles, move_and_slide,
    move_box_traced,
};

/// The most moves in a scene, repeats included.
const MAX_MOVES: i64 = 1_000_000;
/// The most tiles that a scene's moves may sweep, all together.
const MAX_TILES: f64 = 2e7;
const COORDINATES: RangeInclusive<f64> = i32::MIN as f64..=i32::MAX as f64;
const COUNTS: RangeInclusive<f64> = 0.0..=u32::MAX as f64;

/// A shape's key in a scene, and its corners in a tile, for drawing.
pub(crate) struct Kind {
    key: &'static str,
    pub(crate) shape: Shape,
    pub(crate) corners: &'static str,
}

const fn kind(key: &'static str, shape: Shape, corners: &'static str) -> Kind {
    Kind {
        key,
        shape,
        corners,
    }
}

/// Where rectangles overlap, the earlier kind wins.
#[rustfmt::skip]
const KINDS: [Kind; 16] = [
    kind("solid",                    Shape::SOLID,                    "0,0 1,0 1,1 0,1"),
    kind("one_way",                  Shape::ONE_WAY,                  "0,.85 1,.85 1,1 0,1"),
    kind("half_bottom",              Shape::HALF_BOTTOM,              "0,0 1,0 1,.5 0,.5"),
    kind("half_top",                 Shape::HALF_TOP,                 "0,.5 1,.5 1,1 0,1"),
    kind("half_left",                Shape::HALF_LEFT,                "0,0 .5,0 .5,1 0,1"),
    kind("half_right",               Shape::HALF_RIGHT,               ".5,0 1,0 1,1 .5,1"),
    kind("floor_rising_right",       Shape::FLOOR_RISING_RIGHT,       "0,0 1,0 1,1"),
    kind("floor_rising_left",        Shape::FLOOR_RISING_LEFT,        "0,0 1,0 0,1"),
    kind("ceiling_rising_right",     Shape::CEILING_RISING_RIGHT,     "0,0 1,1 0,1"),
    kind("ceiling_rising_left",      Shape::CEILING_RISING_LEFT,      "1,0 1,1 0,1"),
    kind("gentle_rising_right_low",  Shape::GENTLE_RISING_RIGHT_LOW,  "0,0 1,0 1,.5"),
    kind("gentle_rising_right_high", Shape::GENTLE_RISING_RIGHT_HIGH, "0,0 1,0 1,1 0,.5"),
    kind("gentle_rising_left_low",   Shape::GENTLE_RISING_LEFT_LOW,   "0,0 1,0 0,.5"),
    kind("gentle_rising_left_high",  Shape::GENTLE_RISING_LEFT_HIGH,  "0,0 1,0 1,.5 0,1"),
    kind("one_way_rising_right",     Shape::ONE_WAY_RISING_RIGHT,     "0,0 .2,0 1,.8 1,1"),
    kind("one_way_rising_left",      Shape::ONE_WAY_RISING_LEFT,      "1,0 0,1 0,.8 .8,0"),
];

/// A rectangle of tiles of one kind.
pub(crate) struct Block {
    pub(crate) kind: &'static Kind,
    pub(crate) min: [i64; 2],
    pub(crate) max: [i64; 2],
}

pub(crate) struct Scene {
    pub(crate) blocks: Vec<Block>,
    pub(crate) start: Aabb,
    moves: Vec<(Offset, i64)>,
}

impl Tiles for Scene {
    fn shape(&self, tile: TilePos) -> Shape {
        let (x, y) = (i64::from(tile.x), i64::from(tile.y));
        for Block { kind, min, max } in &self.blocks {
            if min[0] <= x && x < max[0] && min[1] <= y && y < max[1] {
                return kind.shape;
            }
        }
        Shape::EMPTY
    }
}

impl Scene {
    pub(crate) fn from_json(json: Value) -> Result<Self, Box<dyn Error>> {
        let mut fields = Map::deserialize(json).map_err(|_| "a scene must be a JSON object")?;
        fields.remove("name");
        let [x, y, width, height] = take(&mut fields, "box")?.ok_or("`box` is missing")?;
        let start =
            Aabb::from_tiles(x, y, width, height).map_err(|error| format!("box: {error}"))?;

        let mut moves = Vec::new();
        let rows: Vec<[f64; 3]> = take(&mut fields, "moves")?.ok_or("`moves` is missing")?;
        for [dx, dy, times] in rows {
            moves.push((
                Offset::from_tiles(dx, dy).map_err(|error| format!("moves: {error}"))?,
                whole(times, COUNTS, "moves")?,
            ));
        }

        let mut blocks = Vec::new();
        for kind in &KINDS {
            let rows: Vec<[f64; 4]> = take(&mut fields, kind.key)?.unwrap_or_default();
            for [x, y, width, height] in rows {
                let [x, y] = [x, y].map(|number| whole(number, COORDINATES, kind.key));
                let [width, height] = [width, height].map(|number| whole(number, COUNTS, kind.key));
                let min = [x?, y?];
                let max = [min[0] + width?, min[1] + height?];
                blocks.push(Block { kind, min, max });
            }
        }
        if let Some(key) = fields.keys().next() {
            return Err(format!("unknown key `{key}`").into());
        }
        let scene = Self {
            blocks,
            start,
            moves,
        };
        scene.check_length()?;
        Ok(scene)
    }

    /// Makes every move, and gives what came of the last. The whole way is added to `path`.
    pub(crate) fn play(
        &self,
        mut path: Option<&mut Vec<Position>>,
    ) -> Result<Moved, tilewire_collide::Error> {
        let mut moved = move_and_slide(self, self.start, Offset::ZERO)?;
        let mut leg = Vec::new();
        for &(offset, times) in &self.moves {
            for _ in 0..times {
                if let Some(path) = &mut path {
                    move_box_traced(
                        self,
                        &[],
                        moved.aabb(),
                        offset,
                        &MoveOptions::new(),
                        &mut leg,
                    )?;
                    path.extend(&leg[1..]);
                }
                moved = move_and_slide(self, moved.aabb(), offset)?;
            }
        }
        Ok(moved)
    }

    fn check_length(&self) -> Result<(), String> {
        let [columns, rows] = self.start.size().to_tiles().map(|tiles| tiles + 2.0);
        let (mut count, mut tiles) = (0, 0.0);
        for &(offset, times) in &self.moves {
            let [run, rise] = offset.to_tiles().map(f64::abs);
            count += times;
            tiles += times as f64 * (columns * rows + run * rows + rise * columns);
        }
        if count > MAX_MOVES {
            return Err(format!(
                "the scene has {count} moves, and the limit is {MAX_MOVES}"
            ));
        }
        if tiles > MAX_TILES {
            return Err(format!(
                "the moves would cover {tiles:.0} tiles, and the limit is {MAX_TILES}"
            ));
        }
        Ok(())
    }
}

/// Scripts often write 3 as `3.0`, so either will do. An error names the key.
fn whole(number: f64, range: RangeInclusive<f64>, key: &str) -> Result<i64, String> {
    if number.fract() != 0.0 || !range.contains(&number) {
        let (least, most) = range.into_inner();
        return Err(format!(
            "{key}: {number:?} is not a whole number from {least} to {most}"
        ));
    }
    Ok(number as i64)
}

/// Removes a field and reads it. An error names the key.
fn take<T: for<'de> Deserialize<'de>>(
    fields: &mut Map<String, Value>,
    key: &str,
) -> Result<Option<T>, String> {
    let value = fields.remove(key).unwrap_or_default();
    Option::deserialize(value).map_err(|error| format!("{key}: {error}"))
}
