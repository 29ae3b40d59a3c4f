use tilewire::{EntityId, collide::Position};
use tilewire_sandbox::{Event, Item, MAX_HEALTH, Thing};

use crate::support::*;

fn enemies(game: &mut Match) -> Vec<(EntityId, Position)> {
    let entities = game.server().world().entities.iter();
    let enemies = entities.filter(|entity| matches!(entity.state, Thing::Enemy(_)));
    enemies.map(|it| (it.id(), it.body.position())).collect()
}

#[test]
fn as_many_enemies_as_were_asked_for_stay_alive_and_move() {
    let (mut game, []) = on_meadow([]);
    game.server_mut().command("enemies 50").unwrap();
    game.run(ms(15_000));
    let mut still = enemies(&mut game);
    assert_eq!(still.len(), 50);
    game.run_until(ms(2000), |game| {
        let now = enemies(game);
        still.retain(|enemy| now.contains(enemy));
        still.is_empty()
    });
    game.server_mut().command("enemies 5").unwrap();
    game.run(ms(100));
    assert_eq!(enemies(&mut game).len(), 5);
}

#[test]
fn enemies_near_a_player_stay_when_their_number_is_no_longer_fixed() {
    let (mut game, [_]) = on_meadow(["ann"]);
    game.server_mut().command("enemies 5").unwrap();
    game.run(ms(12_000));
    game.server_mut().command("enemies").unwrap();
    game.run(ms(12_000));
    assert!(enemies(&mut game).len() >= 5);
}

#[test]
fn by_default_enemies_come_to_players_and_leave_with_them() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    game.server_mut().command("enemies").unwrap();
    game.run_until(ms(60_000), |game| !enemies(game).is_empty());
    game.client_mut(ann).quit();
    game.run(ms(11_000));
    assert_eq!(enemies(&mut game), []);
}

#[test]
fn a_player_is_killed_and_respawns_with_its_things() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    let home = beside(&game, ann, [0, 0]);
    fell_tree(&mut game, ann);
    game.server_mut().command("enemies 20").unwrap();
    game.run_until(ms(60_000), |game| !miner(game, ann).is_alive());
    game.server_mut().command("enemies 0").unwrap();
    game.run(ms(2900));
    assert!(events(&mut game, ann).contains(&Event::Died { name: "ann".into() }));
    assert_eq!(miner(&game, ann).health, 0);
    game.run(ms(300));
    assert_eq!(miner(&game, ann).health, MAX_HEALTH);
    assert_eq!(beside(&game, ann, [0, 0]), home);
    assert_eq!(miner(&game, ann).inventory.count(Item::Wood), 6);
}

#[test]
fn swinging_kills_an_enemy() {
    let (mut game, [ann]) = on_meadow(["ann"]);
    game.server_mut().command("enemies 1").unwrap();
    game.run(ms(100));
    let [(slime, _)] = enemies(&mut game)[..] else {
        panic!("there is not one enemy");
    };
    game.run_until(ms(60_000), |game| {
        let (id, at) = enemies(game)[0];
        let ahead = at.tile().x - beside(game, ann, [0, 0])[0];
        swing_at(game, ann, [at.tile().x, 31]);
        (game.input_mut(ann).left, game.input_mut(ann).right) = (ahead < -2, ahead > 2);
        id != slime
    });
}
