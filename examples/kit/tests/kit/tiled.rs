use crate::{assert_refused, load, picture};

const SLOPE: &str = r#"<tile id="1"><objectgroup><object><polygon points="0,16 16,0 16,16"/></object></objectgroup></tile>"#;

/// A map of three by three tiles.
fn map(tiles: &str, layers: &[(&str, &str)], rest: &str) -> String {
    let layer = |(name, csv): &(&str, &str)| {
        format!(
            r#"<layer name="{name}" width="3" height="3"><data encoding="csv">{csv}</data></layer>"#
        )
    };
    format!(
        r#"<map orientation="orthogonal" width="3" height="3" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="set" tilewidth="16" tileheight="16" tilecount="4" columns="4">
        <image source="set.png"/>{tiles}</tileset>{}{rest}</map>"#,
        String::from_iter(layers.iter().map(layer)),
    )
}

#[test]
fn the_walls_are_what_was_drawn_or_what_the_flags_choose() {
    let tiles = format!(r#"<tile id="0" type="solid"/>{SLOPE}<tile id="2" type="moss"/>"#);
    let map = map(
        &tiles,
        &[
            ("Main", "0,0,0, 0,0,0, 3,2,1"),
            ("Top", "4,0,0, 0,0,0, 0,0,0"),
        ],
        "",
    );
    let open = |flags: &[&str]| picture(&load("a.tmx", &map, flags).unwrap());
    assert_eq!(open(&[]), "   |   | /#");
    assert_eq!(open(&["--layer", "main"]), "   |   |#/#");
    assert_eq!(open(&["--solid", "moss,3"]), "#  |   |#  ");
    assert_eq!(open(&["--solid", "moss", "--layer", "Main"]), "   |   |#  ");
    assert_refused(
        load("a.tmx", &map, &["--layer", "x"]),
        "the file's layers are: Top (Tiles), Main (Tiles)",
    );
    assert_refused(
        load("a.tmx", &map, &["--solid", "x"]),
        "its values are: 0 (solid), 1 (unnamed), 2 (moss)",
    );
}

#[test]
fn a_map_with_no_collision_plays_on_its_likeliest_layer_with_room() {
    let layers = [
        ("Sky", "1,0,0, 0,0,0, 0,0,0"),
        ("Ground", "1,1,1, 1,1,1, 1,1,1"),
        ("Ground 2", "0,0,0, 0,0,0, 1,1,0"),
    ];
    let level = load("map", map("", &layers, ""), &[]).unwrap();
    assert_eq!(
        (level.name(), picture(&level).as_str()),
        ("map, layer Ground 2", "   |   |## ")
    );

    let nudged = map("", &layers[2..], "").replace("<layer ", r#"<layer offsetx="3" "#);
    assert_eq!(picture(&load("a.tmx", nudged, &[]).unwrap()), "   |   |## ");

    let objects = r#"<objectgroup name="ground"><object gid="1" x="15" y="49" width="34" height="16"/></objectgroup>"#;
    assert_eq!(
        picture(&load("a.tmx", map("", &[], objects), &[]).unwrap()),
        "   |   | ##"
    );
}

#[test]
fn a_drawing_that_is_no_shape_is_refused() {
    let ball = r#"<tile id="0"><objectgroup><object width="16" height="16"><ellipse/></object></objectgroup></tile>"#;
    let map = map(ball, &[("Main", "0,0,0, 0,0,0, 0,1,0")], "");
    assert_refused(
        load("a.tmx", &map, &[]),
        r#"layer "Main", tile 0 of "set", at (1, 2)"#,
    );
    assert_eq!(
        picture(&load("a.tmx", &map, &["--solid", "0"]).unwrap()),
        "   |   | # "
    );
    assert_refused(
        load("a.tmx", map.replace("orthogonal", "isometric"), &[]),
        "the map is isometric",
    );
}
