use std::ops::Range;

use tilewire_channel::{Channel, LocalChannel};
use tilewire_kit::Level;
use tilewire_tick::Rates;

use super::*;

fn server() -> Server {
    let level = Level::from_text("room", "...\n...").unwrap();
    Server::new(World::new(level, 2, Rates::default(), 1))
}

fn join(server: &mut Server, protocol: i32, username: &str) -> LocalChannel {
    let (_, mut channel) = server.hub.local_channel();
    let login = ToServer::Login(Login { protocol, username });
    tell(server, &mut channel, login).unwrap();
    channel
}

fn tell(server: &mut Server, channel: &mut LocalChannel, packet: ToServer<'_>) -> Result {
    channel.send_packet(&packet)?;
    channel.flush();
    server.receive(Duration::ZERO)
}

fn player_id(channel: &mut LocalChannel) -> Result<i32, Disconnect> {
    let approved: ConnectionApproved = channel.receive()?.unwrap().decode().unwrap();
    Ok(approved.player_id)
}

fn inputs(steps: Range<u64>) -> ToServer<'static> {
    let idle = Input::default();
    ToServer::Inputs(steps.map(|step| Input { step, ..idle }).collect())
}

#[test]
fn an_id_follows_the_name_and_not_the_order_of_arrival() {
    let mut server = server();
    let names = ["guest", "bot-1", "bot-0", "guest", "bot-1"];
    let mut channels = names.map(|name| join(&mut server, 1, name));
    let taken = Err(Disconnect::Refused("that name is taken".into()));
    let ids = channels.each_mut().map(player_id);
    assert_eq!(ids, [Ok(2), Ok(1), Ok(0), Ok(3), taken]);
}

#[test]
fn another_protocol_is_refused_with_both_numbers() {
    let refusal = player_id(&mut join(&mut server(), 7, "bot-0"));
    let (server, client) = (1, 7);
    assert_eq!(refusal, Err(Disconnect::VersionMismatch { server, client }));
}

#[test]
fn a_connection_hears_nothing_before_its_login_and_has_five_seconds() {
    let mut server = server();
    let (_, mut silent) = server.hub.local_channel();
    server.receive(Duration::ZERO).unwrap();
    server.send(true).unwrap();
    server.receive(Duration::from_millis(4999)).unwrap();
    assert_eq!(silent.receive(), Ok(None));
    server.receive(Duration::from_secs(5)).unwrap();
    assert_eq!(silent.receive(), Err(Disconnect::TimedOut));
}

#[test]
fn a_step_waits_for_every_players_input() {
    let mut server = server();
    let mut channels = ["bot-0", "bot-1"].map(|name| join(&mut server, 1, name));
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
        let mut bot = join(&mut server, 1, "bot-0");
        let error = tell(&mut server, &mut bot, inputs(steps)).unwrap_err();
        let cause = "player 0 left the match: protocol error: inputs";
        assert!(error.to_string().starts_with(cause), "{error}");
    }
}
