//! Listeners that the game attaches itself.

use tilewire::channel::LocalListener;
use tilewire::{Client, Disconnect, Identity, Server, Settings};

use crate::game::{AIR, Action, GROUND, Input, Mine};
use crate::support::*;

fn play_a_second(server: &mut Server<Mine>, clients: &mut [&mut Client<Mine>]) {
    for _ in 0..100 {
        server.advance(ms(10));
        for client in &mut *clients {
            client.update(ms(10), Input::default());
        }
    }
}

#[test]
fn an_attached_listener_brings_ordinary_clients_who_outlast_it() {
    let mut server = server().with_settings(Settings::new().password("open"));
    let listener = LocalListener::new();
    let connector = listener.connector();
    let connect = |identity| Client::over(Mine::default(), connector.connect(), identity);
    let with_password = |name| Identity::new(name).with_password("open");
    let id = server.attach(listener);

    // They are in this process, but only `connect_local` has the host's rights.
    let (mut ann, mut eve) = (
        connect(with_password("ann")),
        connect(String::from("eve").into()),
    );
    play_a_second(&mut server, &mut [&mut ann, &mut eve]);
    assert!(ann.me().is_some());
    let refusal = eve.disconnect_reason().unwrap().to_string();
    assert!(refusal.contains("password"), "{refusal}");

    assert!(server.detach(id));
    assert!(!server.detach(id));
    let mut late = connect(with_password("late"));
    let tile = [102, GROUND - 1];
    ann.act(Action::Dig(tile)).unwrap();
    play_a_second(&mut server, &mut [&mut ann, &mut late]);
    assert_eq!(late.disconnect_reason(), Some(&Disconnect::ServerStopped));
    assert_eq!(server.world().terrain.tile(tile), Some(AIR));
    assert_eq!(server.status().players, 1);
}
