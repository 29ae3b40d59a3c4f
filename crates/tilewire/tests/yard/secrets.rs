//! What is sent in order to predict gives nothing away.

use tilewire::channel::Channel;
use tilewire::codec::Login;
use tilewire::{ClientEvent, MAIN_ROOM, Server};

use crate::game::{Action, GROUND, PLAYER, Thing, Yard, ms, online, rates};

/// All that a player is sent, beside a crate with this loot and hidden solids at `x`.
fn bytes_sent(loot: u64, x: f64, is_cloaked: bool) -> Vec<u8> {
    let mut server = Server::new(Yard::world(), rates());
    let mut links = ["ann", "bob"].map(|username| {
        let (mut link, protocol) = (server.local_channel(), 1);
        link.send_packet(&Login { protocol, username }).unwrap();
        link.flush();
        server.advance(ms(100));
        link
    });
    let bob = server.player_named("bob").unwrap();
    server.edit(|rooms| {
        let entities = &mut rooms.get_mut(MAIN_ROOM).unwrap().entities;
        let bob = entities.player_mut(bob).unwrap();
        (bob.body, bob.state) = (Yard::body([x, 9.0], PLAYER), Thing::Player { is_cloaked });
        entities.spawn(Yard::body([x + 2.0, GROUND], [1.0; 2]), Thing::Trap(loot));
        let chest = Thing::Crate { health: 9, loot };
        entities.spawn(Yard::body([28.0, 9.0], [1.0; 2]), chest);
    });
    let mut bytes = Vec::new();
    for _ in 0..20 {
        server.advance(ms(50));
        while let Some(message) = links[0].receive().unwrap() {
            bytes.extend(message.payload);
        }
    }
    bytes
}

#[test]
fn hidden_solids_and_unshared_state_change_no_byte() {
    assert_eq!(bytes_sent(1, 33.0, true), bytes_sent(u64::MAX, 70.0, true));
    assert_ne!(bytes_sent(1, 33.0, false), bytes_sent(1, 34.0, false));
}

#[test]
fn one_that_hides_and_dies_in_one_tick_is_not_heard() {
    for (end, heard) in [(Thing::Coin, 1), (Thing::Trap(0), 0)] {
        let (mut harness, [ann], [coin]) =
            online(0.0, [[50.0, GROUND]], [([55.0, GROUND], Thing::Coin)]);
        (harness.client_mut(ann).act(Action::Dissolve(coin, end))).unwrap();
        harness.run(ms(500));
        let events = harness.take_events(ann).into_iter();
        assert_eq!(
            events
                .filter(|it| matches!(it, ClientEvent::Game(())))
                .count(),
            heard
        );
    }
}
