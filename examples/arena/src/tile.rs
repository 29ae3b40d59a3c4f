use tilewire::Shape;

/// What the map is made of. A crate differs from a wall only in its looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// A tile as the level has it.
    Plain(Shape),
    /// A solid tile.
    Crate,
}

/// The plain tiles have their index in [`Shape::ALL`].
const CRATE_ID: i32 = -1;

impl Tile {
    /// What it is to a moving box.
    pub fn shape(self) -> Shape {
        match self {
            Self::Plain(shape) => shape,
            Self::Crate => Shape::SOLID,
        }
    }
}

impl Default for Tile {
    fn default() -> Self {
        Self::Plain(Shape::EMPTY)
    }
}

impl From<Tile> for i32 {
    fn from(tile: Tile) -> Self {
        let index = Shape::ALL.iter().position(|&s| Tile::Plain(s) == tile);
        index.map_or(CRATE_ID, |index| index as i32)
    }
}

impl TryFrom<i32> for Tile {
    type Error = ();

    fn try_from(id: i32) -> Result<Self, ()> {
        let plain = Shape::ALL.get(id as usize).copied().map(Self::Plain);
        plain.or((id == CRATE_ID).then_some(Self::Crate)).ok_or(())
    }
}
