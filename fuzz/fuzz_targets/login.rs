//! A client logs in at a server with a password, while their packets are damaged, repeated, lost
//! and forged. Neither panics, and nobody gets in without the password.

#![no_main]

mod support;

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use tilewire::channel::local_pair;
use tilewire::{Client, Identity, Rates, Secret, Server, Settings, TileMap, World};

use crate::support::{Fate, Quarry, carry};

const FRAME: Duration = Duration::from_millis(50);
const PASSWORD: &str = "sesame";

fuzz_target!(|input: (bool, bool, &str, [[Fate<'_>; 2]; 4])| {
    let (knows_password, claims_name, name, frames) = input;
    let world = World::new(Quarry, TileMap::new([16, 16], 1).unwrap());
    let mut server =
        Server::new(world, Rates::default()).with_settings(Settings::new().password(PASSWORD));
    let [(near, mut server_side), (far, mut client_side)] = [local_pair(), local_pair()];
    server.add_channel(near);
    let mut identity =
        Identity::guest(name).with_password(if knows_password { PASSWORD } else { "barley" });
    if claims_name {
        identity = identity.with_secret(Secret::from_bytes([1; 32]));
    }
    let mut client = Client::over(Quarry, far, identity);

    for [up, down] in frames {
        carry(&mut client_side, &mut server_side, &up);
        server.advance(FRAME);
        assert!(knows_password || server.status().players == 0);
        carry(&mut server_side, &mut client_side, &down);
        client.update(FRAME, false);
    }
});
