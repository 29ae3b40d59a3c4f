use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilewire_channel::{Disconnect, Limits, Protocol};

use crate::harness::{fragment, frame, message};

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

type Outcome = (Vec<(u16, Vec<u8>)>, Disconnect);

/// Feeds `bytes` in pieces of the given sizes, over and over, and then ends the stream.
fn outcome(mut protocol: Protocol, mut bytes: &[u8], sizes: &[usize]) -> Outcome {
    let mut sizes = sizes.iter().cycle();
    while !bytes.is_empty() {
        let size = bytes.len().min(*sizes.next().unwrap());
        protocol.feed(bytes.split_off(..size).unwrap());
        protocol.poll(Duration::ZERO);
    }
    protocol.feed_end();
    let mut messages = Vec::new();
    loop {
        match protocol.receive() {
            Ok(Some(message)) => messages.push((message.id.get(), message.payload.to_vec())),
            Ok(None) => panic!("an ended stream must give a reason"),
            Err(reason) => return (messages, reason),
        }
    }
}

/// Mostly well-formed, so that a case gets past its first frame.
fn hostile_piece() -> impl Strategy<Value = Vec<u8>> {
    let data = || vec(any::<u8>(), 0..4);
    prop_oneof![
        4 => (1..3u16, data()).prop_map(|(id, data)| frame(id, &data)),
        4 => (0..3u16, 0..8u32, data()).prop_map(|(id, total, data)| fragment(id, total, &data)),
        4 => vec(0..5u8, 0..8).prop_map(|control| frame(0, &control)),
        1 => data(),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_messages_survive_any_cutting(
        sizes in vec((1..=u16::MAX, prop_oneof![0..40usize, 65_520..65_540usize, 0..200_000usize]), 0..6),
        cuts in vec(prop_oneof![1..8usize, 1..70_000usize], 0..8),
    ) {
        let pattern = (0..251).collect::<Vec<u8>>().repeat(800);
        let sent: Vec<_> = sizes.iter().map(|&(id, size)| (id, pattern[..size].to_vec())).collect();
        let mut sender = Protocol::new(Limits::client());
        for (id, payload) in &sent {
            sender.send(message(*id, payload)).unwrap();
        }
        sender.close(Disconnect::Quit);
        let cuts = [cuts, vec![1000]].concat();
        let received = outcome(Protocol::new(Limits::server()), sender.outgoing(), &cuts);
        prop_assert!(received == (sent, Disconnect::Quit));
    }

    #[test]
    fn any_bytes_have_one_outcome_however_they_are_cut(
        pieces in vec(hostile_piece(), 0..12),
        cuts in vec(1..12usize, 1..6),
    ) {
        let protocol = || Protocol::new(Limits::server().max_message_bytes(6));
        let bytes = pieces.concat();
        let whole = outcome(protocol(), &bytes, &[usize::MAX]);
        prop_assert!(whole.0.iter().all(|(id, payload)| *id != 0 && payload.len() <= 6));
        prop_assert_eq!(outcome(protocol(), &bytes, &cuts), whole);
    }
}
