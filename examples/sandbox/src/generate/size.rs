use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

const WIDTHS: RangeInclusive<i32> = 32..=20_000;
const HEIGHTS: RangeInclusive<i32> = 32..=5_000;

/// A world's width and height in tiles, written as `1600x400`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldSize(pub(super) [i32; 2]);

impl FromStr for WorldSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X']);
        let (width, height) = sides.ok_or("expected WIDTHxHEIGHT, such as 1600x400")?;
        let side = |name, text: &str, range: RangeInclusive<i32>| {
            let tiles = text.trim().parse().ok().filter(|n| range.contains(n));
            let (least, most) = range.into_inner();
            tiles.ok_or(format!("the {name} is a number from {least} to {most}"))
        };
        Ok(Self([
            side("width", width, WIDTHS)?,
            side("height", height, HEIGHTS)?,
        ]))
    }
}

impl fmt::Display for WorldSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0[0], self.0[1])
    }
}
