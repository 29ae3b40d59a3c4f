//! What passes between rooms, tick by tick.

use tilewire::testing::Script;
use tilewire::{PlayerId, RoomError, Rooms, World};

use super::tower::{Action, Event, MAIN, SPAWN_X, Thing, Tower, at, door, script};

fn room<'a>(script: &'a Script<Tower>, name: &str) -> &'a World<Tower> {
    script.rooms().get(name).unwrap()
}

/// A player's room, x and count.
fn state(script: &Script<Tower>, player: PlayerId) -> (&str, f64, u32) {
    let world = script.rooms().of_player(player).unwrap();
    let entity = world.entities.player(player).unwrap();
    let [x, _] = entity.body.position().to_tiles();
    (world.room(), x, entity.player().unwrap().owned)
}

fn act(script: &mut Script<Tower>, player: PlayerId, actions: &[Action]) {
    for action in actions {
        script.act(player, action.clone());
    }
    script.tick();
}

#[test]
fn a_player_takes_its_state_through_a_door_and_each_room_runs_its_hook() {
    let mut script = script();
    let ann = script.join("ann");
    act(&mut script, ann, &[Action::Count, door("cave", 700.0)]);
    assert_eq!(state(&script, ann), ("cave", 700.0, 1));
    assert!(script.world().entities.player(ann).is_none());
    let expected = [
        Event::Hello("main".into()),
        Event::Counted(1),
        Event::Goodbye("main".into()),
        Event::Hello("cave".into()),
    ];
    assert_eq!(script.take_events(), expected);

    act(&mut script, ann, &[door("cave", 30.0)]);
    assert_eq!(state(&script, ann), ("cave", 30.0, 1));
    assert_eq!(script.take_events(), [], "within a room it only moves");
}

#[test]
fn players_take_turns_in_the_order_of_joining_the_game() {
    let mut script = script();
    let players = ["ann", "bob", "cy"].map(|name| script.join(name));
    for player in players.into_iter().rev() {
        act(&mut script, player, &[door("cave", 50.0)]);
    }
    let listed = room(&script, "cave").entities.players();
    assert!(listed.map(|it| it.player().unwrap().id()).eq(players));
    assert!(script.join("di") > players[2]);
}

#[test]
fn an_empty_room_sleeps_until_it_is_changed_and_then_has_the_time_of_the_others() {
    let mut script = script();
    let ann = script.join("ann");
    (0..10).for_each(|_| drop(script.tick()));
    assert_eq!(room(&script, "cave").global.ticks, 1);
    assert!(!script.rooms().is_awake("cave"));

    act(&mut script, ann, &[Action::StuckLever("cave".into())]);
    assert!(!room(&script, "cave").global.is_open, "it was refused");
    act(&mut script, ann, &[Action::Lever("cave".into())]);
    assert!(room(&script, "cave").global.is_open);
    assert_eq!(room(&script, "cave").clock(), script.world().clock());

    let cave = script.rooms_mut().get_mut("cave").unwrap();
    cave.global.busy_ticks = 5;
    (0..10).for_each(|_| drop(script.tick()));
    assert_eq!(room(&script, "cave").global.ticks, 5);
}

#[test]
fn a_change_to_a_sleeping_room_changes_the_hash() {
    let hash_after = |open: Option<&str>| {
        let mut script = script();
        script.command("add attic 100").unwrap();
        script.tick();
        script.rooms().state_hash().unwrap();
        for name in ["attic", "cave"] {
            let world = script.rooms_mut().get_mut(name).unwrap();
            world.global.is_open = Some(name) == open;
        }
        script.tick();
        script.rooms().state_hash().unwrap()
    };
    let [none, attic, cave] = [None, Some("attic"), Some("cave")].map(hash_after);
    assert!(none != attic && none != cave && attic != cave);
    assert_eq!(none, hash_after(None));
}

#[test]
fn any_entity_can_move() {
    let mut script = script();
    let id = script.world().entities.iter().next().unwrap().id();
    let rooms = script.rooms_mut();
    let moved = rooms.move_entity("main", id, "cave", at(400.0)).unwrap();
    let again = rooms.move_entity("main", id, "cave", at(400.0));
    assert_eq!(again, Err(RoomError::NoSuchEntity(id)));
    assert_eq!(script.world().entities.iter().count(), 0);
    let entity = room(&script, "cave").entities.get(moved).unwrap();
    assert_eq!(entity.state, Thing::Crate(MAIN[1]));
    assert_eq!(entity.body.position(), at(400.0));
}

#[test]
fn a_removed_room_loses_no_player_present_or_away() {
    let mut script = script();
    let [ann, bob] = ["ann", "bob"].map(|name| script.join(name));
    for player in [ann, bob] {
        act(&mut script, player, &[Action::Count, door("cave", 700.0)]);
    }
    script.leave(bob);
    script.command_in("cave", "remove cave").unwrap();
    assert_eq!(script.rooms().iter().len(), 1);
    let bob = script.join("bob");
    for player in [ann, bob] {
        assert_eq!(state(&script, player), ("main", SPAWN_X, 1));
    }
}

#[test]
fn the_game_chooses_a_newcomers_room() {
    let mut script = script();
    let [hermit, stray] = ["hermit", "stray"].map(|name| script.join(name));
    assert_eq!(state(&script, stray).0, "main");
    assert_eq!(state(&script, hermit).0, "hut");

    act(&mut script, hermit, &[Action::Count, door("cave", 700.0)]);
    script.leave(hermit);
    let hermit = script.join("hermit");
    assert_eq!(state(&script, hermit), ("hut", SPAWN_X, 1));
    assert_eq!(room(&script, "cave").absent_players().count(), 0);
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let mut script = script();
    let ann = script.join("ann");
    act(&mut script, ann, &[door("attic", 5.0)]);
    assert_eq!(state(&script, ann), ("main", SPAWN_X, 0));
    for (line, error) in [
        ("add cave 40", "there is a room \"cave\" already"),
        ("remove attic", "there is no room \"attic\""),
        ("remove main", "the main room cannot be removed"),
        (
            "add \"\" 40",
            "a room's name has 1 to 255 bytes of printable text, unlike \"\"",
        ),
    ] {
        assert_eq!(script.command(line).unwrap_err().to_string(), error);
    }
    assert_eq!(script.rooms().iter().len(), 2);
}

#[test]
fn errands_without_end_do_not_hang_the_tick() {
    fn again(rooms: &mut Rooms<Tower>) -> Result<(), RoomError> {
        let cave = rooms.get_mut("cave")?;
        cave.global.visitors += 1;
        cave.with_rooms(again);
        Ok(())
    }
    let mut script = script();
    script.world_mut().with_rooms(again);
    script.tick();
    script.tick();
    assert_eq!(room(&script, "cave").global.visitors, 64);
}
