use crate::error::Error;
use crate::units::TILE;

/// What a box does when it hits something.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// It goes on along the face.
    #[default]
    Slide,
    /// It stays where it first hits.
    Stop,
    /// It rebounds, with this share (0 to 1) of its speed towards the face.
    Bounce(f32),
}

/// How a box moves. The default is a plain slide, with every aid off.
///
/// Distances are in tiles, from 0 to [`MAX_AID`](Self::MAX_AID). The aids work with
/// [`Response::Slide`]. A value out of range is reported by the move that uses it.
///
/// ```
/// use tilewire_collide::MoveOptions;
///
/// const WALK: MoveOptions = MoveOptions::new().step_up(0.5).ground_snap(0.5);
/// # let holding_down = true;
/// let options = WALK.drop_through(holding_down);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MoveOptions {
    pub(crate) aids: Aids,
    pub(crate) response: Response,
    pub(crate) max_tiles: u64,
    broken_rule: Option<&'static str>,
}

/// The options that bear on one slide. Distances are in units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Aids {
    pub(crate) step_up: i32,
    pub(crate) ground_snap: i32,
    pub(crate) corner_correction: i32,
    pub(crate) drop_through: bool,
}

impl Aids {
    pub(crate) const NONE: Self = Self {
        step_up: 0,
        ground_snap: 0,
        corner_correction: 0,
        drop_through: false,
    };
}

impl MoveOptions {
    /// The greatest distance that an aid takes, in tiles.
    pub const MAX_AID: f64 = 16.0;
    /// How often a box bounces in one move. After that it slides.
    pub const MAX_BOUNCES: u32 = 8;
    /// The default of [`max_tiles`](Self::max_tiles), and the limit of queries that take no options.
    pub const DEFAULT_MAX_TILES: u64 = 1 << 24;

    /// A plain slide.
    #[inline]
    pub const fn new() -> Self {
        Self {
            aids: Aids::NONE,
            response: Response::Slide,
            max_tiles: Self::DEFAULT_MAX_TILES,
            broken_rule: None,
        }
    }

    /// A box that walks into a step up to this high gets onto it, and loses no speed.
    #[inline]
    pub const fn step_up(mut self, height: f64) -> Self {
        self.aids.step_up = self.aid(height, "step_up must be from 0 to 16 tiles");
        self
    }

    /// A box that walks keeps to the ground: down every slope, and down steps up to this high.
    #[inline]
    pub const fn ground_snap(mut self, distance: f64) -> Self {
        self.aids.ground_snap = self.aid(distance, "ground_snap must be from 0 to 16 tiles");
        self
    }

    /// A rising box that would clip a ceiling's corner by up to this much is moved aside.
    ///
    /// It is never moved against its own horizontal motion.
    #[inline]
    pub const fn corner_correction(mut self, width: f64) -> Self {
        self.aids.corner_correction =
            self.aid(width, "corner_correction must be from 0 to 16 tiles");
        self
    }

    /// While this is set, one-way tiles and one-way solids do not hold the box.
    #[inline]
    pub const fn drop_through(mut self, dropping: bool) -> Self {
        self.aids.drop_through = dropping;
        self
    }

    /// What the box does when it hits something.
    #[inline]
    pub const fn response(mut self, response: Response) -> Self {
        if let Response::Bounce(restitution) = response {
            let valid = restitution >= 0.0 && restitution <= 1.0;
            self.require(valid, "a bounce's restitution must be from 0 to 1");
        }
        self.response = response;
        self
    }

    /// A sweep that would cover more tiles than this, if nothing stopped it, is refused before it
    /// starts. Values below 64 count as 64.
    #[inline]
    pub const fn max_tiles(mut self, limit: u64) -> Self {
        self.max_tiles = if limit < 64 { 64 } else { limit };
        self
    }

    /// The most that one aid can shift a box, in tiles. Look this much further for what a move may meet.
    pub fn longest_aid(&self) -> f64 {
        let aids = self.aids;
        let units = (aids.step_up.max(aids.ground_snap)).max(aids.corner_correction);
        f64::from(units) / TILE as f64
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.broken_rule
            .map_or(Ok(()), |rule| Err(Error::Invalid(rule)))
    }

    /// Whether they are valid, and ask for a slide.
    #[inline]
    pub(crate) fn is_slide(&self) -> bool {
        matches!(self.response, Response::Slide) && self.broken_rule.is_none()
    }

    const fn aid(&mut self, tiles: f64, rule: &'static str) -> i32 {
        self.require(tiles >= 0.0 && tiles <= Self::MAX_AID, rule);
        (tiles * TILE as f64 + 0.5) as i32
    }

    const fn require(&mut self, holds: bool, rule: &'static str) {
        if !holds {
            self.broken_rule = Some(rule);
        }
    }
}

impl Default for MoveOptions {
    fn default() -> Self {
        Self::new()
    }
}
