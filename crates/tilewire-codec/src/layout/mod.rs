//! A description of a type's bytes, to store beside them.
//!
//! The bytes hold no names and no types, so those of a `u32` decode as an `f32` just as well. Only
//! the description of the type that wrote them shows that they are being misread.

mod compare;

use std::collections::BTreeMap;

pub use compare::LayoutChange;

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer};
use crate::error::{DecodeError, DecodeErrorKind, EncodeError};
use crate::shape::{Kind, Node, Part, Shape, Source};

/// The wire layout of a type and of all that it contains. Store it beside the bytes of a value, to
/// tell later whether a changed type still reads them.
///
/// ```
/// use tilewire_codec::Layout;
///
/// let old = Layout::of::<Vec<(bool, u32)>>();
/// assert!(Layout::of::<Box<[(bool, u32)]>>().reads(&old).is_ok());
/// let change = Layout::of::<Vec<(bool, f32)>>().reads(&old).unwrap_err();
/// assert_eq!(change.to_string(), "1: u32 became f32");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The type itself comes first. Every child is an index into this list.
    nodes: Vec<Node<u32>>,
}

impl Layout {
    /// Describes `T`.
    pub fn of<T: Encode + ?Sized>() -> Self {
        let mut layout = Self { nodes: Vec::new() };
        layout.add(Shape::of::<T>(), &mut BTreeMap::new());
        layout
    }

    /// Checks that whatever a type of the layout `old` wrote means the same to a type of this one.
    ///
    /// Renames, new tags, skipped fields, boxes, newtypes and regrouped fields pass. A field or a
    /// variant that keeps its name must keep its place. Two hand-written encodings are taken to be
    /// the same unless their fixed sizes differ.
    pub fn reads(&self, old: &Self) -> Result<(), LayoutChange> {
        if self == old {
            return Ok(());
        }
        compare::compare(&self.nodes, &old.nodes)
    }

    fn add(&mut self, mut shape: Shape, added: &mut BTreeMap<&str, u32>) -> u32 {
        let index = self.nodes.len() as u32;
        let mut names = Vec::new();
        let Node { kind, parts } = loop {
            match shape.0 {
                Source::Known(node) => break node,
                Source::Deferred(name, _) if added.contains_key(name) => return added[name],
                // It claims to be written as itself, which says nothing.
                Source::Deferred(name, _) if names.contains(&name) => shape = Shape::opaque(None),
                Source::Deferred(name, describe) => {
                    names.push(name);
                    shape = describe();
                }
            }
        };
        added.extend(names.into_iter().map(|name| (name, index)));
        self.nodes.push(Node {
            kind,
            parts: Vec::new(),
        });
        for part in parts {
            let part = Part {
                number: part.number,
                name: part.name,
                child: self.add(part.child, added),
            };
            self.nodes[index as usize].parts.push(part);
        }
        index
    }
}

impl Encode for Layout {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&self.nodes)
    }
}

impl Decode<'_> for Layout {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let nodes: Vec<Node<u32>> = reader.read()?;
        let mut parts = nodes.iter().flat_map(|node| &node.parts);
        if nodes.is_empty() || parts.any(|part| part.child as usize >= nodes.len()) {
            return Err(DecodeError::invalid("a layout lacks one of its types"));
        }
        Ok(Self { nodes })
    }
}

impl Encode for Node<u32> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        match &self.kind {
            Kind::Opaque(size) => writer.write(&(0_u8, size)),
            Kind::Primitive(name) => writer.write(&(1_u8, name)),
            Kind::Struct(name) => writer.write(&(2_u8, name)),
            Kind::Enum(name) => writer.write(&(3_u8, name)),
            Kind::Array(len) => writer.write(&(4_u8, len)),
            Kind::List => writer.write(&5_u8),
            Kind::Sorted => writer.write(&6_u8),
        }?;
        writer.write(&self.parts)
    }
}

impl Decode<'_> for Node<u32> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let kind = match reader.read::<u8>()? {
            0 => Kind::Opaque(reader.read()?),
            1 => Kind::Primitive(reader.read()?),
            2 => Kind::Struct(reader.read()?),
            3 => Kind::Enum(reader.read()?),
            4 => Kind::Array(reader.read()?),
            5 => Kind::List,
            6 => Kind::Sorted,
            tag => return Err(DecodeErrorKind::UnknownVariant(tag.into()).into()),
        };
        let parts = reader.read()?;
        Ok(Self { kind, parts })
    }
}

impl Encode for Part<u32> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&(self.number, &self.name, self.child))
    }
}

impl Decode<'_> for Part<u32> {
    const MIN_SIZE: usize = <(u32, String, u32)>::MIN_SIZE;

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let (number, name, child) = reader.read()?;
        Ok(Self {
            number,
            name,
            child,
        })
    }
}
