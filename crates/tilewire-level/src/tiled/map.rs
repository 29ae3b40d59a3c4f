//! One map, and where an infinite one ends.

use std::path::Path;

use tilewire_collide::YAxis;

use super::layers::{self, LayerReader};
use super::library::Library;
use super::{document, properties, schema};
use crate::color::Color;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Space, extent};
use crate::level::Level;
use crate::limits::checked_size;
use crate::neighbours::Place;
use crate::reader::Reader;

/// The level, and its place relative to the editor's (0, 0).
pub(super) fn build(
    reader: &mut Reader<'_>,
    library: &mut Library,
    file: &Path,
    text: &str,
) -> Result<(Level, Place)> {
    let mut map: schema::Map = document::parse(text)?;
    check_orientation(&map.orientation)?;
    let tile_pixels = [map.tilewidth, map.tileheight];
    if tile_pixels
        .iter()
        .any(|side| !(1..=u16::MAX.into()).contains(side))
    {
        return Err(Error::invalid(
            "its tilewidth and tileheight must be from 1 to 65535",
        ));
    }
    let y_axis = reader.y_axis;
    let gids = library.add_tilesets(reader, file, std::mem::take(&mut map.tilesets))?;
    let tilesets = library.tilesets(&gids);
    let listed = layers::flatten(&mut reader.budget, &map.layers, file)?;
    let mut layer_reader = LayerReader {
        reader,
        library,
        file,
        gids: &gids,
        map: &map,
    };

    let (first_tile, size) = if map.infinite {
        bounds(&mut layer_reader, &listed)?
    } else {
        (
            [0; 2],
            checked_size([map.width, map.height].map(u64::from))?,
        )
    };
    let in_pixels =
        |tiles: [i32; 2]| [0, 1].map(|axis| i64::from(tiles[axis]) * i64::from(tile_pixels[axis]));
    let place = Place {
        top_left: in_pixels(first_tile),
        size: in_pixels(size),
        depth: 0,
    };
    let space = Space::new(tile_pixels, size[1], y_axis)
        .shifted(place.top_left.map(|pixels| -pixels as f64));
    let layers = listed
        .into_iter()
        .map(|listed| layer_reader.layer(listed, space, first_tile, size));
    let level = Level {
        layers: layers.collect::<Result<_>>()?,
        name: file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        id: properties::level_id(file),
        world: None,
        class: map.class.clone(),
        size,
        tile_pixels,
        y_axis,
        world_position: [0.0; 2],
        depth: 0,
        neighbours: Vec::new(),
        background: Color::parse_optional(map.backgroundcolor.as_deref())?,
        parallax_origin: space.point([map.parallaxoriginx, map.parallaxoriginy]),
        tilesets,
        fields: properties::fields(&map.properties, file)?,
    };
    Ok((level, place))
}

fn check_orientation(orientation: &str) -> Result<()> {
    let kind = match orientation {
        "orthogonal" => return Ok(()),
        "" => {
            return Err(Error::invalid(
                "not a valid Tiled map: it has no orientation",
            ));
        }
        "staggered" => "isometric (staggered)",
        other => other,
    };
    let cause = format!("the map is {kind}, and only orthogonal maps can be read");
    Err(Error::new(ErrorKind::Unsupported, cause))
}

/// The first tile and the size of the rectangle around an infinite map's chunks and objects.
fn bounds(
    reader: &mut LayerReader<'_, '_>,
    listed: &[layers::Listed<'_>],
) -> Result<([i32; 2], [i32; 2])> {
    let editor = Space::new(
        [reader.map.tilewidth, reader.map.tileheight],
        0,
        YAxis::Down,
    );
    let mut corners = Vec::new();
    for listed in listed {
        let space = editor.shifted(listed.offset);
        let offset = editor.size(listed.offset).map(f64::trunc);
        for chunk in &listed.data.chunks {
            let [x, y] = [chunk.x, chunk.y].map(f64::from);
            let own = [
                [x, y],
                [x + f64::from(chunk.width), y + f64::from(chunk.height)],
            ];
            corners.extend(own);
            corners.extend(own.map(|[x, y]| [x + offset[0], y + offset[1]]));
        }
        for object in reader.objects(listed.data, space)? {
            corners.extend([object.rect.position, object.rect.max()]);
        }
    }
    let unused = [
        [0.0; 2],
        [reader.map.width, reader.map.height].map(f64::from),
    ];
    let [min, max] = extent(corners).unwrap_or(unused);
    let size =
        checked_size([0, 1].map(|axis| ((max[axis].ceil() - min[axis].floor()) as u64).max(1)))?;
    Ok((min.map(|edge| edge.floor() as i32), size))
}
