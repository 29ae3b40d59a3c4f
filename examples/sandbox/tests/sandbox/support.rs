use std::time::Duration;

use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Identity, Rates, Secret, Server, TileMap, World};
use tilewire_sandbox::{Action, Block, Event, Item, Miner, SLOTS, Sandbox};

pub(crate) type Match = Harness<Sandbox>;

/// The lowest row above the meadow's ground.
pub(crate) const FEET: i32 = 8;

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn rates() -> Rates {
    Rates::new(40, 40, 40).unwrap()
}

/// Flat grass on stone and coal, with a tree of six tiles wherever a player can start.
pub(crate) fn meadow() -> World<Sandbox> {
    let mut map = TileMap::new([64, 32], 2).unwrap();
    map.fill(0..64, 0..FEET - 2, Block::CoalOre);
    map.fill(0..64, FEET - 2..FEET - 1, Block::Stone);
    map.fill(0..64, FEET - 1..FEET, Block::Grass);
    map.fill(29..36, FEET..FEET + 6, Block::Trunk);
    World::new(Sandbox, map)
}

pub(crate) fn claim(name: &str) -> Identity {
    Identity::new(name).with_secret(Secret::from_bytes([7; 32]))
}

/// A match with no enemies, over slow links, once these players are in it.
pub(crate) fn start<const N: usize>(
    mut server: Server<Sandbox>,
    names: [&str; N],
) -> (Match, [Seat; N]) {
    server.command("enemies 0").unwrap();
    let mut game = Harness::new(server)
        .with_frame_rate(60)
        .with_lag(ms(80), ms(10));
    let seats = names.map(|name| game.join(claim(name)));
    game.run(ms(600));
    (game, seats)
}

pub(crate) fn on_meadow<const N: usize>(names: [&str; N]) -> (Match, [Seat; N]) {
    start(Server::new(meadow(), rates()), names)
}

pub(crate) fn miner(game: &Match, seat: Seat) -> &Miner {
    &game.entity(seat).player().unwrap().owned
}

pub(crate) fn slot_of(game: &Match, seat: Seat, item: Item) -> u8 {
    let inventory = &miner(game, seat).inventory;
    let has_it = |&slot: &u8| inventory.get(slot).is_some_and(|stack| stack.item == item);
    (0..SLOTS).find(has_it).unwrap()
}

/// The tile that is so far from the one with a player's feet.
pub(crate) fn beside(game: &Match, seat: Seat, [x, y]: [i32; 2]) -> [i32; 2] {
    let feet = game.entity(seat).body.position().tile();
    [feet.x + x, feet.y + y]
}

pub(crate) fn tile(game: &mut Match, tile: [i32; 2]) -> Block {
    game.server().world().terrain.tile(tile).unwrap()
}

pub(crate) fn swing_at(game: &mut Match, seat: Seat, aim: [i32; 2]) {
    let input = game.input_mut(seat);
    (input.swing, input.aim) = (true, aim);
}

/// Fells the tree at the player's feet, and waits for the wood.
pub(crate) fn fell_tree(game: &mut Match, seat: Seat) {
    swing_at(game, seat, beside(game, seat, [0, 0]));
    game.run(ms(3000));
    game.input_mut(seat).swing = false;
}

/// Whether the server carries the action out.
pub(crate) fn try_to(game: &mut Match, seat: Seat, action: Action) -> bool {
    game.client_mut(seat).act(action).unwrap();
    game.run(ms(300));
    let is_denial = |event: &ClientEvent<Sandbox>| matches!(event, ClientEvent::Denied(_));
    !game.take_events(seat).iter().any(is_denial)
}

pub(crate) fn events(game: &mut Match, seat: Seat) -> Vec<Event> {
    let of_the_game = |event| match event {
        ClientEvent::Game(event) => Some(event),
        _ => None,
    };
    let events = game.take_events(seat).into_iter();
    events.filter_map(of_the_game).collect()
}
