use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tilewire_codec::{
    Decode, Encode, Frame, FrameDecoder, FrameError, PacketId, Quantized, Varint, decode,
};

use crate::bytes_of;

type OwnedFrame = (u16, Vec<u8>);
type Record = (u32, bool, [i16; 2], u8);

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
enum Value {
    Nothing,
    Numbers(u8, i16, u32, i64, u128),
    Varints(#[wire(with = Varint)] u64, #[wire(with = Varint)] i32),
    Speed(#[wire(with = Quantized<i16, 10>)] f32),
    Text(String),
    Bytes(Vec<u8>),
    Units(Vec<()>),
    Records(Vec<Record>),
    #[wire(tag = 1000)]
    Maybe(Option<Box<Value>>),
    List(Vec<Value>),
    Map(BTreeMap<i8, Value>),
}

fn values() -> impl Strategy<Value = Value> {
    let leaves = prop_oneof![
        Just(Value::Nothing),
        any::<(u8, i16, u32, i64, u128)>()
            .prop_map(|(a, b, c, d, e)| Value::Numbers(a, b, c, d, e)),
        (any::<(u64, i32)>(), 0..64).prop_map(|((a, b), n)| Value::Varints(a >> n, b >> (n / 2))),
        any::<i16>().prop_map(|steps| Value::Speed(f32::from(steps) / 10.0)),
        vec(any::<char>(), 0..8).prop_map(|chars| Value::Text(chars.into_iter().collect())),
        vec(any::<u8>(), 0..200).prop_map(Value::Bytes),
        vec(Just(()), 0..200).prop_map(Value::Units),
        vec(any::<Record>(), 0..5).prop_map(Value::Records),
    ];
    leaves.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            proptest::option::of(inner.clone().prop_map(Box::new)).prop_map(Value::Maybe),
            vec(inner.clone(), 0..4).prop_map(Value::List),
            btree_map(any::<i8>(), inner, 0..4).prop_map(Value::Map),
        ]
    })
}

/// Mostly small bytes, which get further as tags, counts and lengths than uniform ones do.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    vec(
        prop_oneof![2 => Just(0), 3 => 0..8_u8, 1 => any::<u8>()],
        0..64,
    )
}

/// The frames in `pieces`, taking at most `per_push` after each, and how the stream ended.
fn frames_in<'a>(
    pieces: impl IntoIterator<Item = &'a [u8]>,
    per_push: usize,
) -> (Vec<OwnedFrame>, Result<(), FrameError>) {
    let (mut decoder, mut frames) = (FrameDecoder::new(), Vec::new());
    let next = |decoder: &mut FrameDecoder| {
        let frame = decoder.next_frame().ok()??;
        Some((frame.id.get(), frame.payload.to_vec()))
    };
    for piece in pieces {
        decoder.push(piece);
        frames.extend(std::iter::from_fn(|| next(&mut decoder)).take(per_push));
    }
    frames.extend(std::iter::from_fn(|| next(&mut decoder)));
    (frames, decoder.finish())
}

fn cut<'a>(mut stream: &'a [u8], sizes: &[usize]) -> Vec<&'a [u8]> {
    let mut pieces: Vec<_> = sizes
        .iter()
        .map_while(|&size| stream.split_off(..size))
        .collect();
    pieces.push(stream);
    pieces
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_round_trips(value in values()) {
        prop_assert_eq!(decode(&bytes_of(&value)), Ok(value));
    }

    #[test]
    fn no_part_of_an_encoding_is_a_value(value in values(), end: Index) {
        let bytes = bytes_of(&value);
        prop_assert!(decode::<Value>(&bytes[..end.index(bytes.len())]).is_err());
    }

    #[test]
    fn a_list_of_records_is_its_elements_one_by_one(records in vec(any::<Record>(), 0..9)) {
        let mut expected = vec![records.len() as u8];
        expected.extend(records.iter().flat_map(bytes_of));
        prop_assert_eq!(bytes_of(&records), expected);
    }

    #[test]
    fn no_bytes_cause_a_panic_and_what_decodes_can_be_sent_on(
        value in values(),
        at: Index,
        noise in noise(),
    ) {
        let valid = bytes_of(&value);
        let at = at.index(valid.len());
        let mut damaged = valid.clone();
        damaged[at] = noise.first().copied().unwrap_or(0xff);
        for bytes in [[&valid[..at], &noise].concat(), damaged, noise] {
            if let Ok(decoded) = decode::<Value>(&bytes) {
                prop_assert_eq!(decode(&bytes_of(&decoded)), Ok(decoded));
            }
        }
    }

    #[test]
    fn any_cutting_of_a_stream_gives_the_frames_that_were_sent(
        sent in vec((any::<u16>(), vec(any::<u8>(), 0..40)), 0..12),
        sizes in vec(0..30_usize, 0..40),
        per_push in 0..4_usize,
    ) {
        let mut stream = Vec::new();
        for (id, payload) in &sent {
            Frame::new(PacketId::new(*id), payload).encode(&mut stream).unwrap();
        }
        prop_assert_eq!(frames_in(cut(&stream, &sizes), per_push), (sent, Ok(())));
    }

    #[test]
    fn any_cutting_of_noise_has_the_same_outcome(noise in noise(), sizes in vec(0..6_usize, 0..40)) {
        prop_assert_eq!(frames_in(cut(&noise, &sizes), 9), frames_in([&noise[..]], 0));
    }
}
