//! Lossless encodings, behind the feature `codec`. Decoding accepts only values that can be built.

use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Shape, Writer};

use crate::body::{Body, Remainder};
use crate::contact::{Contact, Contacts, Side, Surface};
use crate::error::Error;
use crate::geometry::{Aabb, Offset, Position, Size, TilePos};
use crate::solid::MovingSolid;

/// Implements both traits for a type by way of plain parts, from which `$build` makes a `Result`.
macro_rules! by_parts {
    ($type:ty as $parts:ty, $split:expr, $build:expr) => {
        impl Encode for $type {
            #[inline]
            fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                let split: fn(&Self) -> $parts = $split;
                writer.write(&split(self))
            }

            fn wire_shape() -> Shape {
                Shape::of::<$parts>()
            }
        }

        impl<'de> Decode<'de> for $type {
            const MIN_SIZE: usize = <$parts as Decode<'de>>::MIN_SIZE;

            #[inline]
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                let build: fn($parts) -> Result<Self, Error> = $build;
                build(reader.read()?).map_err(DecodeError::invalid)
            }
        }
    };
}

by_parts!(TilePos as [i32; 2], |&tile| tile.into(), |parts| Ok(
    parts.into()
));
by_parts!(
    Position as [i32; 2],
    |position| position.to_units(),
    Position::from_units
);
by_parts!(Size as [i32; 2], |size| size.to_units(), Size::from_units);
by_parts!(Offset as [i64; 2], |offset| offset.to_units(), |units| {
    Offset::from_wide(units.into())
});
by_parts!(
    Aabb as (Position, Size),
    |aabb| (aabb.position(), aabb.size()),
    |(position, size)| Aabb::new(position, size)
);
by_parts!(MovingSolid as SolidParts, split_solid, build_solid);
by_parts!(Body as BodyParts, split_body, build_body);

/// Its box at the start, its position at the end, whether it is one-way, and its id.
type SolidParts = (Aabb, Position, bool, u32);

fn split_solid(solid: &MovingSolid) -> SolidParts {
    (
        solid.start(),
        solid.end().position(),
        solid.is_one_way(),
        solid.id(),
    )
}

fn build_solid((start, end, one_way, id): SolidParts) -> Result<MovingSolid, Error> {
    let solid = MovingSolid::new(start, end - start.position())?;
    Ok(solid.with_one_way(one_way).with_id(id))
}

/// Its box, remainder, velocity, acceleration, terminal speed, and contacts in the order of `Side`.
type BodyParts = (
    Aabb,
    [i32; 2],
    [f32; 2],
    [f32; 2],
    f32,
    [Option<ContactParts>; 4],
);

/// The normal's direction, whether it is a moving solid's, and the tile or else the id and a zero.
type ContactParts = ([i8; 2], bool, [i32; 2]);

fn split_body(body: &Body) -> BodyParts {
    let contacts = body.contacts.0.map(|contact| contact.map(split_contact));
    (
        body.aabb,
        body.remainder.0,
        body.velocity(),
        body.acceleration(),
        body.terminal_speed,
        contacts,
    )
}

fn build_body(parts: BodyParts) -> Result<Body, Error> {
    let (aabb, remainder, velocity, acceleration, terminal_speed, contacts) = parts;
    if !remainder
        .iter()
        .all(|part| (-Remainder::MAX..=Remainder::MAX).contains(part))
    {
        return Err(Error::Invalid(
            "a body's remainder must be at most half a unit",
        ));
    }
    let mut body = Body {
        aabb,
        remainder: Remainder(remainder),
        velocity: velocity.into(),
        acceleration: acceleration.into(),
        terminal_speed,
        contacts: Contacts::default(),
    };
    for (side, contact) in Side::ALL.into_iter().zip(contacts) {
        if let Some(contact) = contact {
            body.contacts.add(side, build_contact(side, contact)?);
        }
    }
    body.check()?;
    Ok(body)
}

fn split_contact(contact: Contact) -> ContactParts {
    match contact.surface {
        Surface::Tile(tile) => (contact.facing, false, tile.into()),
        Surface::MovingSolid(id) => (contact.facing, true, [id.cast_signed(), 0]),
    }
}

fn build_contact(side: Side, (facing, is_solid, place): ContactParts) -> Result<Contact, Error> {
    let fits = match side {
        Side::Floor => matches!(facing, [-1..=1, -1 | 1] | [-1 | 1, -2 | 2]),
        Side::Ceiling => matches!(facing, [-1..=1, -1 | 1]),
        Side::Left => facing == [1, 0],
        Side::Right => facing == [-1, 0],
    };
    let surface = match (fits, is_solid, place) {
        (true, false, tile) => Surface::Tile(tile.into()),
        (true, true, [id, 0]) => Surface::MovingSolid(id.cast_unsigned()),
        _ => {
            return Err(Error::Invalid(
                "a contact must be with a face that its side can touch",
            ));
        }
    };
    Ok(Contact { surface, facing })
}
