use std::time::Duration;

use tilewire::collide::{TilePos, Tiles};
use tilewire::{Aabb, Decode, Encode, Shape};
use tilewire_kit::Level;

const TILES_PER_SECOND: f64 = 5.0;
const WAIT_SECONDS: f64 = 1.0;
const THICKNESS: f64 = 0.375;
/// Anything lower is a jump away.
const LEAST_RISE: i32 = 4;

/// A deck that goes up from a floor and down again, and waits at each end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Lift {
    /// The leftmost of the floor's tiles under it.
    pub floor: [i32; 2],
    /// How many tiles it goes up.
    pub rise: i32,
}

impl Lift {
    /// The deck's width in tiles.
    pub const WIDTH: i32 = 3;

    /// The longest lift from one of these floor tiles to a ledge. Of equals, the most central.
    pub(crate) fn longest(level: &Level, floors: impl Iterator<Item = [i32; 2]>) -> Option<Self> {
        let off_centre = |lift: &Self| (2 * lift.floor[0] + Self::WIDTH - level.width()).abs();
        floors
            .filter_map(|floor| Self::from_floor(level, floor))
            .max_by_key(|lift| (lift.rise, -off_centre(lift)))
    }

    pub(crate) fn deck_at(self, time: Duration) -> Option<Aabb> {
        let rise = f64::from(self.rise);
        let leg_seconds = WAIT_SECONDS + rise / TILES_PER_SECOND;
        let cycle = time.as_secs_f64() % (2.0 * leg_seconds);
        let gone = |since: f64| ((since - WAIT_SECONDS) * TILES_PER_SECOND).clamp(0.0, rise);
        let height = gone(cycle) - gone(cycle - leg_seconds);
        let [x, y] = self.floor.map(f64::from);
        Aabb::from_tiles(x, y - height, Self::WIDTH.into(), THICKNESS).ok()
    }

    fn from_floor(level: &Level, floor @ [x, y]: [i32; 2]) -> Option<Self> {
        let shape = |right, up| level.shape(TilePos::new(x + right, y - up));
        let row_is = |up, wanted| (0..Self::WIDTH).all(|right| shape(right, up) == wanted);
        let is_ledge = |right, up| {
            [Shape::SOLID, Shape::ONE_WAY].contains(&shape(right, up))
                && (1..=2).all(|above| shape(right, up + above) == Shape::EMPTY)
        };
        if !row_is(0, Shape::SOLID) {
            return None;
        }
        let clear_rows = (1..).take_while(|&up| row_is(up, Shape::EMPTY)).last()?;
        // A rider needs two rows above the deck.
        let mut stops = LEAST_RISE..=clear_rows - 2;
        let rise = stops.rfind(|&up| is_ledge(-1, up) || is_ledge(Self::WIDTH, up))?;
        Some(Self { floor, rise })
    }
}
