use tilewire_channel::{Channel, LocalChannel};
use tilewire_kit::Level;

use super::*;

fn server() -> Server {
    let (level, rates) = (
        Level::from_text("room", "...\n...").unwrap(),
        Rates::default(),
    );
    Server::new(
        World::new(level, 2, rates, 1),
        &["ann".into(), "bo".into()],
        rates,
        1,
    )
}

fn join(server: &mut Server, protocol: i32, username: &str) -> LocalChannel {
    let (_, mut channel) = server.hub.connect_local();
    tell(
        server,
        &mut channel,
        ToServer::Login(Login { protocol, username }),
    )
    .unwrap();
    channel
}

fn tell(server: &mut Server, channel: &mut LocalChannel, packet: ToServer<'_>) -> Result {
    channel.send_packet(&packet)?;
    channel.flush();
    server.receive(Duration::ZERO)
}

/// The player id, or the reason for a refusal.
fn answer(channel: &mut LocalChannel) -> String {
    match channel.receive() {
        Ok(frame) => frame
            .unwrap()
            .decode::<ConnectionApproved>()
            .unwrap()
            .player_id
            .to_string(),
        Err(reason) => reason.to_string(),
    }
}

fn inputs(steps: std::ops::Range<u64>) -> ToServer<'static> {
    ToServer::Inputs(
        steps
            .map(|step| Input {
                step,
                ..Input::default()
            })
            .collect(),
    )
}

#[test]
fn an_id_follows_the_name_and_not_the_order_of_arrival() {
    let mut server = server();
    let logins = [(1, "guest"), (1, "bo"), (7, "ann"), (1, "ann"), (1, "bo")];
    let mut channels = logins.map(|(protocol, name)| join(&mut server, protocol, name));
    let mismatch = "version mismatch: the server has protocol 1, the client has 7";
    assert_eq!(
        channels.each_mut().map(answer),
        ["2", "1", mismatch, "0", "refused: that name is taken"]
    );
}

#[test]
fn a_connection_hears_nothing_before_its_login_and_has_five_seconds() {
    let mut server = server();
    let (_, mut silent) = server.hub.connect_local();
    server.receive(Duration::ZERO).unwrap();
    server.send(true).unwrap();
    server.receive(Duration::from_millis(4999)).unwrap();
    assert_eq!(silent.receive(), Ok(None));
    server.receive(Duration::from_secs(5)).unwrap();
    assert_eq!(answer(&mut silent), "timed out");
}

#[test]
fn a_step_waits_for_every_players_input() {
    let mut server = server();
    let mut channels = ["ann", "bo"].map(|name| join(&mut server, 1, name));
    for channel in &mut channels {
        assert!(!server.can_step());
        tell(&mut server, channel, inputs(0..1)).unwrap();
    }
    assert!(server.can_step());
    server.step().unwrap();
    assert!(!server.can_step());
}

#[test]
fn bad_inputs_end_the_match_with_the_cause() {
    for steps in [1..2, 0..241] {
        let mut server = server();
        let mut ann = join(&mut server, 1, "ann");
        let error = tell(&mut server, &mut ann, inputs(steps))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("ann left the match: protocol error: inputs"),
            "{error}"
        );
    }
}
