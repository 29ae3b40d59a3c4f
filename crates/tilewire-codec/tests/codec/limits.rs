//! Small inputs that ask for much memory, time or stack.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;

use tilewire_codec::{
    Decode, DecodeErrorKind, Encode, EncodeErrorKind, Reader, Varint, Writer, encode,
};

use crate::{assert_layout, bytes_of, refusal};

#[derive(Debug, PartialEq, Encode, Decode)]
struct Chain(Option<Box<Chain>>);

#[derive(Debug, PartialEq, Encode, Decode)]
struct Tree(Vec<Tree>);

fn chain(boxes: usize) -> Chain {
    (0..boxes).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))))
}

/// The cause of the refusal, which must come before the decoder allocates for the value.
#[track_caller]
fn cheap_refusal<'de, T: Decode<'de> + Debug>(bytes: &'de [u8]) -> DecodeErrorKind {
    let mut error = None;
    let allocated = allocation_counter::measure(|| error = Some(refusal::<T>(bytes)));
    assert!(allocated.bytes_total < 256, "{allocated:?}");
    error.unwrap().kind().clone()
}

#[test]
fn a_tiny_packet_cannot_declare_a_huge_collection() {
    #[derive(Debug, Decode)]
    #[expect(dead_code, reason = "decoding never succeeds")]
    struct Ids(#[wire(with = Vec<Varint>)] Vec<u64>);

    for count in [3, 1 << 20, 1 << 32, u64::MAX] {
        let mut bytes = Vec::new();
        Writer::new(&mut bytes).write_varint(count);
        bytes.extend([0, 0]);
        let too_long = DecodeErrorKind::TooLong { count, left: 2 };
        assert_eq!(cheap_refusal::<Vec<u8>>(&bytes), too_long);
        assert_eq!(cheap_refusal::<&[u8]>(&bytes), too_long);
        assert_eq!(cheap_refusal::<Vec<()>>(&bytes), too_long);
        assert_eq!(cheap_refusal::<VecDeque<String>>(&bytes), too_long);
        assert_eq!(cheap_refusal::<BTreeSet<u64>>(&bytes), too_long);
        assert_eq!(cheap_refusal::<BTreeMap<(), ()>>(&bytes), too_long);
        assert_eq!(cheap_refusal::<Ids>(&bytes), too_long);
    }
}

#[test]
fn a_count_is_checked_against_the_size_of_its_elements() {
    let too_long = DecodeErrorKind::TooLong { count: 2, left: 7 };
    assert_eq!(
        cheap_refusal::<Vec<(u16, String)>>(&[2, 0, 0, 0, 0, 0, 0, 0]),
        too_long
    );
}

#[test]
fn single_bytes_cannot_stand_for_unbounded_memory() {
    let nones = bytes_of(&vec![0_u8; 60_000]);
    let left = (16 << 20) + 32 * nones.len();
    assert_eq!(
        cheap_refusal::<Vec<Option<[u8; 4095]>>>(&nones),
        DecodeErrorKind::TooMuchMemory {
            needed: 60_000 * 4096,
            left
        }
    );
}

#[test]
fn the_memory_limit_covers_all_that_one_reader_reads() {
    type Value = (String, Box<u32>, Vec<u16>, BTreeSet<u8>);
    let bytes = bytes_of(&("abc", 1_u32, vec![1_u16, 2], BTreeSet::from([1_u8])));
    let read = |limit| {
        Reader::new(&bytes)
            .with_max_allocated_bytes(limit)
            .read::<Value>()
    };
    let needed = 3 + 4 + 4 + (1 + 11);
    assert!(read(needed).is_ok());
    assert!(matches!(
        read(needed - 1).unwrap_err().kind(),
        DecodeErrorKind::TooMuchMemory { .. }
    ));
}

#[test]
fn what_is_too_deep_to_read_is_too_deep_to_write() {
    assert_layout(chain(64), &[&[1; 64][..], &[0]].concat());
    let too_deep = [&[1; 65][..], &[0]].concat();
    assert_eq!(
        refusal::<Chain>(&too_deep).kind(),
        &DecodeErrorKind::TooDeep
    );

    let mut out = Vec::new();
    assert_eq!(
        encode(&chain(65), &mut out).unwrap_err().kind(),
        &EncodeErrorKind::TooDeep
    );
    assert!(out.is_empty());

    Writer::new(&mut out)
        .with_max_depth(65)
        .write(&chain(65))
        .unwrap();
    assert_eq!(Reader::new(&out).with_max_depth(65).read(), Ok(chain(65)));
}

#[test]
fn endless_nesting_does_not_overflow_the_stack() {
    let ones = vec![1; 1 << 20];
    assert_eq!(refusal::<Chain>(&ones).kind(), &DecodeErrorKind::TooDeep);
    assert_eq!(refusal::<Tree>(&ones).kind(), &DecodeErrorKind::TooDeep);
}

#[test]
fn siblings_are_not_nesting() {
    let wide = Tree((0..100).map(|_| Tree(Vec::new())).collect());
    assert_layout(wide, &[&[100][..], &[0; 100]].concat());
}
