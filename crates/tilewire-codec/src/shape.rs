//! What one type says about its own bytes. A [`Layout`](crate::Layout) gathers these.

use std::any::type_name;
use std::fmt;

use crate::encode::Encode;
use crate::format::Format;

/// An array up to this long is described as a tuple, so that `[f32; 2]` may become `{ x, y }`.
const MAX_TUPLE_LIKE_LEN: usize = 4;

/// How the bytes of a type are arranged: what [`Encode::wire_shape`] returns.
#[derive(Clone, Debug)]
pub struct Shape(pub(crate) Source);

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Known(Node<Shape>),
    /// That of the type with this name. It is asked for later and once, as it may contain itself.
    Deferred(&'static str, fn() -> Shape),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node<Child> {
    pub(crate) kind: Kind,
    pub(crate) parts: Vec<Part<Child>>,
}

/// A field, a variant, or the element of a collection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part<Child> {
    /// A variant's tag, or else the position.
    pub(crate) number: u32,
    /// Empty if it has none.
    pub(crate) name: String,
    pub(crate) child: Child,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Written by hand, so that at most its size is known.
    Opaque(Option<u64>),
    /// A value without parts. Its name is its identity, and files hold it.
    Primitive(String),
    /// The parts follow one another. The name, if any, is only for messages.
    Struct(String),
    /// A tag and then one of the parts. The name is only for messages.
    Enum(String),
    Array(u64),
    List,
    /// A list that is read into the order of its keys.
    Sorted,
}

impl Shape {
    /// The shape of `T`, for a hand-written codec that writes a `T`.
    pub fn of<T: Encode + ?Sized>() -> Self {
        Self(Source::Deferred(type_name::<T>(), T::wire_shape))
    }

    /// The shape of a `T` in the format `F`.
    pub fn of_format<F: Format<T>, T>() -> Self {
        Self(Source::Deferred(type_name::<fn(F, T)>(), F::wire_shape))
    }

    /// A struct or a tuple. Fields that have only a position have an empty name.
    #[doc(hidden)]
    pub fn of_fields(name: &str, fields: Vec<(&str, Self)>) -> Self {
        let numbered = (0..).zip(fields).map(|(i, (name, shape))| (i, name, shape));
        Self::new(Kind::Struct(name.into()), numbered)
    }

    #[doc(hidden)]
    pub fn of_variants(name: &str, variants: Vec<(u32, &str, Self)>) -> Self {
        Self::new(Kind::Enum(name.into()), variants)
    }

    pub(crate) fn opaque(fixed_size: Option<usize>) -> Self {
        Self::new(Kind::Opaque(fixed_size.map(|size| size as u64)), [])
    }

    pub(crate) fn primitive(name: impl Into<String>) -> Self {
        Self::new(Kind::Primitive(name.into()), [])
    }

    pub(crate) fn option(self) -> Self {
        let nothing = Self::of::<()>();
        Self::of_variants("Option", vec![(0, "None", nothing), (1, "Some", self)])
    }

    pub(crate) fn array(self, len: usize) -> Self {
        match len {
            ..=MAX_TUPLE_LIKE_LEN => Self::of_fields("", vec![("", self); len]),
            _ => Self::new(Kind::Array(len as u64), [(0, "", self)]),
        }
    }

    pub(crate) fn list(self) -> Self {
        Self::new(Kind::List, [(0, "", self)])
    }

    pub(crate) fn sorted(self) -> Self {
        Self::new(Kind::Sorted, [(0, "", self)])
    }

    fn new<'a>(kind: Kind, parts: impl IntoIterator<Item = (u32, &'a str, Self)>) -> Self {
        let parts = parts.into_iter().map(|(number, name, child)| Part {
            number,
            name: name.into(),
            child,
        });
        let parts = parts.collect();
        Self(Source::Known(Node { kind, parts }))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Opaque(None) => f.write_str("a hand-written encoding"),
            Self::Opaque(Some(size)) => write!(f, "a hand-written encoding of {size} bytes"),
            Self::Primitive(name) | Self::Struct(name) | Self::Enum(name) => f.write_str(name),
            Self::Array(len) => write!(f, "an array of {len}"),
            Self::List => f.write_str("a list"),
            Self::Sorted => f.write_str("a set or a map"),
        }
    }
}
