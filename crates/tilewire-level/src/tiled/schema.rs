//! A Tiled file as it is written. Serde fills these from JSON, and `xml.rs` from XML.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub(super) orientation: String,
    pub(super) renderorder: String,
    pub(super) class: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) tilewidth: u32,
    pub(super) tileheight: u32,
    pub(super) infinite: bool,
    pub(super) backgroundcolor: Option<String>,
    pub(super) parallaxoriginx: f64,
    pub(super) parallaxoriginy: f64,
    pub(super) tilesets: Vec<Tileset>,
    pub(super) layers: Vec<Layer>,
    pub(super) properties: Vec<Property>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub(super) enum LayerType {
    #[default]
    #[serde(rename = "tilelayer")]
    Tiles,
    #[serde(rename = "objectgroup")]
    Objects,
    #[serde(rename = "imagelayer")]
    Image,
    #[serde(rename = "group")]
    Group,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    #[serde(rename = "type")]
    pub(super) kind: LayerType,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) visible: Option<bool>,
    pub(super) opacity: Option<f64>,
    pub(super) tintcolor: Option<String>,
    pub(super) offsetx: f64,
    pub(super) offsety: f64,
    pub(super) parallaxx: Option<f64>,
    pub(super) parallaxy: Option<f64>,
    pub(super) properties: Vec<Property>,

    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) compression: String,
    pub(super) data: Option<Data>,
    pub(super) chunks: Vec<Chunk>,

    pub(super) draworder: String,
    pub(super) objects: Vec<Object>,

    pub(super) image: String,
    pub(super) transparentcolor: Option<String>,
    pub(super) repeatx: bool,
    pub(super) repeaty: bool,

    pub(super) layers: Vec<Layer>,
}

/// A part of a layer of an infinite map.
#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) data: Data,
}

/// The global ids of a rectangle's tiles, row by row from the top.
pub(super) enum Data {
    Gids(Vec<u32>),
    Csv(String),
    Base64(String),
}

// An untagged enum would first copy a layer's millions of numbers into values of 32 bytes each.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct DataVisitor;

        impl<'de> Visitor<'de> for DataVisitor {
            type Value = Data;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an array of tile ids, or base64 text")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
                Ok(Data::Base64(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Data, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Data::Gids)
            }
        }

        deserializer.deserialize_any(DataVisitor)
    }
}

/// What is `None` or empty comes from the template, if there is one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub(super) id: u32,
    pub(super) template: Option<String>,
    pub(super) name: Option<String>,
    #[serde(rename = "type")]
    pub(super) kind: String,
    /// What Tiled 1.9 calls `type`.
    pub(super) class: String,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) rotation: Option<f64>,
    pub(super) opacity: Option<f64>,
    pub(super) visible: Option<bool>,
    pub(super) gid: Option<u32>,
    pub(super) point: bool,
    pub(super) ellipse: bool,
    pub(super) capsule: bool,
    pub(super) polygon: Option<Vec<Point>>,
    pub(super) polyline: Option<Vec<Point>>,
    pub(super) text: Option<Text>,
    pub(super) properties: Vec<Property>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Text {
    pub(super) text: String,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub(super) tileset: Option<Tileset>,
    pub(super) object: Object,
}

/// A tileset, or a reference to the file of one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub(super) firstgid: u32,
    pub(super) source: Option<String>,
    pub(super) name: String,
    pub(super) tilewidth: u32,
    pub(super) tileheight: u32,
    pub(super) tilecount: u32,
    pub(super) columns: u32,
    pub(super) margin: u32,
    pub(super) spacing: u32,
    pub(super) image: String,
    pub(super) imagewidth: u32,
    pub(super) transparentcolor: Option<String>,
    pub(super) tileoffset: Point,
    pub(super) objectalignment: String,
    pub(super) tilerendersize: String,
    pub(super) fillmode: String,
    pub(super) tiles: Vec<Tile>,
    pub(super) properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub(super) id: u32,
    #[serde(rename = "type")]
    pub(super) kind: String,
    /// What Tiled 1.9 calls `type`.
    pub(super) class: String,
    pub(super) image: String,
    pub(super) imagewidth: Option<u32>,
    pub(super) imageheight: Option<u32>,
    pub(super) x: u32,
    pub(super) y: u32,
    pub(super) width: Option<u32>,
    pub(super) height: Option<u32>,
    pub(super) objectgroup: Layer,
    pub(super) animation: Vec<Frame>,
    pub(super) properties: Vec<Property>,
}

#[derive(Deserialize)]
pub(super) struct Frame {
    pub(super) tileid: u32,
    pub(super) duration: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Property {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) kind: String,
    /// The name of the designer's enum or class.
    pub(super) propertytype: String,
    /// From XML, it is always text.
    pub(super) value: serde_json::Value,
    /// In XML, the members of a class or the items of a list. JSON has them in `value`.
    #[serde(skip)]
    pub(super) parts: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct World {
    pub(super) maps: Vec<WorldMap>,
    pub(super) patterns: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorldMap {
    pub(super) file_name: String,
    #[serde(default)]
    pub(super) x: i32,
    #[serde(default)]
    pub(super) y: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pattern {
    pub(super) regexp: String,
    pub(super) multiplier_x: Option<i32>,
    pub(super) multiplier_y: Option<i32>,
    #[serde(default)]
    pub(super) offset_x: i32,
    #[serde(default)]
    pub(super) offset_y: i32,
}
