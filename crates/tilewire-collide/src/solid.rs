use crate::error::Error;
use crate::geometry::{Aabb, Offset};

/// A lift or a pusher, during one move or step. Nothing stops it: the game decides where it goes.
///
/// ```
/// use tilewire_collide::{Aabb, MovingSolid, Offset};
///
/// let deck = Aabb::from_tiles(4.0, 1.0, 3.0, 0.5)?;
/// let lift = MovingSolid::new(deck, Offset::from_tiles(0.0, 0.125)?)?.with_one_way(true).with_id(7);
/// // Move every body among `&[lift]`; the next step's lift starts at `lift.end()`.
/// assert_eq!(lift.end().position().to_tiles(), [4.0, 1.125]);
/// # Ok::<(), tilewire_collide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MovingSolid {
    start: Aabb,
    end: Aabb,
    one_way: bool,
    id: u32,
}

impl MovingSolid {
    /// A solid box that is at `start` when the step begins, and moves by `offset` during it.
    pub fn new(start: Aabb, offset: Offset) -> Result<Self, Error> {
        Ok(Self {
            start,
            end: start.moved_by(offset)?,
            one_way: false,
            id: 0,
        })
    }

    /// Sets whether it is a platform, which only holds what is on top and never crushes.
    #[must_use]
    pub fn with_one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }

    /// Sets the number, 0 by default, that contacts report it by.
    #[must_use]
    pub fn with_id(self, id: u32) -> Self {
        Self { id, ..self }
    }

    /// Where it is when the step begins.
    #[inline]
    pub fn start(&self) -> Aabb {
        self.start
    }

    /// Where it is when the step ends.
    #[inline]
    pub fn end(&self) -> Aabb {
        self.end
    }

    /// How far it moves during the step.
    #[inline]
    pub fn offset(&self) -> Offset {
        self.end.position() - self.start.position()
    }

    /// Whether only its top face blocks.
    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// The number that contacts report it by.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }
}
