use tilewire_collide::{Aabb, TilePos, overlap};
use tilewire_level::{Flip, Mismatch, Shape, ShapeError, YAxis};

use crate::support::{csv_layer, level, load_with, picture, tmx};

const SLOPE: &str = r#"<object><polygon points="0,16 16,0 16,16"/></object>"#;

fn drawn(id: u32, class: &str, objects: &str) -> String {
    format!(r#"<tile id="{id}" type="{class}"><objectgroup>{objects}</objectgroup></tile>"#)
}

fn shapes_of(size: [u32; 2], tiles: &str, layers: &str) -> Result<String, Mismatch> {
    match level(&tmx(size, tiles, layers)).shapes() {
        Ok(shapes) => Ok(picture(&shapes)),
        Err(ShapeError::Unmatched { pieces, .. }) => Err(pieces[0].mismatch),
        Err(other) => panic!("{other}"),
    }
}

/// Whether collision itself finds the shape at a point, from the tile's top left.
fn covers(shape: Shape, [x, down]: [f64; 2]) -> bool {
    let map = |tile: TilePos| {
        if tile == TilePos::new(0, 0) {
            shape
        } else {
            Shape::EMPTY
        }
    };
    overlap(&map, Aabb::from_tiles(x, 1.0 - down, 0.001, 0.001).unwrap())
        .unwrap()
        .is_some()
}

#[test]
fn every_flip_of_every_named_shape_covers_what_collision_says_or_is_reported() {
    let points = Vec::from_iter(
        (0..49).map(|n| [f64::from(n % 7) / 7.0 + 0.05, f64::from(n / 7) / 7.0 + 0.08]),
    );
    let solids = Vec::from_iter(
        Shape::ALL
            .iter()
            .copied()
            .filter(|&shape| points.iter().any(|&point| covers(shape, point))),
    );
    assert_eq!(solids.len(), 13);
    for &shape in &solids {
        for bits in 0..8 {
            let flip = Flip {
                horizontal: bits & 4 != 0,
                vertical: bits & 2 != 0,
                diagonal: bits & 1 != 0,
            };
            let is_image = |other: Shape| {
                points
                    .iter()
                    .all(|&point| covers(shape, point) == covers(other, flip.apply(point)))
            };
            let expected = solids.iter().copied().find(|&other| is_image(other));
            let text = tmx(
                [1, 1],
                &format!(r#"<tile id="0" class="{shape:?}"/>"#),
                &csv_layer("L", &[bits << 29 | 1]),
            );
            for y_axis in [YAxis::Up, YAxis::Down] {
                let shapes = load_with(y_axis, &[("a.tmx", &text)]).unwrap().levels[0].shapes();
                assert_eq!(
                    shapes.ok().and_then(|shapes| shapes.get([0, 0])),
                    expected,
                    "{shape:?} {flip:?}"
                );
            }
        }
    }
}

#[test]
fn a_drawing_is_the_shape_that_it_covers() {
    let odd = Err(Mismatch::Outline);
    for (class, objects, expected) in [
        ("", r#"<object width="16" height="16"/>"#, Ok("#")),
        (
            "",
            r#"<object x="0.18" y="-0.3" width="15.9" height="16.4"/><object x="3" y="3"/>"#,
            Ok("#"),
        ),
        (
            "",
            r#"<object width="8" height="16"/><object x="8" width="8" height="16"/>"#,
            Ok("#"),
        ),
        ("grass", r#"<object y="8" width="16" height="8"/>"#, Ok("▄")),
        (
            "",
            r#"<object x="16" width="16" height="8" rotation="90"/>"#,
            Ok("▐"),
        ),
        ("solid", SLOPE, Ok("◢")),
        (
            "",
            r#"<object x="16" y="16"><polygon points="0,0 -16.2,0.1 -8,-8.2 0.1,-15.8"/></object>"#,
            Ok("◢"),
        ),
        (
            "",
            r#"<object><polyline points="0,0 16,0 0,16 0,0"/></object>"#,
            Ok("◤"),
        ),
        (
            "",
            r#"<object><polygon points="0,8 16,0 16,16 0,16"/></object>"#,
            Ok("b"),
        ),
        ("one-way", r#"<object width="16" height="3"/>"#, Ok("-")),
        (
            "",
            r#"<object type="OneWay"><polyline points="0,0 16,0"/></object>"#,
            Ok("-"),
        ),
        ("one_way", SLOPE, Ok("/")),
        (
            "one_way",
            r#"<object><polyline points="0,0 16,16"/></object>"#,
            Ok("\\"),
        ),
        ("one_way", r#"<object y="8" width="16" height="3"/>"#, odd),
        ("", r#"<object width="16" height="3"/>"#, odd),
        ("", r#"<object y="1" width="16" height="15"/>"#, odd),
        ("", r#"<object width="16" height="0.25"/>"#, odd),
        (
            "",
            r#"<object width="16" height="16"><ellipse/></object>"#,
            odd,
        ),
        (
            "",
            r#"<object><polyline points="0,16 16,0 16,16"/></object>"#,
            odd,
        ),
        ("water", SLOPE, Err(Mismatch::ConflictingNames)),
    ] {
        let shapes = shapes_of([1, 1], &drawn(0, class, objects), &csv_layer("L", &[1]));
        assert_eq!(shapes, expected.map(String::from), "{class} {objects}");
    }
}

#[test]
fn drawings_are_flipped_with_their_tiles() {
    let layer = csv_layer("L", &[0, 4, 2, 6, 1, 5].map(|bits| bits << 29 | 1));
    assert_eq!(
        shapes_of([6, 1], &drawn(0, "", SLOPE), &layer).unwrap(),
        "◢◣◥◤◢◣"
    );
    let down = load_with(
        YAxis::Down,
        &[("a.tmx", &tmx([6, 1], &drawn(0, "", SLOPE), &layer))],
    )
    .unwrap();
    assert_eq!(picture(&down.levels[0].shapes().unwrap()), "◢◣◥◤◢◣");
}

#[test]
fn a_one_way_slope_may_be_mirrored_but_not_turned_over() {
    let tile = r#"<tile id="0" type="one_way_rising_right"/>"#;
    assert_eq!(
        shapes_of([2, 1], tile, &csv_layer("L", &[1, 0x8000_0001])).unwrap(),
        "/\\"
    );
    assert_eq!(
        shapes_of([1, 1], tile, &csv_layer("L", &[0x4000_0001])),
        Err(Mismatch::Outline)
    );
}

#[test]
fn layers_add_up_and_a_large_tile_covers_several() {
    let tiles =
        drawn(0, "", SLOPE) + r#"<tile id="1" type="half_left"/><tile id="2" type="one_way"/>"#;
    let layers = |top: &[u32]| csv_layer("A", &[1, 2, 3]) + &csv_layer("B", top);
    assert_eq!(
        shapes_of([3, 1], &tiles, &layers(&[0xc000_0001, 0x8000_0002, 4])).unwrap(),
        "##-"
    );
    assert_eq!(
        shapes_of([3, 1], &tiles, &layers(&[2, 0, 0])),
        Err(Mismatch::Outline)
    );
    assert_eq!(
        shapes_of([3, 1], &tiles, &layers(&[0, 0, 1])),
        Err(Mismatch::Outline)
    );

    let ramp = drawn(
        0,
        "",
        r#"<object><polygon points="0,32 32,0 32,32"/></object>"#,
    );
    let text = tmx([3, 2], &ramp, &csv_layer("L", &[0, 0, 0, 0, 1, 0])).replace(
        r#"tilewidth="16" tileheight="16" tilecount"#,
        r#"tilewidth="32" tileheight="32" tilecount"#,
    );
    assert_eq!(picture(&level(&text).shapes().unwrap()), "..◢|.◢#");
}

#[test]
fn a_layer_or_a_property_can_name_the_shape() {
    let tiles = r#"<tile id="1" type="spikes"/>
        <tile id="2"><properties><property name="collides" type="bool" value="true"/></properties></tile>"#;
    assert_eq!(
        shapes_of([3, 1], tiles, &csv_layer("Art", &[1, 2, 3])).unwrap(),
        "..#"
    );
    assert_eq!(
        shapes_of([2, 1], tiles, &csv_layer("Collision", &[1, 0])).unwrap(),
        "#."
    );
    assert_eq!(
        shapes_of([2, 1], tiles, &csv_layer("One way", &[1, 3])).unwrap(),
        "--"
    );
    assert_eq!(
        shapes_of([2, 1], tiles, &csv_layer("Collision", &[1, 2])),
        Err(Mismatch::UnknownName)
    );

    let art = level(&tmx([2, 1], tiles, &csv_layer("Ground", &[1, 2])));
    assert!(matches!(art.shapes(), Err(ShapeError::NoCollision { .. })));
    let decided = art.shapes_with(|piece| {
        Some(Shape::solid_if(
            piece.layer.name == "Ground" && !piece.is("spikes"),
        ))
    });
    assert_eq!(
        Vec::from_iter(decided.unwrap().ids()),
        [(TilePos::new(0, 0), 1)]
    );
}

#[test]
fn objects_of_a_collision_layer_become_tiles() {
    let layer = |extra: &str| {
        format!(
            r#"<objectgroup name="Collisions">
             <object x="-100" y="32" width="900" height="16"/><object x="-16" width="16" height="48"/>
             <object y="32"><polygon points="0,0 32,-16 48,-16 48,0"/></object>
             <object type="one_way" x="48" width="32" height="4"/>
             <object type="ladder" x="64" y="16" width="5" height="16"/><object x="9" y="9"><point/></object>{extra}
            </objectgroup><objectgroup name="Things"><object type="solid" width="16" height="16"/></objectgroup>"#
        )
    };
    assert_eq!(
        shapes_of([5, 3], "", &layer("")).unwrap(),
        "...--|ab#..|#####"
    );
    let error = level(&tmx(
        [5, 3],
        "",
        &layer(r#"<object id="8" name="bump" x="48" y="27" width="16" height="5"/>"#),
    ))
    .shapes();
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains(r#"object 8 ("bump"), at (3, 1)"#)
    );
}

#[test]
fn a_tile_object_has_its_tiles_shape_as_it_is_flipped_scaled_and_turned() {
    let layer = r#"<objectgroup name="Collision">
        <object gid="1" x="0" y="32" width="16" height="16"/>
        <object gid="2147483649" x="16" y="32" width="32" height="16"/>
        <object gid="1" x="48" y="16" width="16" height="16" rotation="90"/>
        <object gid="1" x="80" y="0" width="16" height="16" rotation="180"/></objectgroup>"#;
    for tile in [
        &drawn(0, "", SLOPE),
        r#"<tile id="0" type="floor_rising_right"/>"#,
    ] {
        for y_axis in [YAxis::Up, YAxis::Down] {
            let project = load_with(y_axis, &[("a.tmx", &tmx([5, 2], tile, layer))]).unwrap();
            let expected = if y_axis == YAxis::Up {
                "....◤|◢dc◣."
            } else {
                "◢dc◣.|....◤"
            };
            assert_eq!(picture(&project.levels[0].shapes().unwrap()), expected);
        }
    }
}
