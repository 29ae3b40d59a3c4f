//! A game whose types have changed since its files were written.

use std::marker::PhantomData;
use std::path::Path;

use tilewire::testing::Harness;
use tilewire::{
    Aabb, Body, Data, Decode, Encode, Entity, FileError, Game, OldValue, PlayerContext, Rates,
    Replay, Server, Shape, StateKind, TileMap, World,
};

use crate::support::*;

/// A game of nothing but its global state and its input.
#[derive(Clone, Default)]
struct Typed<Global, Input = (), const VERSION: u32 = 1> {
    converts: bool,
    types: PhantomData<(Global, Input)>,
}

impl<G: Data + Default, I: Data + Default, const V: u32> Game for Typed<G, I, V> {
    const NAME: &str = "typed";
    const DATA_VERSION: u32 = V;

    type Tile = u8;
    type Input = I;
    type Action = ();
    type Event = ();
    type Entity = ();
    type View = ();
    type Owned = ();
    type Global = G;
    type ServerOnly = ();

    fn shape(&self, _: u8) -> Shape {
        Shape::EMPTY
    }

    fn keys(_: &mut I) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), ()) {
        (
            Body::new(Aabb::from_tiles(1.0, 1.0, 1.0, 1.0).unwrap()),
            (),
            (),
        )
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, _: &mut PlayerContext<'_, Self>, _: &I) {}

    fn migrate(&self, old: &mut OldValue) -> Result<(), Box<dyn std::error::Error>> {
        if self.converts && old.kind() == StateKind::Global {
            old.convert(|old: Purse| Floating {
                gold: old.gold as f32,
                mood: old.mood,
            })?;
        }
        Ok(())
    }
}

#[derive(Clone, Default, Encode, Decode)]
struct Purse {
    gold: u32,
    mood: Mood,
}

#[derive(Clone, Default, Encode, Decode)]
enum Mood {
    #[default]
    Calm,
}

#[derive(Clone, Default, Encode, Decode)]
struct Floating {
    gold: f32,
    mood: Mood,
}

#[derive(Clone, Default, Encode, Decode)]
struct Renamed {
    coins: u32,
    #[wire(skip)]
    cache: u8,
    temper: Temper,
}

#[derive(Clone, Default, Encode, Decode)]
enum Temper {
    #[default]
    Quiet,
    Appended(u8),
}

fn world<G: Game>(game: G) -> World<G> {
    World::new(game, TileMap::new([8, 8], 1).unwrap())
}

fn reopen<G: Game>(game: G, folder: &Path) -> Result<G::Global, FileError> {
    let server = Server::open(game, folder, Rates::default(), |_| panic!("it exists"))?;
    Ok(server.world().global.clone())
}

fn saved_purse() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let create = |game: Typed<Purse>| {
        let mut world = world(game);
        world.global.gold = 500;
        world
    };
    Server::open(Typed::default(), folder.path(), Rates::default(), create).unwrap();
    folder
}

#[test]
fn a_changed_type_is_refused_until_a_migration_converts_it() {
    let folder = saved_purse();
    let error = reopen(Typed::<Floating>::default(), folder.path())
        .err()
        .unwrap()
        .to_string();
    for part in [
        "global state",
        "gold: u32 became f32",
        "raise `Game::DATA_VERSION`",
    ] {
        assert!(error.contains(part), "{error}");
    }
    let mut raised = Typed::<Floating, (), 2>::default();
    let error = reopen(raised.clone(), folder.path())
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.ends_with("`Game::migrate` does not convert it"),
        "{error}"
    );
    raised.converts = true;
    assert_eq!(reopen(raised, folder.path()).unwrap().gold, 500.0);
}

#[test]
fn renames_skipped_fields_appended_variants_and_another_input_still_open() {
    let renamed = reopen(Typed::<Renamed, bool>::default(), saved_purse().path()).unwrap();
    assert_eq!((renamed.coins, renamed.cache), (500, 0));
}

#[test]
fn a_replay_whose_inputs_have_changed_says_why_it_shows_only_keyframes() {
    let mut harness = Harness::new(Server::new(
        world(Typed::<(), u32>::default()),
        Rates::default(),
    ));
    harness.join("ann");
    harness.run(ms(200));
    harness.server_mut().stop().unwrap();
    let bytes = harness.replay().as_bytes().to_vec();

    let replay = Replay::from_bytes(Typed::<(), f32>::default(), bytes).unwrap();
    assert!(!replay.can_simulate());
    let why = replay.why_not_simulated().unwrap();
    assert!(why.ends_with("u32 became f32"), "{why}");
    assert!(replay.verify().unwrap_err().to_string().ends_with(why));
    assert_eq!(replay.world_at(5).unwrap().clock().tick(), 0);
    let mut client = tilewire::Client::replay(&replay);
    client.update(ms(300), 0.0);
    assert_eq!(client.players().len(), 1);
}

#[test]
fn a_replay_of_an_earlier_data_version_verifies_by_its_keyframes() {
    let mut world = world(Typed::<Purse>::default());
    world.global.gold = 500;
    let mut harness = Harness::new(Server::new(world, Rates::default()));
    harness.run(ms(200));
    let game = Typed::<Floating, (), 2> {
        converts: true,
        types: PhantomData,
    };
    let migrated = |harness: &Harness<_>| {
        Replay::from_bytes(game.clone(), harness.replay().as_bytes().to_vec()).unwrap()
    };
    assert!(
        migrated(&harness).verify().is_err(),
        "there is nothing to compare yet"
    );
    harness.server_mut().stop().unwrap();
    let replay = migrated(&harness);
    replay.verify().unwrap();
    let world = replay.world_at(5).unwrap();
    assert_eq!((world.clock().tick(), world.global.gold), (5, 500.0));
}
