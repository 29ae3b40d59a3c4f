use tilewire::testing::Harness;
use tilewire::{Server, TileMap};
use tilewire_kit::game::Bot as _;
use tilewire_sandbox::{Block, Bot, Item, Sandbox, WALL_LAYER, WorldSize, generate};

use crate::support::*;

fn map(size: &str, seed: u64) -> TileMap<Block> {
    let world = generate(size.parse().unwrap(), seed, |_| {});
    world.terrain.tiles().clone()
}

#[test]
fn a_seed_always_gives_the_same_world() {
    assert_eq!(map("200x100", 1).hash(), 4_824_896_978_890_425_411);
    assert_ne!(map("200x100", 2).hash(), map("200x100", 1).hash());
}

#[test]
fn every_world_has_mountains_caves_ore_trees_and_walls() {
    for seed in 0..4 {
        assert_has_everything(&map("600x360", seed));
    }
}

fn assert_has_everything(map: &TileMap<Block>) {
    let tiles = || (0..600).flat_map(|x| (0..360).map(move |y| [x, y]));
    for block in &Block::ALL[..=Block::Treetop as usize] {
        assert!(
            tiles().any(|tile| map.get(tile) == Some(*block)),
            "no {block:?}"
        );
    }
    let behind_air = |&tile: &_| map.get(tile) == Some(Block::Air);
    let caves = tiles()
        .filter(behind_air)
        .filter(|&tile| map.get_on(WALL_LAYER, tile) != Some(Block::Air));
    assert!(caves.count() > 10_000);
    let surface = |x| {
        (0..360)
            .rfind(|&y| map.get([x, y]).unwrap().is_solid())
            .unwrap()
    };
    assert!((0..600).map(surface).max().unwrap() > surface(300) + 30);
}

#[test]
fn progress_rises_to_one_at_the_smallest_size_too() {
    let mut steps = Vec::new();
    generate("32x32".parse().unwrap(), 0, |done| steps.push(done));
    assert!(steps.len() > 10 && steps.is_sorted() && steps.last() == Some(&1.0));
}

#[test]
fn a_bad_size_says_what_is_wrong() {
    let error = |text: &str| text.parse::<WorldSize>().unwrap_err();
    assert_eq!(error("400"), "expected WIDTHxHEIGHT, such as 1600x400");
    assert_eq!(error("0x400"), "the width is a number from 32 to 20000");
    assert_eq!(error("400x99999"), "the height is a number from 32 to 5000");
}

#[test]
fn a_folder_is_reopened_with_its_tiles_players_and_time() {
    let parent = tempfile::tempdir().unwrap();
    let open = || Server::open(Sandbox, parent.path().join("new"), rates(), |_| meadow()).unwrap();
    let (mut game, [ann]) = start(open(), ["ann"]);
    fell_tree(&mut game, ann);
    game.server_mut().command("time 20").unwrap();
    let stump = beside(&game, ann, [0, 0]);
    drop(game);

    let (mut game, [ann]) = start(open(), ["ann"]);
    assert_eq!(beside(&game, ann, [0, 0]), stump);
    assert_eq!(tile(&mut game, stump), Block::Air);
    assert_eq!(miner(&game, ann).inventory.count(Item::Wood), 6);
    assert_eq!(game.server_mut().command("time").unwrap(), "20:00");
}

#[test]
fn a_match_of_bots_is_deterministic() {
    let mut server = Server::new(generate("96x64".parse().unwrap(), 3, |_| {}), rates());
    let before = server.world().terrain.tiles().hash();
    server.command("spread-spawns on").unwrap();
    let mut game = Harness::new(server)
        .with_frame_rate(30)
        .with_lag(ms(80), ms(10));
    let mut bots = [1, 2, 3].map(|seed| (game.join(&*format!("bot{seed}")), Bot::new(seed)));
    for command in ["time 22", "enemies 8"] {
        game.server_mut().command(command).unwrap();
        for _ in 0..300 {
            for (seat, bot) in &mut bots {
                *game.input_mut(*seat) = bot.think(game.client_mut(*seat), ms(33));
            }
            game.frame();
        }
    }
    assert_ne!(game.server().world().terrain.tiles().hash(), before);
    game.server_mut().stop().unwrap();
    game.replay().verify().unwrap();
    game.replay().check_determinism().unwrap();
}
