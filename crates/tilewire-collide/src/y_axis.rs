/// Which way y grows on the screen. Floor, ceiling, top and bottom always mean what the player sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum YAxis {
    /// Things fall towards lesser y.
    #[default]
    Up,
    /// Things fall towards greater y.
    Down,
}

impl YAxis {
    /// The sign of a displacement upwards.
    #[inline]
    pub(crate) fn up(self) -> i64 {
        match self {
            Self::Up => 1,
            Self::Down => -1,
        }
    }
}
