#![doc = include_str!("../README.md")]

mod attributes;
mod fields;
mod item;
mod numbering;
mod packet;
mod tile;
mod value;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, parse_macro_input};

use item::Item;

/// Writes a struct as its fields in order, and an enum as a varint tag and then the variant's fields.
///
/// | on | `#[wire(..)]` | effect |
/// |---|---|---|
/// | field | `with = F` | uses the `Format` `F`, such as `Varint` or `Quantized<i16, 256>` |
/// | field | `skip` | is not sent, and decodes as `Default::default()` |
/// | field | `no_bound` | adds no `where` clause, for generic types that contain each other |
/// | variant | `tag = N` | sets the tag: by default the discriminant, or one more than the last tag |
/// | type | `crate = path` | names the codec, if it is reached through some other crate |
#[proc_macro_derive(Encode, attributes(wire))]
pub fn derive_encode(input: TokenStream) -> TokenStream {
    expand(input, value::encode)
}

/// Reads what [`Encode`](derive@Encode) writes, and takes the same attributes.
///
/// Fields of type `&str` and `&[u8]` borrow from the input.
#[proc_macro_derive(Decode, attributes(wire))]
pub fn derive_decode(input: TokenStream) -> TokenStream {
    expand(input, value::decode)
}

/// Gives a type the packet id in its `#[wire(id = N)]`, from 1 to 65,535.
#[proc_macro_derive(Packet, attributes(wire))]
pub fn derive_packet(input: TokenStream) -> TokenStream {
    expand(input, packet::packet)
}

/// Makes each variant of an enum a packet, by implementing `EncodePacket` and `DecodePacket`.
///
/// A variant either has a `#[wire(id = N)]`, and its fields are the payload, or wraps one `Packet`
/// and takes its id. A duplicate id, or the reserved id 0, does not compile. Fields take the
/// attributes of [`Encode`](derive@Encode).
#[proc_macro_derive(PacketSet, attributes(wire))]
pub fn derive_packet_set(input: TokenStream) -> TokenStream {
    expand(input, packet::packet_set)
}

/// Makes an enum without fields a tile, by implementing `From<Self> for i32` and `TryFrom<i32>`.
/// Derive `Clone`, `Copy`, `Default`, `PartialEq` and `Eq` beside it.
///
/// A variant's id is its discriminant. Saves hold the ids, so add new variants at the end, or
/// number them all.
///
/// ```
/// #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, tilewire_derive::Tile)]
/// enum Block {
///     #[default]
///     Air,
///     Dirt,
///     Lava = -7,
///     Error,
/// }
///
/// assert_eq!([Block::Air, Block::Dirt, Block::Error].map(i32::from), [0, 1, -6]);
/// assert_eq!([-7, 2].map(Block::try_from), [Ok(Block::Lava), Err(())]);
/// ```
#[proc_macro_derive(Tile)]
pub fn derive_tile(input: TokenStream) -> TokenStream {
    let expanded = tile::tile(&parse_macro_input!(input as DeriveInput));
    expanded
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Runs a derive, in a scope of its own in which `__codec` names the codec.
fn expand(
    input: TokenStream,
    derive: fn(&Item<'_>) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let expanded = Item::parse(&input).and_then(|item| {
        let (codec, items) = (item.codec_path()?, derive(&item)?);
        Ok(quote! {
            const _: () = {
                use #codec as __codec;
                #items
            };
        })
    });
    expanded
        .unwrap_or_else(|error| error.into_compile_error())
        .into()
}
