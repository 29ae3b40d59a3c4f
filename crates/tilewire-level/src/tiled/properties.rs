//! Custom properties.

use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value as Json;

use super::schema::Property;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::fields::{Fields, ObjectRef, Value};
use crate::source::beside;

/// The properties of something in `file`, which their paths and references are relative to.
pub(super) fn fields(properties: &[Property], file: &Path) -> Result<Fields> {
    let read = properties.iter().map(|property| {
        let value =
            value(property, file).map_err(|error| error.within("property", &property.name))?;
        Ok((property.name.clone(), value))
    });
    read.collect::<Result<_>>().map(Fields)
}

/// What references call the level in `file`.
pub(super) fn level_id(file: &Path) -> String {
    file.to_string_lossy().into_owned()
}

fn value(property: &Property, file: &Path) -> Result<Value> {
    let json = &property.value;
    let text = || {
        json.as_str()
            .map_or_else(|| json.to_string(), str::to_owned)
    };
    Ok(match (property.kind.as_str(), json) {
        ("class", Json::Object(_)) => untyped(json),
        ("class", _) => Value::Class(fields(&property.parts, file)?),
        ("list", Json::Array(_)) => list(&Vec::deserialize(json).map_err(Error::invalid)?, file)?,
        ("list", _) => list(&property.parts, file)?,
        ("bool", _) => Value::Bool(parse(&text(), "true or false")?),
        ("int", _) => Value::Int(parse(&text(), "a whole number")?),
        ("float", _) => Value::Float(parse(&text(), "a number")?),
        ("color" | "file", _) if text().is_empty() => Value::Unset,
        ("color", _) => Value::Color(Color::parse(&text())?),
        ("file", _) => Value::File(beside(file, &text())),
        ("object", _) => match parse::<u32>(&text(), "the id of an object")? {
            0 => Value::Unset,
            id => Value::Object(ObjectRef {
                level: level_id(file),
                object: id.to_string(),
            }),
        },
        _ if property.propertytype.is_empty() => Value::Text(text()),
        _ => Value::Enum(text()),
    })
}

fn list(items: &[Property], file: &Path) -> Result<Value> {
    items
        .iter()
        .map(|item| value(item, file))
        .collect::<Result<_>>()
        .map(Value::List)
}

fn parse<T: FromStr>(text: &str, expected: &str) -> Result<T> {
    text.parse()
        .map_err(|_| Error::invalid(format_args!("{text:?} is not {expected}")))
}

/// JSON saves the members of a class without their types.
fn untyped(json: &Json) -> Value {
    match json {
        Json::Null => Value::Unset,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => (number
            .as_i64()
            .map(Value::Int)
            .or(number.as_f64().map(Value::Float)))
        .unwrap_or(Value::Unset),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => Value::List(items.iter().map(untyped).collect()),
        Json::Object(members) => Value::Class(Fields(
            members
                .iter()
                .map(|(name, json)| (name.clone(), untyped(json)))
                .collect(),
        )),
    }
}
