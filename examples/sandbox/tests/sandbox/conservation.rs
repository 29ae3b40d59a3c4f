//! Whatever players and the server do, the world holds the same raw materials.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use tilewire::testing::Seat;
use tilewire::{Server, World};
use tilewire_sandbox::{Action, Item, RECIPES, Sandbox, Stack, Thing};

use crate::support::*;

const NAMES: [&str; 2] = ["ann", "bob"];

#[derive(Clone, Debug)]
enum Step {
    Dig([i32; 2]),
    Walk {
        left: bool,
    },
    Place(u8, [i32; 2]),
    Act(Action),
    /// Leaves with its last actions still on their way, and comes back.
    Reconnect,
    Restart,
    /// The server starts again from a save that was made in mid-game.
    Crash,
}

fn steps() -> impl Strategy<Value = Step> {
    let (slot, offset) = (|| 0..4u8, || [-2..3, -2..2]);
    prop_oneof![
        4 => offset().prop_map(Step::Dig),
        2 => any::<bool>().prop_map(|left| Step::Walk { left }),
        5 => (slot(), offset()).prop_map(|(slot, offset)| Step::Place(slot, offset)),
        4 => (slot(), 0..4u16).prop_map(|(slot, count)| Step::Act(Action::Drop { slot, count })),
        3 => (slot(), slot()).prop_map(|(from, to)| Step::Act(Action::Rearrange { from, to })),
        5 => (0..7u8).prop_map(|recipe| Step::Act(Action::Craft(recipe))),
        2 => Just(Step::Reconnect),
        1 => Just(Step::Restart),
        1 => Just(Step::Crash),
    ]
}

/// Every recipe makes a power of two, so these sums are exact.
fn add_raw(totals: &mut BTreeMap<Item, f64>, item: Item, count: f64) {
    let Some(recipe) = RECIPES.iter().find(|recipe| recipe.makes.item == item) else {
        return *totals.entry(item).or_default() += count;
    };
    for need in recipe.needs {
        let each = f64::from(need.count) / f64::from(recipe.makes.count);
        add_raw(totals, need.item, count * each);
    }
}

/// All that is in tiles, on the ground and in inventories, as what it was made from.
fn raw_materials(world: &World<Sandbox>) -> BTreeMap<Item, f64> {
    let [width, height] = world.terrain.tiles().size();
    let tiles = (0..width).flat_map(|x| (0..height).map(move |y| [x, y]));
    let built = tiles.filter_map(|tile| Some(world.terrain.tile(tile)?.item()?.times(1)));
    let dropped = world.entities.iter().filter_map(|it| match &it.state {
        Thing::Drop(drop) => Some(drop.stack),
        _ => None,
    });
    let players = world.entities.iter().filter_map(|entity| entity.player());
    let carried = players.flat_map(|player| player.owned.inventory.stacks());
    let mut totals = BTreeMap::new();
    for Stack { item, count } in built.chain(dropped).chain(carried) {
        add_raw(&mut totals, item, count.into());
    }
    totals
}

struct Run {
    game: Match,
    seats: [Seat; 2],
    folder: TempDir,
}

impl Run {
    fn open(folder: TempDir) -> Self {
        let server = Server::open(Sandbox, &folder, rates(), |_| meadow()).unwrap();
        let (game, seats) = start(server, NAMES);
        Self {
            game,
            seats,
            folder,
        }
    }

    fn take(mut self, player: usize, step: Step) -> Self {
        let (game, seat) = (&mut self.game, self.seats[player]);
        match step {
            Step::Dig(offset) => swing_at(game, seat, beside(game, seat, offset)),
            Step::Walk { left } => {
                (game.input_mut(seat).left, game.input_mut(seat).right) = (left, false)
            }
            Step::Place(slot, offset) => {
                let tile = beside(game, seat, offset);
                game.client_mut(seat)
                    .act(Action::Place { slot, tile })
                    .unwrap();
            }
            Step::Act(action) => game.client_mut(seat).act(action).unwrap(),
            Step::Reconnect => {
                game.client_mut(seat).quit();
                game.run(ms(150));
                self.seats[player] = game.join(claim(NAMES[player]));
                game.run(ms(600));
            }
            Step::Restart => {
                game.server_mut().stop().unwrap();
                return Self::open(self.folder);
            }
            Step::Crash => {
                game.server_mut().save().unwrap();
                let copy = tempfile::tempdir().unwrap();
                let [from, to] = [&self.folder, &copy].map(|dir| dir.path().join("world.save"));
                fs::copy(from, to).unwrap();
                return Self::open(copy);
            }
        }
        self
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_item_is_duplicated_or_lost(
        script in prop::collection::vec((0..2usize, steps(), 0..4usize), 40..60),
    ) {
        let expected = raw_materials(&meadow());
        let mut run = Run::open(tempfile::tempdir().unwrap());
        for seat in run.seats {
            fell_tree(&mut run.game, seat);
        }
        for (player, step, wait) in script {
            run = run.take(player, step);
            run.game.run(ms([0, 40, 200, 900][wait]));
            prop_assert_eq!(&raw_materials(run.game.server().world()), &expected);
        }
    }
}
