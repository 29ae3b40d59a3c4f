use std::collections::BTreeSet;

use tilewire::Game;
use tilewire::testing::Seat;
use tilewire_sandbox::{Action, Block, CRACK_STAGES, Event, Item, Pickaxe, RECIPES, Sandbox, View};

use crate::support::*;

fn craft(game: &mut Match, seat: Seat, item: Item) -> bool {
    let recipe = RECIPES.iter().position(|recipe| recipe.makes.item == item);
    try_to(game, seat, Action::Craft(recipe.unwrap() as u8))
}

fn place(game: &mut Match, seat: Seat, block: Block, tile: [i32; 2]) -> bool {
    let slot = slot_of(game, seat, Item::Block(block));
    try_to(game, seat, Action::Place { slot, tile })
}

fn ticks_to_dig(game: &mut Match, seat: Seat, target: [i32; 2]) -> usize {
    swing_at(game, seat, target);
    let mut ticks = BTreeSet::new();
    game.run_until(ms(5000), |game| {
        let world = game.server().world();
        let miner = world.entities.players().next().unwrap();
        if matches!(Sandbox.view(miner), View::Miner(m) if m.crack.is_some()) {
            ticks.insert(world.clock().tick());
        }
        tile(game, target) == Block::Air
    });
    ticks.len() + 1
}

#[test]
fn a_pickaxe_halves_the_time_to_dig() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    fell_tree(&mut game, ann);
    let [first, second] = [-2, 3].map(|x| beside(&game, ann, [x, -2]));
    assert!((64..=65).contains(&ticks_to_dig(&mut game, ann, first)));
    assert!(craft(&mut game, ann, Item::Pickaxe(Pickaxe::Wooden)));
    assert!((32..=33).contains(&ticks_to_dig(&mut game, ann, second)));
}

#[test]
fn another_player_sees_every_stage_of_the_cracks() {
    let (mut game, [ann, bob]) = on_meadow(["ann", "bob"]);
    let (target, digger) = (beside(&game, ann, [2, -2]), game.entity(ann).id());
    swing_at(&mut game, ann, target);
    let mut seen = Vec::new();
    game.run_until(ms(3000), |game| {
        if let View::Miner(view) = game.client(bob).entity(digger).unwrap().view {
            seen.extend(view.crack.map(|crack| (crack.tile, crack.stage)));
        }
        game.client(bob).tiles().get(target) == Some(Block::Air)
    });
    seen.dedup();
    assert_eq!(
        seen,
        Vec::from_iter((0..CRACK_STAGES).map(|stage| (target, stage)))
    );
}

#[test]
fn nothing_is_dug_out_of_reach() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    let far = beside(&game, ann, [7, -1]);
    for aim in [far, [i32::MAX, i32::MIN]] {
        swing_at(&mut game, ann, aim);
        game.run(ms(1500));
    }
    assert_eq!(tile(&mut game, far), Block::Grass);
}

#[test]
fn a_felled_tree_is_picked_up_and_can_be_thrown_down_again() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    fell_tree(&mut game, ann);
    assert_eq!(miner(&game, ann).inventory.count(Item::Wood), 6);
    assert!(!try_to(&mut game, ann, Action::Drop { slot: 0, count: 7 }));
    assert!(!try_to(&mut game, ann, Action::Drop { slot: 0, count: 0 }));
    assert!(try_to(&mut game, ann, Action::Drop { slot: 0, count: 4 }));
    game.run(ms(3000));
    assert_eq!(miner(&game, ann).inventory.count(Item::Wood), 2);
    let mut seen = game.client(ann).entities();
    let drop = seen.find(|seen| *seen.view == View::Drop(Item::Wood));
    assert_eq!(drop.unwrap().position[1], f64::from(FEET));
}

#[test]
fn placing_needs_reach_stock_support_and_free_space() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    fell_tree(&mut game, ann);
    assert!(craft(&mut game, ann, Item::Block(Block::Planks)));
    let bob = game.join("bob");
    game.run(ms(600));
    // Both end beyond the trees, ann three tiles short of bob.
    for (seat, x) in [(bob, 42), (ann, 39)] {
        game.input_mut(seat).right = true;
        game.run_until(ms(3000), |game| beside(game, seat, [0, 0])[0] >= x);
        game.input_mut(seat).right = false;
    }
    game.run(ms(600));

    let [free, own, ground, floating, far] =
        [[-2, 0], [0, 0], [-2, -1], [-1, 3], [8, 0]].map(|offset| beside(&game, ann, offset));
    for refused in [own, ground, floating, far, beside(&game, bob, [0, 0])] {
        assert!(
            !place(&mut game, ann, Block::Planks, refused),
            "{refused:?}"
        );
    }
    for slot in [slot_of(&game, ann, Item::Wood), 8, 255] {
        assert!(!try_to(&mut game, ann, Action::Place { slot, tile: free }));
    }
    assert!(place(&mut game, ann, Block::Planks, free));
    assert_eq!(game.client(bob).tiles().get(free), Some(Block::Planks));
    assert_eq!(
        miner(&game, ann)
            .inventory
            .count(Item::Block(Block::Planks)),
        3
    );
    game.assert_converged();
}

#[test]
fn a_platform_is_jumped_through_stood_on_and_dropped_through() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    fell_tree(&mut game, ann);
    assert!(craft(&mut game, ann, Item::Block(Block::Planks)));
    assert!(craft(&mut game, ann, Item::Block(Block::Platform)));
    for y in [0, 1] {
        let tile = beside(&game, ann, [0, y]);
        assert!(place(&mut game, ann, Block::Platform, tile));
    }
    game.input_mut(ann).jump = true;
    game.run(ms(400));
    game.input_mut(ann).jump = false;
    game.run(ms(1000));
    assert_eq!(beside(&game, ann, [0, 0])[1], FEET + 2);
    game.input_mut(ann).down = true;
    game.run(ms(1000));
    assert_eq!(beside(&game, ann, [0, 0])[1], FEET);
}

#[test]
fn crafting_needs_the_ingredients() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    fell_tree(&mut game, ann);
    assert!(!craft(&mut game, ann, Item::Pickaxe(Pickaxe::Stone)));
    assert!(!try_to(&mut game, ann, Action::Craft(200)));
    assert_eq!(miner(&game, ann).inventory.count(Item::Wood), 6);
}

#[test]
fn chat_reaches_everyone_without_control_characters() {
    let (mut game, [ann, bob]) = on_meadow(["ann", "bob"]);
    assert!(!try_to(&mut game, ann, Action::Chat("x".repeat(201))));
    assert!(try_to(&mut game, ann, Action::Chat("hi\n\x1b[2J".into())));
    let (name, text) = ("ann".into(), "hi\u{fffd}\u{fffd}[2J".into());
    assert_eq!(events(&mut game, bob), [Event::Chat { name, text }]);
}
