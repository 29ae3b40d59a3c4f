//! Reads `.tmx`, `.tsx` and `.tx` files into the structs of Tiled's JSON, so that a map in either
//! format can name tilesets and templates in the other.

use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use super::schema::{
    Chunk, Data, Frame, Layer, LayerType, Map, Object, Point, Property, Template, Text, Tile,
    Tileset,
};
use crate::error::{Error, Result};
use crate::limits::MAX_DEPTH;

/// The most elements and texts in a file.
const MAX_NODES: u32 = 1 << 23;

/// What can be the whole of a file.
pub(super) trait Root: Sized {
    const TAG: &str;

    fn read(element: Element<'_>) -> Result<Self>;
}

pub(super) fn parse<T: Root>(text: &str) -> Result<T> {
    let options = ParsingOptions {
        // Old maps name a DTD. None defines entities, by which a small file could grow huge.
        allow_dtd: !text.contains("<!ENTITY"),
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    let document =
        Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
            roxmltree::Error::NodesLimitReached => Error::too_large(format_args!(
                "it is past the limit of {MAX_NODES} XML nodes"
            )),
            _ => Error::invalid(format_args!("not a valid Tiled file: {error}")),
        })?;
    let root = Element {
        node: document.root_element(),
        depth: 0,
    };
    if root.tag() != T::TAG {
        return Err(root.error(format_args!("expected a <{}> of Tiled", T::TAG)));
    }
    T::read(root)
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    depth: usize,
}

impl<'a> Element<'a> {
    fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    fn error(self, cause: impl std::fmt::Display) -> Error {
        let line = self
            .node
            .document()
            .text_pos_at(self.node.range().start)
            .row;
        Error::invalid(format_args!("line {line}, <{}>: {cause}", self.tag()))
    }

    fn optional<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        let parse = |text: &str| {
            (text.parse()).map_err(|_| self.error(format_args!("{name} cannot be {text:?}")))
        };
        self.node.attribute(name).map(parse).transpose()
    }

    fn get<T: FromStr + Default>(self, name: &str) -> Result<T> {
        self.optional(name).map(Option::unwrap_or_default)
    }

    fn number(self, name: &str) -> Result<Option<f64>> {
        Ok(self.optional(name)?.map(|Finite(number)| number))
    }

    fn coordinate(self, name: &str) -> Result<f64> {
        self.number(name).map(Option::unwrap_or_default)
    }

    fn flag(self, name: &str) -> Result<Option<bool>> {
        Ok(self.optional::<u8>(name)?.map(|flag| flag != 0))
    }

    fn text(self) -> String {
        self.node
            .children()
            .filter(Node::is_text)
            .filter_map(|node| node.text())
            .collect()
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let depth = self.depth + 1;
        self.node
            .children()
            .filter(Node::is_element)
            .map(move |node| Self { node, depth })
    }

    fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    fn each<T>(self, tags: &[&str], read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        // A level of classes in properties is two elements.
        if self.depth > 2 * MAX_DEPTH {
            return Err(self.error("it is nested too deeply"));
        }
        self.children()
            .filter(|child| tags.contains(&child.tag()))
            .map(read)
            .collect()
    }

    /// An attribute of the child `tag`.
    fn of_child<T: FromStr>(self, tag: &str, name: &str) -> Result<Option<T>> {
        self.child(tag)
            .map_or(Ok(None), |child| child.optional(name))
    }

    fn properties(self) -> Result<Vec<Property>> {
        self.child("properties")
            .map_or(Ok(Vec::new()), |list| list.each(&["property"], property))
    }

    fn layers(self) -> Result<Vec<Layer>> {
        self.each(&["layer", "objectgroup", "imagelayer", "group"], layer)
    }
}

#[derive(Default)]
struct Finite(f64);

impl FromStr for Finite {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(Self)
            .ok_or(())
    }
}

impl Root for Map {
    const TAG: &str = "map";

    fn read(map: Element<'_>) -> Result<Self> {
        Ok(Self {
            orientation: map.get("orientation")?,
            renderorder: map.get("renderorder")?,
            class: map.get("class")?,
            width: map.get("width")?,
            height: map.get("height")?,
            tilewidth: map.get("tilewidth")?,
            tileheight: map.get("tileheight")?,
            infinite: map.flag("infinite")? == Some(true),
            backgroundcolor: map.optional("backgroundcolor")?,
            parallaxoriginx: map.coordinate("parallaxoriginx")?,
            parallaxoriginy: map.coordinate("parallaxoriginy")?,
            tilesets: map.each(&["tileset"], Tileset::read)?,
            layers: map.layers()?,
            properties: map.properties()?,
        })
    }
}

impl Root for Tileset {
    const TAG: &str = "tileset";

    fn read(set: Element<'_>) -> Result<Self> {
        let offset = |axis| {
            set.of_child("tileoffset", axis)
                .map(Option::<Finite>::unwrap_or_default)
        };
        Ok(Self {
            firstgid: set.get("firstgid")?,
            source: set.optional("source")?,
            name: set.get("name")?,
            tilewidth: set.get("tilewidth")?,
            tileheight: set.get("tileheight")?,
            tilecount: set.get("tilecount")?,
            columns: set.get("columns")?,
            margin: set.get("margin")?,
            spacing: set.get("spacing")?,
            image: set.of_child("image", "source")?.unwrap_or_default(),
            imagewidth: set.of_child("image", "width")?.unwrap_or_default(),
            transparentcolor: set.of_child("image", "trans")?,
            tileoffset: Point {
                x: offset("x")?.0,
                y: offset("y")?.0,
            },
            objectalignment: set.get("objectalignment")?,
            tilerendersize: set.get("tilerendersize")?,
            fillmode: set.get("fillmode")?,
            tiles: set.each(&["tile"], tile)?,
            properties: set.properties()?,
        })
    }
}

impl Root for Template {
    const TAG: &str = "template";

    fn read(template: Element<'_>) -> Result<Self> {
        let inner = template
            .child("object")
            .ok_or_else(|| template.error("it has no object"))?;
        Ok(Self {
            tileset: template.child("tileset").map(Tileset::read).transpose()?,
            object: object(inner)?,
        })
    }
}

fn tile(tile: Element<'_>) -> Result<Tile> {
    let frame = |frame: Element<'_>| {
        Ok(Frame {
            tileid: frame.get("tileid")?,
            duration: frame.get("duration")?,
        })
    };
    let animation = tile
        .child("animation")
        .map(|frames| frames.each(&["frame"], frame));
    Ok(Tile {
        id: tile.get("id")?,
        kind: tile.get("type")?,
        class: tile.get("class")?,
        image: tile.of_child("image", "source")?.unwrap_or_default(),
        imagewidth: tile.of_child("image", "width")?,
        imageheight: tile.of_child("image", "height")?,
        x: tile.get("x")?,
        y: tile.get("y")?,
        width: tile.optional("width")?,
        height: tile.optional("height")?,
        objectgroup: tile
            .child("objectgroup")
            .map(layer)
            .transpose()?
            .unwrap_or_default(),
        animation: animation.transpose()?.unwrap_or_default(),
        properties: tile.properties()?,
    })
}

fn layer(layer: Element<'_>) -> Result<Layer> {
    let tiles = layer.child("data");
    let encoding: String = layer.of_child("data", "encoding")?.unwrap_or_default();
    let chunk = |chunk: Element<'_>| {
        Ok(Chunk {
            x: chunk.get("x")?,
            y: chunk.get("y")?,
            width: chunk.get("width")?,
            height: chunk.get("height")?,
            data: data(chunk, &encoding)?,
        })
    };
    Ok(Layer {
        kind: match layer.tag() {
            "layer" => LayerType::Tiles,
            "objectgroup" => LayerType::Objects,
            "imagelayer" => LayerType::Image,
            _ => LayerType::Group,
        },
        name: layer.get("name")?,
        class: layer.get("class")?,
        visible: layer.flag("visible")?,
        opacity: layer.number("opacity")?,
        tintcolor: layer.optional("tintcolor")?,
        offsetx: layer.coordinate("offsetx")?,
        offsety: layer.coordinate("offsety")?,
        parallaxx: layer.number("parallaxx")?,
        parallaxy: layer.number("parallaxy")?,
        properties: layer.properties()?,
        width: layer.get("width")?,
        height: layer.get("height")?,
        compression: layer.of_child("data", "compression")?.unwrap_or_default(),
        data: tiles.map(|tiles| data(tiles, &encoding)).transpose()?,
        chunks: tiles.map_or(Ok(Vec::new()), |tiles| tiles.each(&["chunk"], chunk))?,
        draworder: layer.get("draworder")?,
        objects: layer.each(&["object"], object)?,
        image: layer.of_child("image", "source")?.unwrap_or_default(),
        transparentcolor: layer.of_child("image", "trans")?,
        repeatx: layer.flag("repeatx")? == Some(true),
        repeaty: layer.flag("repeaty")? == Some(true),
        layers: layer.layers()?,
    })
}

fn data(data: Element<'_>, encoding: &str) -> Result<Data> {
    match encoding {
        "" => data.each(&["tile"], |tile| tile.get("gid")).map(Data::Gids),
        "csv" => Ok(Data::Csv(data.text())),
        "base64" => Ok(Data::Base64(data.text())),
        _ => Err(data.error(format_args!("{encoding:?} is not an encoding of Tiled"))),
    }
}

fn object(object: Element<'_>) -> Result<Object> {
    Ok(Object {
        id: object.get("id")?,
        template: object.optional("template")?,
        name: object.optional("name")?,
        kind: object.get("type")?,
        class: object.get("class")?,
        x: object.coordinate("x")?,
        y: object.coordinate("y")?,
        width: object.number("width")?,
        height: object.number("height")?,
        rotation: object.number("rotation")?,
        opacity: object.number("opacity")?,
        visible: object.flag("visible")?,
        gid: object.optional("gid")?,
        point: object.child("point").is_some(),
        ellipse: object.child("ellipse").is_some(),
        capsule: object.child("capsule").is_some(),
        polygon: object.child("polygon").map(points).transpose()?,
        polyline: object.child("polyline").map(points).transpose()?,
        text: object.child("text").map(|text| Text { text: text.text() }),
        properties: object.properties()?,
    })
}

fn points(line: Element<'_>) -> Result<Vec<Point>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(Point {
            x: Finite::from_str(x).ok()?.0,
            y: Finite::from_str(y).ok()?.0,
        })
    };
    (line.get::<String>("points")?.split_whitespace())
        .map(|pair| point(pair).ok_or_else(|| line.error(format_args!("{pair:?} is not a point"))))
        .collect()
}

fn property(element: Element<'_>) -> Result<Property> {
    let mut parts = element.properties()?;
    parts.extend(element.each(&["item"], property)?);
    Ok(Property {
        name: element.get("name")?,
        kind: element.get("type")?,
        propertytype: element.get("propertytype")?,
        // Text of several lines is the element's own.
        value: element
            .optional("value")?
            .unwrap_or_else(|| element.text())
            .into(),
        parts,
    })
}
