use tilewire_sandbox::TimeOfDay;

use crate::support::*;

#[test]
fn time_takes_three_spellings_and_reaches_every_client() {
    let (mut game, seats) = on_meadow(["ann", "bob"]);
    for line in ["time 9.5", "time 9,5", "  TIME  9:30\r\n"] {
        assert_eq!(game.server_mut().command("time 24").unwrap(), "00:00");
        game.run(ms(300));
        assert_eq!(game.server_mut().command(line).unwrap(), "09:30");
        game.run(ms(300));
        for seat in seats {
            let client = game.client(seat);
            let time: TimeOfDay = client.global().at(client.clock().unwrap().time());
            assert_eq!(time.to_string(), "09:30");
        }
    }
    game.run(ms(5000));
    assert_eq!(game.server_mut().command("time").unwrap(), "09:36");
}

#[test]
fn a_bad_time_is_answered_with_the_range() {
    let (mut game, []) = on_meadow([]);
    for hour in ["25", "-1", "24:01", "9:60", "nan", "noon"] {
        let error = game
            .server_mut()
            .command(&format!("time {hour}"))
            .unwrap_err();
        assert!(
            error.to_string().contains("the range is 0 to 24"),
            "{error}"
        );
    }
    assert_eq!(game.server_mut().command("time").unwrap(), "08:00");
}

#[test]
fn spawns_are_spread_on_request() {
    let spread = |command| {
        let (mut game, []) = on_meadow([]);
        game.server_mut().command(command).unwrap();
        let seats = ["a", "b", "c", "d", "e", "f"].map(|name| game.join(name));
        game.run(ms(600));
        let columns = seats.map(|seat| beside(&game, seat, [0, 0])[0]);
        columns.iter().max().unwrap() - columns.iter().min().unwrap()
    };
    assert!(spread("spread-spawns off") < 7);
    assert!(spread("spread-spawns on") > 20);
}

#[test]
fn where_finds_a_player_by_name() {
    let (mut game, [_]) = on_meadow(["ann"]);
    let answer = game.server_mut().command("where ANN").unwrap();
    assert!(answer.starts_with("ann is at "), "{answer}");
    assert!(answer.ends_with(" and carries nothing"), "{answer}");
    assert!(game.server_mut().command("where bob").is_err());
}
