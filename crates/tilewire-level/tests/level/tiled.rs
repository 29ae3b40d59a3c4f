use std::io::Write;
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;
use tilewire_collide::Aabb;
use tilewire_level::{Color, Fields, Figure, Level, ObjectRef, YAxis};

use crate::support::{boxed, csv_layer, level, load, load_with, picture, tmx};

pub(crate) fn packed(bytes: &[u8], compression: &str) -> String {
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast())
            .write_all(bytes)
            .unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast())
            .write_all(bytes)
            .unwrap(),
        "zstd" => out = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => out = bytes.into(),
    }
    STANDARD.encode(out)
}

fn boxes(level: &Level) -> Vec<[f64; 4]> {
    level.objects().map(|object| boxed(object.rect)).collect()
}

#[test]
fn every_encoding_of_both_formats_gives_one_level() {
    let gids = [1, 0, 0x8000_0006, 0x6000_0010_u32];
    let expected = level(&tmx([2, 2], "", &csv_layer("L", &gids)));
    let cells = expected.layers[0]
        .grid
        .as_ref()
        .unwrap()
        .iter()
        .map(|(tile, cell)| {
            (
                tile.x,
                tile.y,
                cell.value,
                [cell.flip.horizontal, cell.flip.vertical, cell.flip.diagonal],
            )
        });
    assert_eq!(
        Vec::from_iter(cells),
        [
            (0, 1, 0, [false; 3]),
            (0, 0, 5, [true, false, false]),
            (1, 0, 15, [false, true, true])
        ]
    );

    let in_xml = |data: String| {
        tmx(
            [2, 2],
            "",
            &format!(r#"<layer name="L" width="2" height="2">{data}</layer>"#),
        )
    };
    let in_json = |data: serde_json::Value, compression: &str| {
        json!({
            "orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 16, "tileheight": 16,
            "tilesets": [{
                "firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, "tilecount": 16,
                "columns": 4, "image": "set.png",
            }],
            "layers": [{ "type": "tilelayer", "name": "L", "width": 2, "height": 2, "data": data, "compression": compression }],
        })
        .to_string()
    };
    let elements = gids.map(|gid| {
        if gid == 0 {
            "<tile/>".into()
        } else {
            format!(r#"<tile gid="{gid}"/>"#)
        }
    });
    let mut texts = vec![
        in_xml(format!("<data>{}</data>", elements.concat())),
        in_json(json!(gids), ""),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(gids.map(u32::to_le_bytes).as_flattened(), compression);
        texts.push(in_xml(format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n  {data}\n </data>"
        )));
        texts.push(in_json(data.into(), compression));
    }
    for text in texts {
        assert_eq!(level(&text), expected, "{text}");
        assert_eq!(
            level(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
            expected
        );
    }
}

#[test]
fn an_infinite_map_is_the_box_around_its_chunks_and_objects() {
    let layers = r#"
        <layer name="Solid"><data encoding="csv">
         <chunk x="-2" y="-2" width="2" height="2">0,0,1,0</chunk>
         <chunk x="2" y="0" width="2" height="2">0,1,1,1</chunk>
        </data></layer>
        <objectgroup><object x="-32" y="-40" width="16" height="24"/></objectgroup>"#;
    let level = level(&tmx([30, 20], "", layers).replace("<map ", r#"<map infinite="1" "#));
    assert_eq!(
        picture(&level.shapes().unwrap()),
        "......|......|#.....|.....#|....##"
    );
    assert_eq!(
        (boxes(&level), level.world_position),
        (vec![[0.0, 3.0, 1.0, 1.5]], [-2.0, -2.0])
    );
    assert_eq!(
        boxed(level.layers[0].sprites().next().unwrap().rect),
        [0.0, 2.0, 1.0, 1.0]
    );
}

#[test]
fn objects_of_every_figure_have_their_boxes() {
    let text = tmx(
        [4, 4],
        "",
        r#"<objectgroup>
         <object x="16" y="16" width="32" height="8"/>
         <object x="16" y="16" gid="1" width="32" height="8"/>
         <object x="16" y="16" gid="1"/>
         <object x="16" y="16"><point/></object>
         <object x="16" y="16"><polygon points="0,0 -8,16 24,-4"/></object>
         <object x="16" y="16" width="32" height="8" rotation="90"><text>Hi</text></object>
        </objectgroup>"#,
    );
    let up = level(&text);
    assert_eq!(
        boxes(&up),
        [
            [1.0, 2.5, 2.0, 0.5],
            [1.0, 3.0, 2.0, 0.5],
            [1.0, 3.0, 1.0, 1.0],
            [1.0, 3.0, 0.0, 0.0],
            [0.5, 2.0, 2.0, 1.25],
            [1.0, 2.5, 2.0, 0.5],
        ]
    );
    let objects = &up.layers[0].objects;
    assert_eq!(
        objects[3].standing(0.5, 2.0),
        Aabb::from_tiles(0.75, 3.0, 0.5, 2.0)
    );
    assert_eq!(
        objects[4].figure,
        Figure::Polygon(vec![[1.0, 3.0], [0.5, 2.0], [2.5, 3.25]])
    );
    assert_eq!(objects[5].aabb(), Aabb::from_tiles(0.5, 1.0, 0.5, 2.0));

    let down = &load_with(YAxis::Down, &[("a.tmx", &text)]).unwrap().levels[0];
    assert_eq!(
        boxes(down)[..2],
        [[1.0, 1.0, 2.0, 0.5], [1.0, 0.5, 2.0, 0.5]]
    );
    assert_eq!(
        down.layers[0].objects[5].aabb(),
        Aabb::from_tiles(0.5, 1.0, 0.5, 2.0)
    );

    let centred = level(&text.replace("<tileset ", r#"<tileset objectalignment="center" "#));
    assert_eq!(boxes(&centred)[1], [0.0, 2.75, 2.0, 0.5]);
}

#[test]
fn an_edge_that_tiled_rounded_is_still_on_the_floor() {
    let object =
        r#"<objectgroup><object x="0" y="1173.33" width="16" height="26.6667"/></objectgroup>"#;
    let level = level(&tmx([1, 76], "", object));
    assert_eq!(
        level.layers[0].objects[0]
            .aabb()
            .unwrap()
            .position()
            .to_tiles(),
        [0.0, 1.0]
    );
}

#[test]
fn an_object_inherits_from_its_template_and_its_tile_in_either_format() {
    let map = r#"<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16">
        <tileset firstgid="50" source="..\sets\things.tsj"/>
        <objectgroup>
         <object id="1" template="../templates/chest.tx" x="16" y="64" height="8">
          <properties>
           <property name="gold" type="int" value="9"/>
           <property name="key" type="object" value="2"/>
           <property name="note">two
lines</property>
           <property name="lock" type="class"><properties><property name="pins" type="int" value="3"/></properties></property>
          </properties>
         </object>
         <object id="2" template="../templates/spot.tj" x="8" y="8"/>
        </objectgroup></map>"#;
    let chest = r#"<template><tileset firstgid="1" source="../sets/things.tsj"/>
        <object name="big" gid="8" width="32" height="32"><properties>
         <property name="gold" type="int" value="5"/><property name="sound" type="file" value="creak.ogg"/>
        </properties></object></template>"#;
    let things = json!({ "name": "things", "tilewidth": 20, "tileheight": 10, "tilecount": 1, "tiles": [{
        "id": 7, "type": "Chest", "image": "chest.png", "imagewidth": 20, "imageheight": 10,
        "properties": [
            { "name": "gold", "type": "int", "value": 1 },
            { "name": "lock", "type": "class", "value": { "pins": 1, "rusty": true } },
            { "name": "odds", "type": "list", "value": [{ "type": "float", "value": 0.5 }] },
        ],
    }]});
    let spot = json!({ "type": "template", "object": { "class": "Key", "point": true } });
    let project = load(&[
        ("maps/a.tmx", map),
        ("templates/chest.tx", chest),
        ("templates/spot.tj", &spot.to_string()),
        ("sets/things.tsj", &things.to_string()),
    ])
    .unwrap();
    let chest = project.levels[0].objects().next().unwrap();
    assert_eq!(
        (chest.kind.as_str(), chest.name.as_str(), boxed(chest.rect)),
        ("Chest", "big", [1.0, 0.0, 2.0, 0.5])
    );
    assert_eq!(
        (chest.field("gold"), chest.field("note")),
        (Ok(9), Ok("two\nlines"))
    );
    assert_eq!(chest.field("sound"), Ok(Path::new("templates/creak.ogg")));
    assert_eq!(chest.field("odds"), Ok(vec![0.5]));
    let lock: &Fields = chest.field("lock").unwrap();
    assert_eq!((lock.get("pins"), lock.get("rusty")), (Ok(3), Ok(true)));
    let still = &chest.sprite.as_ref().unwrap().tile.still;
    assert_eq!(
        (still.image.as_ref().unwrap().path.as_path(), still.pixels),
        (Path::new("sets/chest.png"), [0, 0, 20, 10])
    );
    let (_, key) = project
        .object(chest.field::<&ObjectRef>("key").unwrap())
        .unwrap();
    assert_eq!((key.kind.as_str(), &key.figure), ("Key", &Figure::Point));
}

#[test]
fn layers_take_on_their_groups() {
    let layers = r##"<group name="Far" offsetx="16" opacity="0.5" parallaxx="0.5" tintcolor="#ff8000">
         <group name="Hidden" visible="0" offsety="8">
          <objectgroup name="Birds" offsetx="8" opacity="0.5" tintcolor="#80ffffff"><object width="16" height="16"/></objectgroup>
         </group>
         <imagelayer name="Sky" repeatx="1"><image source="sky.png" trans="ff00ff"/></imagelayer>
        </group>"##;
    let level = level(&tmx([4, 4], "", layers));
    let [birds, sky] = &level.layers[..] else {
        panic!("{:?}", level.layers)
    };
    assert_eq!(birds.groups, ["Far", "Hidden"]);
    assert_eq!(
        (birds.visible, birds.opacity, birds.parallax),
        (false, 0.25, [0.5, 1.0])
    );
    assert_eq!(
        (birds.tint, birds.offset),
        (Color([255, 128, 0, 128]), [1.5, -0.5])
    );
    assert_eq!(boxes(&level), [[1.5, 2.5, 1.0, 1.0]]);
    let picture = sky.picture.as_ref().unwrap();
    assert_eq!(
        (sky.visible, picture.top_left, picture.repeat),
        (true, [1.0, 4.0], [true, false])
    );
    assert_eq!(picture.image.transparent, Some(Color([255, 0, 255, 255])));
}

#[test]
fn tall_tiles_stand_on_their_cells_and_animations_loop() {
    let frames = r#"<tileoffset x="4" y="-8"/>
        <tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="5" duration="50"/></animation></tile>"#;
    let text = tmx([2, 1], frames, &csv_layer("L", &[1, 0x2000_0001]))
        .replace(
            r#"tileheight="16" tilecount"#,
            r#"tileheight="32" margin="1" spacing="2" tilecount"#,
        )
        .replace("<map ", r#"<map renderorder="left-down" "#);
    let sprites = Vec::from_iter(level(&text).layers[0].sprites());
    assert_eq!(
        [0, 1].map(|index| boxed(sprites[index].rect)),
        [[1.25, 0.5, 2.0, 1.0], [0.25, 0.5, 1.0, 2.0]]
    );
    let at = |millis| {
        sprites[0]
            .tile
            .frame_at(Duration::from_millis(millis))
            .pixels
    };
    let (first, second) = ([19, 1, 16, 32], [19, 35, 16, 32]);
    assert_eq!(
        [0, 99, 100, 149, 150].map(at),
        [first, first, second, second, first]
    );
}
