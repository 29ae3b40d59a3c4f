use glam::{DVec2, I64Vec2};

use crate::geometry::TilePos;

/// A side of a box, as the player sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The bottom, where a floor is.
    Floor,
    /// The top, where a ceiling is.
    Ceiling,
    /// The side with the least x.
    Left,
    /// The side with the greatest x.
    Right,
}

impl Side {
    /// The four sides.
    pub const ALL: [Self; 4] = [Self::Floor, Self::Ceiling, Self::Left, Self::Right];
}

/// What a box touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Surface {
    /// A tile of the map.
    Tile(TilePos),
    /// The [`MovingSolid`](crate::MovingSolid) with this id.
    MovingSolid(u32),
}

/// A face that a box touches or has hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Contact {
    pub(crate) surface: Surface,
    /// The normal's direction, in the least whole numbers.
    pub(crate) facing: [i8; 2],
}

impl Contact {
    /// What the face belongs to.
    #[inline]
    pub fn surface(self) -> Surface {
        self.surface
    }

    /// The tile that the face belongs to, unless it is a moving solid's.
    #[inline]
    pub fn tile(self) -> Option<TilePos> {
        match self.surface {
            Surface::Tile(tile) => Some(tile),
            Surface::MovingSolid(_) => None,
        }
    }

    /// The unit vector that points out of the face, towards the box.
    #[inline]
    pub fn normal(self) -> [f32; 2] {
        self.unit_normal().as_vec2().into()
    }

    /// Whether the face is neither level nor upright.
    #[inline]
    pub fn is_slope(self) -> bool {
        !self.facing.contains(&0)
    }

    #[inline]
    pub(crate) fn new(surface: Surface, facing: I64Vec2) -> Self {
        let facing = [facing.x as i8, facing.y as i8];
        Self { surface, facing }
    }

    #[inline]
    pub(crate) fn unit_normal(self) -> DVec2 {
        let facing = DVec2::from(self.facing.map(f64::from));
        facing / facing.length()
    }

    /// Turns the part of `motion` that is along the normal round, and scales it by `restitution`.
    pub(crate) fn reflect(self, motion: DVec2, restitution: f64) -> DVec2 {
        let facing = DVec2::from(self.facing.map(f64::from));
        motion - facing * ((1.0 + restitution) * motion.dot(facing) / facing.length_squared())
    }
}

/// At most one [`Contact`] for each side of a box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contacts(pub(crate) [Option<Contact>; 4]);

impl Contacts {
    /// The contact on one side.
    #[inline]
    pub fn on(&self, side: Side) -> Option<Contact> {
        self.0[side as usize]
    }

    /// The contact under the box.
    #[inline]
    pub fn floor(&self) -> Option<Contact> {
        self.on(Side::Floor)
    }

    /// The contact over the box.
    #[inline]
    pub fn ceiling(&self) -> Option<Contact> {
        self.on(Side::Ceiling)
    }

    /// The contact on the left or, if there is none, on the right.
    #[inline]
    pub fn wall(&self) -> Option<Contact> {
        self.on(Side::Left).or(self.on(Side::Right))
    }

    /// Whether no side has a contact.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Each contact and its side, in the order of [`Side::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Side, Contact)> {
        Side::ALL
            .into_iter()
            .filter_map(|side| Some((side, self.on(side)?)))
    }

    /// These, but on each side that has one, the contact of `others` if it has one too.
    #[inline]
    pub(crate) fn updated_by(mut self, others: &Self) -> Self {
        for (contact, other) in self.0.iter_mut().zip(others.0) {
            *contact = contact.map(|contact| other.unwrap_or(contact));
        }
        self
    }

    /// Records a contact, unless the side has one.
    #[inline]
    pub(crate) fn add(&mut self, side: Side, contact: Contact) {
        self.0[side as usize].get_or_insert(contact);
    }
}
