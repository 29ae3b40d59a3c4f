//! Entities, and the fields that they and levels have.

use serde::Deserialize;
use serde_json::Value as Json;

use super::definitions::Definitions;
use super::schema::{Entity, EntityRef, Field, GridPoint, TilesetRect};
use crate::art::{Flip, Sprite};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::fields::{Fields, ObjectRef, Value};
use crate::geometry::{Anchored, Space};
use crate::limits::Budget;
use crate::object::{Figure, Object};
use crate::source::beside;

/// Reads what lies in one layer, or belongs to one level.
pub(super) struct EntityReader<'a> {
    pub(super) budget: &'a mut Budget,
    pub(super) definitions: &'a mut Definitions,
    pub(super) space: Space,
    /// The size of the cells that points are counted in.
    pub(super) grid_size: u32,
}

impl EntityReader<'_> {
    pub(super) fn entity(&mut self, data: &Entity) -> Result<Object> {
        let size = [data.width, data.height].map(f64::from);
        let pixels = Anchored {
            anchor: data.px,
            pivot: data.pivot,
            size,
        };
        Ok(Object {
            id: data.iid.clone(),
            kind: data.identifier.clone(),
            name: String::new(),
            tags: data.tags.clone(),
            rect: self.space.rect(pixels),
            rotation: 0.0,
            pivot: self.space.point(data.px),
            figure: Figure::Rectangle,
            sprite: self.sprite(data, pixels)?,
            visible: true,
            fields: self.read(&data.field_instances)?,
            space: self.space,
        })
    }

    fn sprite(&mut self, data: &Entity, entity: Anchored) -> Result<Option<Sprite>> {
        let Some(whole) = data.tile else {
            return Ok(None);
        };
        let definition = self.definitions.entities.get(&data.identifier);
        let opacity = definition.and_then(|definition| definition.tile_opacity);
        let size = [whole.w, whole.h].map(f64::from);
        let pivot = entity.pivot;
        let crop = |[w, h]: [f64; 2]| TilesetRect {
            x: whole
                .x
                .saturating_add((pivot[0] * (size[0] - w)).round() as u32),
            y: whole
                .y
                .saturating_add((pivot[1] * (size[1] - h)).round() as u32),
            w: w.round() as u32,
            h: h.round() as u32,
            ..whole
        };
        let (part, drawn) =
            match definition.and_then(|definition| definition.tile_render_mode.as_deref()) {
                None | Some("FitInside") => (whole, entity.fit(size, pivot)),
                Some("FullSizeUncropped") => (whole, Anchored { size, ..entity }),
                Some("FullSizeCropped") => {
                    let size = [whole.w.min(data.width), whole.h.min(data.height)].map(f64::from);
                    (crop(size), Anchored { size, ..entity })
                }
                Some("Cover") => (
                    crop(Anchored { size, ..entity }.fit(entity.size, pivot).size),
                    entity,
                ),
                Some(_) => (whole, entity),
            };
        let tile = self.definitions.tile(self.budget, part)?;
        Ok(tile.map(|tile| Sprite {
            opacity: opacity.unwrap_or(1.0),
            ..Sprite::new(tile, self.space.rect(drawn), Flip::default())
        }))
    }

    pub(super) fn read(&mut self, fields: &[Field]) -> Result<Fields> {
        let read = fields.iter().map(|field| {
            let value = self.value(&field.kind, &field.value);
            Ok((
                field.identifier.clone(),
                value.map_err(|error| error.within("field", &field.identifier))?,
            ))
        });
        read.collect::<Result<_>>().map(Fields)
    }

    fn value(&mut self, kind: &str, json: &Json) -> Result<Value> {
        if json.is_null() {
            return Ok(Value::Unset);
        }
        if let Some(each) = kind
            .strip_prefix("Array<")
            .and_then(|rest| rest.strip_suffix('>'))
        {
            let items = json
                .as_array()
                .ok_or_else(|| Error::invalid("it is not an array"))?;
            let values = items.iter().map(|item| self.value(each, item));
            return values.collect::<Result<_>>().map(Value::List);
        }
        Ok(match kind {
            "Bool" => Value::Bool(parse(json)?),
            "Int" => Value::Int(parse(json)?),
            "Float" => Value::Float(parse(json)?),
            "Color" => Value::Color(Color::parse(parse(json)?)?),
            "FilePath" => Value::File(beside(&self.definitions.path, parse(json)?)),
            "Point" => {
                let GridPoint { cx, cy } = parse(json)?;
                let middle = [cx, cy].map(|cell| (cell + 0.5) * f64::from(self.grid_size));
                Value::Point(self.space.point(middle))
            }
            "EntityRef" => {
                let EntityRef {
                    entity_iid,
                    level_iid,
                } = parse(json)?;
                Value::Object(ObjectRef {
                    level: level_iid,
                    object: entity_iid,
                })
            }
            "Tile" => {
                let tile = self.definitions.tile(self.budget, parse(json)?)?;
                match tile {
                    Some(tile) => {
                        let frame = Value::Tile(tile.still.clone());
                        self.budget.spend_bytes(frame.bytes())?;
                        frame
                    }
                    None => Value::Unset,
                }
            }
            _ if kind.contains("Enum") => Value::Enum(parse(json)?),
            _ => Value::Text(parse(json)?),
        })
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a Json) -> Result<T> {
    T::deserialize(json).map_err(Error::invalid)
}
