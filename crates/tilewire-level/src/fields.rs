//! The typed values that a designer gives to objects, levels, layers and tiles.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::color::Color;
use crate::image::Frame;

/// LDtk's fields or Tiled's custom properties, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub(crate) BTreeMap<String, Value>);

/// The value of a field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The designer left it unset.
    Unset,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number.
    Float(f64),
    /// Text of one line or many.
    Text(String),
    /// The name of a value of an enum.
    Enum(String),
    /// A colour.
    Color(Color),
    /// A path in the source of the load.
    File(PathBuf),
    /// The middle of the cell that was picked, in tiles.
    Point([f64; 2]),
    /// Another object.
    Object(ObjectRef),
    /// A part of a tileset.
    Tile(Frame),
    /// Several values.
    List(Vec<Value>),
    /// The members of a class in Tiled.
    Class(Fields),
}

/// A reference to an object, which [`Project::object`](crate::Project::object) follows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ObjectRef {
    /// The `id` of its level.
    pub level: String,
    /// The `id` of the object.
    pub object: String,
}

impl Fields {
    /// The field `name` as a `T`. Ask for an `Option` if it may be absent or unset.
    ///
    /// # Errors
    ///
    /// If it is absent, unset or of another type, or a number does not fit.
    pub fn get<'a, T: FromValue<'a>>(&'a self, name: &str) -> Result<T, FieldError> {
        let value = self.0.get(name);
        T::from_value(value.unwrap_or(&Value::Unset)).ok_or_else(|| {
            FieldError(match value {
                None => format!(
                    "no field is called {name:?}; the fields are {:?}",
                    self.0.keys()
                ),
                Some(value) => format!("field {name:?} is {value:?}, and not {}", T::expected()),
            })
        })
    }

    /// Every field, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The names of the fields that are true, which serve as tags.
    pub(crate) fn flags(&self) -> impl Iterator<Item = &str> {
        self.iter()
            .filter_map(|(name, value)| matches!(value, Value::Bool(true)).then_some(name))
    }

    /// Takes from `defaults` what is not set here, down to the members of classes.
    pub(crate) fn inherit(&mut self, defaults: &Self) {
        for (name, default) in &defaults.0 {
            match (self.0.get_mut(name), default) {
                (Some(Value::Class(own)), Value::Class(default)) => own.inherit(default),
                (Some(_), _) => {}
                (None, _) => drop(self.0.insert(name.clone(), default.clone())),
            }
        }
    }

    /// About how much memory a copy takes.
    pub(crate) fn bytes(&self) -> usize {
        self.iter()
            .map(|(name, value)| name.len() + value.bytes())
            .sum()
    }
}

impl Value {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Enum(text) => text.len(),
                Self::File(path) => path.as_os_str().len(),
                Self::Tile(Frame {
                    image: Some(image), ..
                }) => image.path.as_os_str().len(),
                Self::List(values) => values.iter().map(Self::bytes).sum(),
                Self::Class(fields) => fields.bytes(),
                _ => 0,
            }
    }
}

/// A field is absent, or is not what the game asked for. The same call fails again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError(pub(crate) String);

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for FieldError {}

/// A type that a field can be read as. A game may implement it for its own enums.
pub trait FromValue<'a>: Sized {
    /// The value as this type, if it is one.
    fn from_value(value: &'a Value) -> Option<Self>;

    /// What to call the type in an error.
    fn expected() -> String;
}

macro_rules! from_value {
    ($($type:ty, $name:literal, { $($pattern:pat => $result:expr),+ };)+) => {$(
        impl<'a> FromValue<'a> for $type {
            fn from_value(value: &'a Value) -> Option<Self> {
                match value {
                    $($pattern => $result,)+
                    _ => None,
                }
            }

            fn expected() -> String {
                $name.into()
            }
        }
    )+};
}

from_value! {
    bool, "true or false", { Value::Bool(flag) => Some(*flag) };
    u8, "a whole number from 0 to 255", { Value::Int(int) => (*int).try_into().ok() };
    u16, "a whole number from 0 to 65535", { Value::Int(int) => (*int).try_into().ok() };
    u32, "a whole number that fits a u32", { Value::Int(int) => (*int).try_into().ok() };
    i32, "a whole number that fits an i32", { Value::Int(int) => (*int).try_into().ok() };
    i64, "a whole number", { Value::Int(int) => Some(*int) };
    f32, "a number", { Value::Int(int) => Some(*int as f32), Value::Float(float) => Some(*float as f32) };
    f64, "a number", { Value::Int(int) => Some(*int as f64), Value::Float(float) => Some(*float) };
    &'a str, "text", { Value::Text(text) | Value::Enum(text) => Some(text) };
    String, "text", { Value::Text(text) | Value::Enum(text) => Some(text.clone()) };
    Color, "a colour", { Value::Color(color) => Some(*color) };
    &'a Path, "a file", { Value::File(path) => Some(path) };
    [f64; 2], "a point", { Value::Point(point) => Some(*point) };
    &'a ObjectRef, "a reference to an object", { Value::Object(reference) => Some(reference) };
    &'a Frame, "a tile", { Value::Tile(tile) => Some(tile) };
    &'a Fields, "a class", { Value::Class(fields) => Some(fields) };
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        match value {
            Value::Unset => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }

    fn expected() -> String {
        T::expected()
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        match value {
            Value::List(values) => values.iter().map(T::from_value).collect(),
            _ => None,
        }
    }

    fn expected() -> String {
        format!("a list in which each is {}", T::expected())
    }
}
