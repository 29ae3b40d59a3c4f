//! The server on its own thread, and real sockets.

use std::net::TcpListener;

use tilewire::channel::ListenOptions;
use tilewire::net::ServerKey;
use tilewire::{Client, Disconnect, Identity, Rates, Server, Settings};

use crate::game::{AIR, Action, Flaw, GROUND, Input, Mine};
use crate::support::*;

/// So that no test keeps a key in the user's data folder.
pub(crate) fn with_key(settings: Settings) -> Settings {
    settings.key(ServerKey::generate())
}

pub(crate) fn play_until(
    clients: &mut [&mut Client<Mine>],
    is_done: impl Fn(&Client<Mine>) -> bool,
) {
    wait_until(|| {
        for client in &mut *clients {
            client.update(ms(5), Input::default());
        }
        clients.iter().all(|client| is_done(client))
    });
}

#[test]
fn a_single_player_game_opens_to_the_network_and_closes_again() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        Server::open(
            Mine::default(),
            folder.path(),
            Rates::default(),
            Mine::world,
        )
        .unwrap()
    };
    let host = open().with_settings(with_key(Settings::new())).spawn();
    let mut me = host.connect_local("me").unwrap();
    play_until(&mut [&mut me], |client| client.me().is_some());

    host.set_paused(true).unwrap();
    let (tick, address) = (
        host.status().unwrap().tick,
        host.bind("127.0.0.1:0").unwrap(),
    );
    let mut friend = Client::connect(Mine::default(), address, Identity::guest("friend"));
    play_until(&mut [&mut me, &mut friend], |client| {
        client.is_paused() && client.entities().count() == 2
    });
    assert_eq!(host.status().unwrap().tick, tick);
    assert!(
        host.command("list")
            .unwrap()
            .contains("friend (player 2, 127.0.0.1:")
    );

    host.unbind().unwrap();
    drop(TcpListener::bind(address).expect("the port is free"));
    host.set_paused(false).unwrap();
    let tile = [103, GROUND - 1];
    friend.act(Action::Dig(tile)).unwrap();
    play_until(&mut [&mut me, &mut friend], |client| {
        client.tiles().get(tile) == Some(AIR)
    });
    assert!(!host.status().unwrap().tick_p99.is_zero());

    assert_eq!(host.command("save").unwrap(), "saved");
    assert_eq!(host.command("stop").unwrap(), "stopped");
    play_until(&mut [&mut me, &mut friend], |client| {
        client.disconnect_reason() == Some(&Disconnect::ServerStopped)
    });
    wait_until(|| host.is_stopped());
    assert!(host.status().is_err());
    host.stop().unwrap();
    assert_eq!(open().world().terrain.tile(tile), Some(AIR));
}

#[test]
fn a_panic_in_a_hook_ends_the_game_and_does_not_replace_the_save() {
    let folder = tempfile::tempdir().unwrap();
    let open =
        |flaw| Server::open(Mine { flaw }, folder.path(), Rates::default(), Mine::world).unwrap();
    let mut server = open(Flaw::PanicsInTick(3));
    let mut me = server.connect_local("me");
    let host = server.spawn();
    play_until(&mut [&mut me], |client| {
        client.disconnect_reason().is_some()
    });
    drop(host);
    assert_eq!(open(Flaw::None).status().tick, 0);
}

#[test]
fn a_client_can_be_shared_between_threads() {
    let mut server = server();
    let client = server.connect_local("me");
    let player = std::thread::scope(|scope| scope.spawn(|| client.player()).join());
    assert_eq!(player.unwrap(), None);
}

#[test]
fn a_bound_port_keeps_the_listen_options_of_the_settings() {
    let options = ListenOptions::new()
        .max_per_address(1)
        .exempt_loopback(false);
    let host = server()
        .with_settings(with_key(Settings::new().listen_options(options)))
        .spawn();
    let address = host.bind("127.0.0.1:0").unwrap();
    let mut first = Client::connect(Mine::default(), address, Identity::guest("first"));
    play_until(&mut [&mut first], |client| client.me().is_some());

    let mut second = Client::connect(Mine::default(), address, Identity::guest("second"));
    play_until(&mut [&mut second], |client| {
        client.disconnect_reason().is_some() || client.me().is_some()
    });
    let reason = second.disconnect_reason();
    assert!(matches!(reason, Some(Disconnect::Refused(_))), "{reason:?}");
}
