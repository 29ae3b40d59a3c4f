//! A server and a client play, while their packets are damaged, repeated, lost and forged. Neither
//! panics, the link ends only with a protocol error, and the server's replay verifies.

#![no_main]

mod support;

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use tilewire::channel::{Channel, local_pair};
use tilewire::testing::Harness;
use tilewire::{Client, Disconnect, Rates, Server, TileMap, World};

use crate::support::{Fate, Quarry, carry};

const FRAME_RATE: u32 = 30;
const MAX_FRAMES: usize = 40;

fuzz_target!(|frames: Vec<(bool, Option<u8>, Fate<'_>, Fate<'_>)>| {
    let world = World::new(Quarry, TileMap::new([128, 16], 1).unwrap());
    let mut harness =
        Harness::new(Server::new(world, Rates::default())).with_frame_rate(FRAME_RATE);
    let [(near, mut server_side), (far, mut client_side)] = [local_pair(), local_pair()];
    harness.server_mut().add_channel(near.with_datagrams());
    let mut client = Client::over(Quarry, far.with_datagrams(), "ann");

    let login = (0..4).map(|_| (false, None, Fate::Delivered, Fate::Delivered));
    for (runs, action, up, down) in login.chain(frames).take(MAX_FRAMES) {
        carry(&mut client_side, &mut server_side, &up);
        harness.frame();
        carry(&mut server_side, &mut client_side, &down);
        if let Some(action) = action {
            client.act(action).ok();
        }
        client.update(Duration::from_secs(1) / FRAME_RATE, runs);
        std::hint::black_box((client.entities().count(), client.stats(), client.clock()));
    }

    let reasons = [
        client.disconnect_reason().cloned(),
        server_side.receive().err(),
    ];
    for reason in reasons.into_iter().flatten() {
        assert!(matches!(reason, Disconnect::ProtocolError(_)), "{reason}");
    }
    harness.replay().verify().unwrap();
});
