//! One level of a project.

use super::definitions::Definitions;
use super::entities::EntityReader;
use super::layers;
use super::schema::{self, LayerType};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::Space;
use crate::image::{Image, Picture};
use crate::layer::{Layer, LayerKind};
use crate::level::Level;
use crate::limits::checked_size;
use crate::neighbours::Place;
use crate::reader::Reader;
use crate::source::beside;

pub(super) fn build(
    reader: &mut Reader<'_>,
    definitions: &mut Definitions,
    data: schema::Level,
) -> Result<(Level, Place)> {
    convert(reader, definitions, &data).map_err(|error| error.within("level", &data.identifier))
}

fn convert(
    reader: &mut Reader<'_>,
    definitions: &mut Definitions,
    data: &schema::Level,
) -> Result<(Level, Place)> {
    let listed = (data.layer_instances.as_deref())
        .ok_or_else(|| Error::invalid("it has neither layers nor a file of its own"))?;
    let usual = definitions
        .grid_size
        .unwrap_or_else(schema::usual_grid_size);
    let main = main_layer(listed, usual);
    let tile = main.map_or(usual, |layer| layer.grid_size);
    if tile == 0 || listed.iter().any(|layer| layer.grid_size == 0) {
        return Err(Error::invalid("it has a grid size of 0"));
    }
    let cells = main.map_or([0; 2], |layer| [layer.columns, layer.rows]);
    let pixels = [(data.px_wid, cells[0]), (data.px_hei, cells[1])]
        .map(|(given, cells)| given.map_or(u64::from(cells) * u64::from(tile), u64::from));
    // A level need not be whole tiles. Its grid starts at the top left, so y up counts from the
    // bottom of the last row, and not from the level's edge.
    let size = checked_size(pixels.map(|pixels| pixels.div_ceil(tile.into())))?;
    let space = Space::new([tile; 2], size[1], reader.y_axis);

    let mut layers = Vec::from_iter(background(definitions, data, space));
    for layer in listed.iter().rev() {
        let built = layers::build(&mut reader.budget, definitions, layer, space);
        layers.push(built.map_err(|error| error.within("layer", &layer.identifier))?);
    }
    let budget = &mut reader.budget;
    let mut fields = EntityReader {
        budget,
        definitions,
        space,
        grid_size: usual,
    };
    let level = Level {
        fields: fields.read(&data.field_instances)?,
        name: data.identifier.clone(),
        id: data.iid.as_ref().unwrap_or(&data.identifier).clone(),
        world: None,
        class: String::new(),
        size,
        tile_pixels: [tile; 2],
        y_axis: reader.y_axis,
        world_position: [0.0; 2],
        depth: data.world_depth,
        neighbours: Vec::new(),
        background: Color::parse_optional(data.background.as_deref())?,
        parallax_origin: space.point(pixels.map(|pixels| pixels as f64 / 2.0)),
        layers,
        tilesets: definitions.tilesets.clone(),
    };
    let place = Place {
        top_left: [data.world_x, data.world_y].map(i64::from),
        size: pixels.map(|pixels| pixels as i64),
        depth: data.world_depth,
    };
    Ok((level, place))
}

/// The layer whose cells are the level's tiles: the one most likely to hold the walls.
fn main_layer(layers: &[schema::Layer], usual_grid_size: u32) -> Option<&schema::Layer> {
    layers.iter().min_by_key(|layer| {
        let name = layer.identifier.to_ascii_lowercase();
        let is_values = layer.kind == LayerType::IntGrid;
        let is_named =
            |words: &[&str]| is_values && words.iter().any(|word| name.starts_with(word));
        (
            !is_values,
            !is_named(&["colli"]),
            !(is_named(&["wall", "solid"]) || is_values && name.contains("colli")),
            layer.kind == LayerType::Entities,
            layer.grid_size != usual_grid_size,
        )
    })
}

fn background(definitions: &Definitions, data: &schema::Level, space: Space) -> Option<Layer> {
    let (relative, place) = data.bg_rel_path.as_ref().zip(data.bg_place.as_ref())?;
    let repeats = data.bg_mode.as_deref() == Some("Repeat");
    let picture = Picture {
        image: Image {
            path: beside(&definitions.path, relative),
            transparent: None,
        },
        crop: (!repeats).then_some(place.crop_rect),
        top_left: space.point(place.top_left_px),
        pixel_size: space.size(place.scale),
        repeat: [repeats; 2],
    };
    Some(Layer {
        picture: Some(picture),
        ..Layer::new(String::new(), LayerKind::Picture)
    })
}
