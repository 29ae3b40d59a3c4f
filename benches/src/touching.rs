use tilewire_collide::Moved;

/// What a mover tells the game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touching {
    /// The box stands on something.
    pub floor: bool,
    /// It has bumped its head.
    pub ceiling: bool,
    /// It has run into something.
    pub wall: bool,
}

impl From<Moved> for Touching {
    #[inline]
    fn from(moved: Moved) -> Self {
        Self {
            floor: moved.contacts().floor().is_some(),
            ceiling: moved.contacts().ceiling().is_some(),
            wall: moved.hits().wall().is_some(),
        }
    }
}
