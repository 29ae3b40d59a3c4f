//! Files that were not made for this game.

use std::fs;
use std::time::Duration;

use tilewire::World;
use tilewire::testing::Script;
use tilewire_coop::scenery::Scenery;
use tilewire_coop::{Coop, TILES_PNG, Thing, tile};
use tilewire_kit::MapArgs;

use crate::party::{Turn, built_in, keys, rates};

/// A floor, a start and a coin, and perhaps a wall at the left end.
fn tiled_map(wall: bool) -> String {
    let wall = u8::from(wall);
    format!(
        r#"<map orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="128" columns="16">
<image source="art.png" width="256" height="128"/></tileset>
<layer name="Ground" width="4" height="2"><data encoding="csv">{wall},0,0,0,1,1,1,2147483650</data></layer>
<objectgroup><object id="1" type="coin" gid="43" x="48" y="16" width="16" height="16"/>
<object id="2" name="Player" x="24" y="16"><point/></object></objectgroup></map>"#
    )
}

/// Three maps in a row, of which the last has a wall along its border.
fn tiled_world(art: &[u8]) -> World<Coop> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let maps = [("a", 0), ("b", 64), ("c", 128)].map(|(name, x)| {
        write(&format!("{name}.tmx"), tiled_map(name == "c").as_bytes());
        format!(r#"{{"fileName":"{name}.tmx","x":{x},"y":0,"width":64,"height":32}}"#)
    });
    write(
        "all.world",
        format!(r#"{{"maps":[{}]}}"#, maps.join(",")).as_bytes(),
    );
    write("art.png", art);
    let map = MapArgs {
        map: Some(folder.path().join("all.world")),
        ..MapArgs::default()
    };
    tilewire_coop::load(&map).unwrap()
}

#[test]
fn a_player_walks_over_the_borders_of_a_world_but_not_into_a_wall() {
    let mut game = Script::new(tiled_world(TILES_PNG), rates());
    let ada = game.join("Ada");
    let mut turn = Turn(&mut game, ada);
    assert_eq!([turn.x(), turn.feet()], [1.5, 1.0]);
    turn.hold("right", |it| {
        it.x() == 3.625 && it.level().global.title == "b"
    });
    turn.go(3.625);
    assert_eq!((&*turn.level().global.title, turn.hero().gems), ("b", 2));
    turn.hold("left", |it| it.level().global.title == "a")
        .go(1.0);
}

#[test]
fn the_art_has_its_flips_and_leaves_out_what_became_an_entity() {
    let scenery = Scenery::unpack(&tiled_world(TILES_PNG).global.scenery).unwrap();
    let [ground, objects] = &scenery.layers[..] else {
        panic!("the map has two layers");
    };
    assert_eq!([ground.quads.len(), objects.quads.len()], [4, 0]);
    let mirrored = &ground.quads[3];
    assert_eq!(
        mirrored.corners,
        [[4.0, 1.0], [3.0, 1.0], [3.0, 2.0], [4.0, 2.0]]
    );
    assert_eq!(
        scenery.looks[mirrored.look as usize][0].pixels,
        [16, 0, 16, 16]
    );
    assert!(!scenery.needs_shapes && scenery.images[0].bytes == TILES_PNG);
}

#[test]
fn a_file_that_is_no_png_or_is_too_large_is_not_sent() {
    let mut huge = TILES_PNG.to_vec();
    huge[16..20].copy_from_slice(&100_000_u32.to_be_bytes());
    for art in [&b"the server's private key"[..], &huge] {
        let scenery = Scenery::unpack(&tiled_world(art).global.scenery).unwrap();
        assert!(scenery.needs_shapes && scenery.images.is_empty());
    }
}

#[test]
fn damaged_art_from_a_server_is_refused() {
    let packed = tiled_world(TILES_PNG).global.scenery;
    assert!(Scenery::unpack(&packed[..packed.len() / 2]).is_none());
    assert!(Scenery::unpack(&[]).is_none());
}

#[test]
fn a_level_for_a_hero_of_eight_tiles_has_jumps_four_times_as_high() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.tmx");
    let text = r#"<map orientation="orthogonal" width="9" height="20" tilewidth="1" tileheight="1">
<objectgroup><object id="1" type="hero" y="12" width="4" height="8"/></objectgroup></map>"#;
    fs::write(&path, text).unwrap();
    let map = MapArgs {
        map: Some(path),
        ..MapArgs::default()
    };
    let mut game = Script::new(tilewire_coop::load(&map).unwrap(), rates());
    let ada = game.join("Ada");
    let mut turn = Turn(&mut game, ada);
    turn.hold("", |it| it.body().on_floor());
    turn.hold("jump", |it| it.body().velocity()[1] >= 0.0);
    assert!(
        (20.0 - turn.feet() - 4.0 * 2.7).abs() < 0.05,
        "{}",
        turn.feet()
    );
}

/// Two maps side by side. The second is full of lava, and so has no safe start.
fn unfinished_world(level: &str) -> Result<World<Coop>, String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let map = |top_row: &str| {
        format!(
            r#"<map orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="128" columns="16">
<image source="art.png" width="256" height="128"/><tile id="1" type="deep_water"/>
<tile id="2" type="ladder_top"/><tile id="3" type="lava"/></tileset>
<layer name="Ground" width="4" height="2"><data encoding="csv">0,0,0,0,1,1,1,1</data></layer>
<layer name="Things" width="4" height="2"><data encoding="csv">{top_row},0,0,0,0</data></layer>
<objectgroup><object id="1" type="gate" x="48" width="16" height="16"><properties>
<property name="opened_by" type="object" value="0"/></properties></object></objectgroup></map>"#
        )
    };
    write("a.tmx", &map("0,2,3,0"));
    write("b.tmx", &map("4,4,4,4"));
    let maps = r#"{"maps":[{"fileName":"a.tmx","x":0,"y":0,"width":64,"height":32},
{"fileName":"b.tmx","x":64,"y":0,"width":64,"height":32}]}"#;
    write("all.world", maps);
    let map = MapArgs {
        map: Some(folder.path().join("all.world")),
        level: Some(level.into()),
        layer: Some("Ground".into()),
        ..MapArgs::default()
    };
    tilewire_coop::load(&map).map_err(|error| error.to_string())
}

#[test]
fn an_unfinished_level_is_left_out_unless_it_is_the_chosen_one() {
    let game = Script::new(unfinished_world("a").unwrap(), rates());
    assert_eq!(game.rooms().iter().len(), 1);
    let things = Vec::from_iter(game.world().entities.iter().map(|it| &it.state));
    assert_eq!(things, [&Thing::Flag; 0], "there is no gate and no border");
    let error = unfinished_world("b").err().unwrap();
    assert!(error.ends_with("no safe place to start"), "{error}");
}

#[test]
fn the_last_word_of_a_name_makes_water_and_ladders() {
    let world = unfinished_world("a").unwrap();
    let tiles = [1, 2].map(|x| world.terrain.tile([x, 0]));
    assert_eq!(tiles, [Some(tile::WATER), Some(tile::LADDER)]);
}

#[test]
fn no_vigour_from_a_server_makes_a_step_panic() {
    for vigour in [f32::NAN, f32::INFINITY, f32::MAX, 1e30] {
        let mut game = Script::new(built_in(), rates());
        let ada = game.join("Ada");
        Turn(&mut game, ada).hold("", |it| it.body().on_floor());
        game.world_mut().global.vigour = vigour;
        for held in ["", "right", "jump throw"].repeat(3) {
            game.hold(ada, keys(held), Duration::ZERO);
            game.tick();
        }
        assert!(game.world().entities.player(ada).is_some());
    }
}
