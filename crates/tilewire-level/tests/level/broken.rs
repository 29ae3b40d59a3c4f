use std::path::Path;

use serde_json::json;
use tilewire_level::{ErrorKind, ShapeError};

use crate::support::{csv_layer, int_grid, ldtk_level, ldtk_project, level, load, tmx};
use crate::tiled::packed;

#[track_caller]
fn assert_refused(text: &str, kind: ErrorKind, words: &str) {
    let error = load(&[("map", text)]).unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
}

#[test]
fn other_orientations_are_refused_by_name() {
    for (orientation, words) in [
        ("isometric", "is isometric"),
        ("staggered", "is isometric (staggered)"),
        ("hexagonal", "is hexagonal"),
    ] {
        assert_refused(
            &tmx([1, 1], "", "").replace("orthogonal", orientation),
            ErrorKind::Unsupported,
            words,
        );
        assert_refused(
            &json!({ "orientation": orientation }).to_string(),
            ErrorKind::Unsupported,
            words,
        );
    }
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    let with = |layers: &str| tmx([2, 1], "", layers);
    for (text, words) in [
        (
            with(&csv_layer("L", &[1])),
            r#"map: layer "L": it has 1 tiles for 2 by 1 cells"#,
        ),
        (
            with(&csv_layer("L", &[1, 17])),
            r#"tileset "set" has no tile 16"#,
        ),
        (
            with(r#"<layer><data encoding="csv">1,x</data></layer>"#),
            r#""x" is not a tile id"#,
        ),
        (
            with(r#"<layer><data encoding="base64" compression="zlib">AAAA</data></layer>"#),
            "cannot be unpacked",
        ),
        (
            with(r#"<objectgroup><object x="NaN"/></objectgroup>"#),
            r#"line 5, <object>: x cannot be "NaN""#,
        ),
        (with("<layer>"), "not a valid Tiled file"),
        (
            with(&("<group>".repeat(9999) + &"</group>".repeat(9999))),
            "nested too deeply",
        ),
        (
            with("").replacen(r#"tilewidth="16""#, r#"tilewidth="0""#, 1),
            "must be from 1",
        ),
        (r#"<!DOCTYPE map [<!ENTITY a "b">]><map/>"#.into(), "DTD"),
        ("<tileset/>".into(), "expected a <map>"),
        ("{}".into(), "has no LDtk levels and is no Tiled map"),
        ("level".into(), "not a valid LDtk or Tiled file"),
        (String::new(), "the file is empty"),
    ] {
        assert_refused(&text, ErrorKind::Invalid, words);
    }
}

#[test]
fn the_file_at_fault_is_named_and_cannot_steer_a_terminal() {
    let map = tmx(
        [1, 1],
        "",
        r#"<objectgroup><object template="t/a.tx"/></objectgroup>"#,
    );
    let template =
        r#"<template><tileset firstgid="1" source="../b.tsx"/><object gid="1"/></template>"#;
    let files = [
        ("m/map.tmx", map.as_str()),
        ("m/t/a.tx", template),
        ("m/b.tsx", "<tileset"),
    ];
    for (count, kind, file) in [
        (1, ErrorKind::Missing, "m/t/a.tx"),
        (2, ErrorKind::Missing, "m/b.tsx"),
        (3, ErrorKind::Invalid, "m/b.tsx"),
    ] {
        let error = load(&files[..count]).unwrap_err();
        assert_eq!((error.kind(), error.file()), (kind, Path::new(file)));
    }
    let world = json!({ "maps": [{ "fileName": "\u{1b}[2J" }] }).to_string();
    assert_refused(&world, ErrorKind::Missing, r"\u{1b}[2J: cannot read it");
}

#[test]
fn sizes_are_refused_before_they_are_allocated_or_unpacked() {
    assert_refused(
        &tmx([65_537, 1], "", ""),
        ErrorKind::TooLarge,
        "65537 by 1 tiles is past the limit",
    );
    assert_refused(
        &tmx([u32::MAX; 2], "", ""),
        ErrorKind::TooLarge,
        "past the limit",
    );
    let far = r#"<layer><data encoding="csv"><chunk x="-2000000000" width="1" height="1">1</chunk>
        <chunk x="2000000000" width="1" height="1">1</chunk></data></layer>"#;
    let infinite =
        |layers: &str| tmx([4096; 2], "", layers).replace("<map ", r#"<map infinite="1" "#);
    assert_refused(&infinite(far), ErrorKind::TooLarge, "4000000001 by 1");
    assert_refused(
        &infinite(&"<layer/>".repeat(9)),
        ErrorKind::TooLarge,
        "cells in all",
    );
    let huge = ldtk_project(&[ldtk_level("One", [u32::MAX; 2], &[])]);
    assert_refused(&huge.to_string(), ErrorKind::TooLarge, "past the limit");

    for compression in ["zlib", "gzip"] {
        // The end is cut off, which only a reader that unpacks it all would notice.
        let data = packed(&vec![0; 1 << 20], compression);
        let layer = format!(
            r#"<layer><data encoding="base64" compression="{compression}">{}</data></layer>"#,
            &data[..data.len() - 16]
        );
        assert_refused(
            &tmx([2, 2], "", &layer),
            ErrorKind::Invalid,
            "too many tiles",
        );
    }

    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("huge.tmx");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(129 << 20)
        .unwrap();
    assert_eq!(
        tilewire_level::load(&path).unwrap_err().kind(),
        ErrorKind::TooLarge
    );

    let all = r#"<objectgroup name="Solid"><object width="65536" height="65536"/></objectgroup>"#;
    assert!(matches!(
        level(&tmx([4096; 2], "", all)).shapes(),
        Err(ShapeError::TooComplex { .. })
    ));
}

#[test]
fn no_number_in_a_file_causes_a_panic() {
    let tiles = r#"<tileoffset x="0" y="0"/><tile id="0" type="one_way"><objectgroup>
        <object x="0" y="0" rotation="0"><polygon points="0,0 16,0 16,4"/></object></objectgroup>
        <animation><frame tileid="1" duration="5"/></animation></tile><tile id="1" type="solid"/>"#;
    let layers = r#"<layer width="2" height="1" offsetx="0" offsety="0"><data encoding="csv">1,2<chunk x="0" y="0" width="2" height="1">1,2</chunk></data></layer>
        <objectgroup name="Solid" offsety="0"><object gid="2" x="0" y="16" width="16" height="16" rotation="0"/>
        <object x="0" y="0" width="8" height="8"><ellipse/></object></objectgroup>"#;
    let art = json!({
        "__identifier": "Art", "__type": "Tiles", "__gridSize": 8, "__cWid": 4, "__cHei": 2, "__tilesetDefUid": 9,
        "__pxTotalOffsetX": 0, "gridTiles": [{ "px": [0, 0], "src": [16, 0], "f": 1 }],
    });
    let seeds = [
        tmx([2, 1], tiles, layers),
        tmx([2, 1], tiles, layers).replace("<map ", r#"<map infinite="1" "#),
        ldtk_project(&[ldtk_level(
            "One",
            [32, 16],
            &[art, int_grid("Collisions", 16, "15")],
        )])
        .to_string(),
    ];
    let numbers = [
        "0",
        "1",
        "3",
        "-1",
        "0.01",
        "999",
        "2147483647",
        "-2147483648",
        "4294967295",
        "1e308",
        "-1e308",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut loaded = 0;
    for seed in seeds.iter().cycle().take(3000) {
        let mut text = seed.clone();
        for _ in 0..2 {
            let digits = Vec::from_iter(
                text.match_indices(|letter: char| letter.is_ascii_digit())
                    .map(|found| found.0),
            );
            let start = digits[random.usize(..digits.len())];
            let length = text[start..]
                .find(|letter: char| !letter.is_ascii_digit())
                .unwrap();
            text.replace_range(
                start..start + length,
                numbers[random.usize(..numbers.len())],
            );
        }
        for level in load(&[("map", &text)])
            .iter()
            .flat_map(|project| &project.levels)
        {
            loaded += 1;
            if level.size[0] * level.size[1] < 10_000 {
                let sprites = level
                    .layers
                    .iter()
                    .flat_map(|layer| layer.sprites())
                    .count();
                let boxes = Vec::from_iter(
                    level
                        .objects()
                        .map(|object| (object.aabb(), object.standing(1.0, 1.0))),
                );
                std::hint::black_box((level.shapes().is_ok(), sprites, boxes));
            }
        }
    }
    assert!(loaded > 1000, "only {loaded} of the files loaded");
}
