use tilewire::testing::Script;
use tilewire::{Entity, Rates, World};
use tilewire_arena::{Arena, BUILT_IN_LEVEL, Layout, change_level};
use tilewire_kit::Level;

fn world(text: &str, max_matches: Option<u16>) -> World<Arena> {
    let level = Level::from_text("arena", text).unwrap();
    let mut world = Layout::of(&level).into_world(&level);
    world.server_only.max_matches = max_matches;
    world
}

fn with_players(count: usize, max_matches: Option<u16>) -> Script<Arena> {
    let mut script = Script::new(world(BUILT_IN_LEVEL, max_matches), Rates::default());
    for number in 0..count {
        script.join(&number.to_string());
    }
    script
}

/// The lines on each match's scoreboard.
fn sizes(script: &Script<Arena>) -> Vec<usize> {
    let size = |world: &World<Arena>| world.global.scoreboard.ranking().len();
    script.rooms().iter().map(size).collect()
}

#[test]
fn matches_fill_one_by_one_and_end_with_their_last_player() {
    assert_eq!(sizes(&with_players(12, None)), [12]);
    assert_eq!(sizes(&with_players(18, Some(2))), [9, 9]);
    let mut script = with_players(16, Some(4));
    assert_eq!(sizes(&script), [8, 8]);
    let last = script.join("last");
    assert_eq!(sizes(&script), [8, 8, 1]);
    let pickups = |world: &World<Arena>| {
        world
            .entities
            .iter()
            .filter(|it| it.player().is_none())
            .count()
    };
    assert!(
        script
            .rooms()
            .iter()
            .all(|it| pickups(it) == pickups(script.world()))
    );
    script.leave(last);
    assert_eq!(sizes(&script), [8, 8]);

    let first = script.world().entities.players().next().unwrap();
    script.leave(first.player().unwrap().id());
    script.join("another");
    script.join("0");
    assert_eq!(sizes(&script), [8, 8, 1], "its old match is full");
}

#[test]
fn a_new_level_reaches_every_match_and_those_that_start_later() {
    let mut script = with_players(16, Some(3));
    for player in script
        .world_mut()
        .entities
        .iter_mut()
        .filter_map(Entity::player_mut)
    {
        player.owned.slugs = 0;
    }
    let small = world("........\n........\n..#.....", None);
    change_level(script.rooms_mut(), small).unwrap();
    script.tick();
    script.join("last");
    assert_eq!(sizes(&script), [8, 8, 1]);
    for world in script.rooms().iter() {
        let [width, _] = world.terrain.tiles().size();
        assert_eq!(width, 8);
        let mut players = world.entities.players().filter_map(Entity::player);
        assert!(players.all(|it| it.owned.slugs > 0 && it.owned.respawn_at.is_none()));
        let mut players = world.entities.players();
        assert!(players.all(|it| it.body.position().to_tiles()[0] < 8.0));
    }
}
