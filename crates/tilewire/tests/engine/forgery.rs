//! A peer that breaks the protocol harms only itself.

use tilewire::channel::{Channel, local_pair};
use tilewire::codec::{Frame, PacketId, Writer};
use tilewire::testing::Harness;
use tilewire::{Client, Disconnect};

use crate::game::{Action, GROUND, Input, Mine, RUN_SPEED, SPAWN_X};
use crate::support::*;

const INPUT: u16 = 8;
const RUN_RIGHT: &[u8] = &[0, 1, 0, 0];
const COUNT: &[u8] = &[4];

fn payload(varints: &[u64], bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut writer = Writer::new(&mut out);
    varints
        .iter()
        .for_each(|&number| writer.write_varint(number));
    writer.write(bytes).unwrap();
    out
}

/// A packet that acks nothing, with a batch of inputs and one of actions.
fn packet(inputs: (u64, &[u8]), actions: (u64, &[u8])) -> (u16, Vec<u8>) {
    let inputs = payload(&[0, 0, 0, 0, inputs.0], inputs.1);
    (INPUT, [inputs, payload(&[actions.0], actions.1)].concat())
}

/// With the latest stamp and the longest rewind.
pub(crate) fn input(number: u64, tick: u64, bytes: &[u8]) -> (u16, Vec<u8>) {
    let mut item = Vec::new();
    let mut writer = Writer::new(&mut item);
    for field in [0, tick << 1, u64::MAX, u32::MAX.into(), 9, 9] {
        writer.write_varint(field);
    }
    for &byte in bytes {
        writer.write_bytes(&[0b11, byte]);
    }
    writer.write_varint(0);
    packet((number, &item), (0, &[]))
}

pub(crate) fn action(number: u64, tick: u64, bytes: &[u8]) -> (u16, Vec<u8>) {
    packet((0, &[]), (number, &payload(&[tick, 0, 0, 0], bytes)))
}

fn intruder(harness: &mut Harness<Mine>) -> (RawClient, u64) {
    let client = RawClient::log_in(harness.server_mut(), 1, "eve");
    harness.run(ms(100));
    (client, harness.server().status().tick)
}

#[test]
fn forged_repeated_and_out_of_range_messages_end_only_their_own_connection() {
    at_each_rate(["ann"], |harness, [ann], _| {
        harness.input_mut(ann).jump = true;
        let tick = harness.server().status().tick + 100;
        let input = |tick, bytes| input(0, tick, bytes);
        let action = |number, bytes| action(number, tick + 500, bytes);
        let cases = [
            (vec![input(1 << 40, RUN_RIGHT)], "over 1024 ticks ahead"),
            (vec![input(tick, &[2, 0, 0, 0])], "Input.left"),
            (vec![input(tick, &[0; 5000])], "over 4096 bytes"),
            (
                vec![(INPUT, vec![99, 0, 0, 0, 0, 0, 0, 0])],
                "acknowledged before it was sent",
            ),
            (vec![action(0, &[99])], "unknown variant 99"),
            (
                (0..300).map(|number| action(number, COUNT)).collect(),
                "over 256 actions",
            ),
            (vec![(33, vec![0; 12])], "unknown packet id 33"),
            (
                vec![(1, vec![0, 0, 0, 1, 0, 3, b'a', b'n', b'n'])],
                "logged in already",
            ),
        ];
        for (messages, problem) in cases {
            let (mut eve, _) = intruder(harness);
            messages
                .iter()
                .for_each(|(id, payload)| eve.send(*id, payload));
            harness.frame();
            let reason = eve.receive().1;
            assert!(
                matches!(&reason, Some(Disconnect::ProtocolError(text)) if text.contains(problem)),
                "{reason:?}"
            );
        }
        harness.input_mut(ann).jump = false;
        harness.run(ms(1000));
        assert_eq!(
            (
                harness.server().status().players,
                harness.client(ann).stats().corrections
            ),
            (1, 0)
        );
        harness.assert_converged();
    });
}

#[test]
fn extra_and_early_inputs_make_no_one_faster_and_a_missing_one_repeats() {
    at_each_rate([], |harness, [], rates| {
        let (mut eve, now) = intruder(harness);
        // Twice each tick of the past, and of half a second of the future. Then silence.
        let ticks = (0..now + rates.ticks_in(ms(500))).flat_map(|tick| [tick; 2]);
        for (number, tick) in (0..).zip(ticks) {
            eve.send(INPUT, &input(number, tick, RUN_RIGHT).1);
        }
        harness.run(ms(1000));
        let world = harness.server().world();
        let x = world
            .entities
            .players()
            .next()
            .unwrap()
            .body
            .position()
            .to_tiles()[0];
        assert!((x - SPAWN_X - f64::from(RUN_SPEED)).abs() < 0.001, "{x}");
    });
}

#[test]
fn nothing_counts_before_the_login() {
    let mut server = server();
    let mut eve = RawClient::connect(&mut server);
    eve.send(INPUT, &input(0, 0, RUN_RIGHT).1);
    server.advance(ms(10));
    assert_eq!(
        eve.receive().1,
        Some(Disconnect::ProtocolError(
            "packet 8 came before Login".into()
        ))
    );
}

#[test]
fn random_messages_do_not_disturb_the_server() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut harness = Harness::new(server());
    let ann = harness.join("ann");
    for _ in 0..300 {
        let mut eve = RawClient::log_in(harness.server_mut(), 1, "eve");
        let bytes: Vec<_> = (0..rng.usize(..10))
            .map(|_| rng.u8(..) >> rng.u32(..8))
            .collect();
        let id = rng.choice([1, 2, INPUT, INPUT, 10, 300]).unwrap();
        let numbers = [0, 0, rng.u64(..) >> rng.u32(..64), rng.u64(..9), 0];
        eve.send(id, &payload(&numbers[..rng.usize(..=5)], &bytes));
        harness.frame();
    }
    harness.run(ms(500));
    harness.assert_converged();
    assert_eq!(harness.client(ann).disconnect_reason(), None);
    harness.replay().verify().unwrap();
}

#[test]
fn a_damaged_stream_does_not_panic_the_client() {
    let mut harness = Harness::new(server());
    let ann = harness.join("ann");
    let (mut listener, _) = intruder(&mut harness);
    harness
        .client_mut(ann)
        .act(Action::Dig([99, GROUND - 1]))
        .unwrap();
    for line in ["ball 90", "say hi", "fill 1 95 5 2 1", "rates 30 60 30"] {
        harness.server_mut().command(line).unwrap();
        harness.run(ms(50));
    }
    let (frames, _) = listener.receive();

    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..600 {
        let mut frames = frames.clone();
        let victim = rng.usize(..frames.len());
        let payload = &mut frames[victim].1;
        let (start, filler) = (
            rng.usize(..payload.len()),
            rng.choice([0, 0x7f, 0xff, 1]).unwrap(),
        );
        payload
            .iter_mut()
            .skip(start)
            .take(rng.usize(1..10))
            .for_each(|byte| *byte = filler);

        let (mut near, far) = local_pair();
        let mut client = Client::over(Mine::default(), far, "eve");
        for batch in frames.chunks(8) {
            for (id, payload) in batch {
                near.send(Frame::new(PacketId::new(*id), payload)).ok();
            }
            near.flush();
            client.update(ms(10), Input::default());
            assert!(client.entities().count() < 20);
            client.platforms(&mut Vec::new());
        }
        refused += usize::from(matches!(
            client.disconnect_reason(),
            Some(Disconnect::ProtocolError(_))
        ));
    }
    assert!(refused > 100, "{refused}");
}
