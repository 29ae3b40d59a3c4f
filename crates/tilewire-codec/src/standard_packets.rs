//! The three packets whose layout is fixed.

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer};
use crate::error::{DecodeError, EncodeError};
use crate::packet::{Packet, PacketId};
use crate::sizes::total_size;

/// Packet 1, from client to server: asks to join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Login<'a> {
    /// The version of the game's protocol that the client speaks.
    pub protocol: i32,
    /// The name that the player asks for.
    pub username: &'a str,
}

/// Packet 3, from server to client: accepts a [`Login`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionApproved {
    /// The id that the server gave to the player.
    pub player_id: i32,
}

/// Packet 33, from server to client: one tile has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSet {
    /// The tile's column.
    pub x: i32,
    /// The tile's row.
    pub y: i32,
    /// What the tile is now.
    pub id: i32,
}

/// Does the work of the derives, which are an optional feature.
macro_rules! packet {
    ($id:literal, $Name:ident $(<$a:lifetime>)? { $($field:ident: $Type:ty),* }) => {
        impl<$($a)?> Packet for $Name<$($a)?> {
            const ID: PacketId = PacketId::new($id);
            const NAME: &'static str = stringify!($Name);
        }

        impl<$($a)?> Encode for $Name<$($a)?> {
            const FIXED_SIZE: Option<usize> = total_size(&[$(<$Type as Encode>::FIXED_SIZE),*]);

            #[inline]
            fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                $(writer
                    .write(&self.$field)
                    .map_err(|error| error.in_field(Self::NAME, stringify!($field)))?;)*
                Ok(())
            }
        }

        impl<'de $(: $a, $a)?> Decode<'de> for $Name<$($a)?> {
            const FIXED_SIZE: Option<usize> = <Self as Encode>::FIXED_SIZE;
            const MIN_SIZE: usize = 0 $(+ <$Type>::MIN_SIZE)*;

            #[inline]
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                Ok(Self {
                    $($field: reader
                        .read()
                        .map_err(|error| error.in_field(Self::NAME, stringify!($field)))?,)*
                })
            }
        }
    };
}

packet!(1, Login<'a> { protocol: i32, username: &str });
packet!(3, ConnectionApproved { player_id: i32 });
packet!(
    33,
    TileSet {
        x: i32,
        y: i32,
        id: i32
    }
);
