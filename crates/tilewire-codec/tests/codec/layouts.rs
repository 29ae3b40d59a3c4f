//! The bytes of each type of the standard library.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tilewire_codec::{
    Decode, DecodeError, DecodeErrorKind, Encode, EncodeError, Reader, Writer, decode,
};

use crate::{assert_layout, bytes_of, refusal};

#[test]
fn numbers_are_big_endian() {
    assert_layout((1_u8, -2_i8), &[1, 0xfe]);
    assert_layout((0x0102_u16, -2_i16), &[1, 2, 0xff, 0xfe]);
    assert_layout((0x0102_0304_u32, i32::MIN), &[1, 2, 3, 4, 0x80, 0, 0, 0]);
    assert_layout(0x0102_0304_0506_0708_u64, &[1, 2, 3, 4, 5, 6, 7, 8]);
    assert_layout(i64::MIN, &[0x80, 0, 0, 0, 0, 0, 0, 0]);
    assert_layout(1_u128 << 120, b"\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    assert_layout(i128::MIN, b"\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    assert_layout(1.5_f32, &[0x3f, 0xc0, 0, 0]);
    assert_layout(-2.0_f64, &[0xc0, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn floats_keep_every_bit() {
    for bits in [0x8000_0000, 0x7fc0_1234, 0xff80_0000, 1] {
        let bytes = bytes_of(&f32::from_bits(bits));
        assert_eq!(decode::<f32>(&bytes).unwrap().to_bits(), bits);
    }
}

#[test]
fn bools_and_options_start_with_0_or_1() {
    assert_layout([false, true], &[0, 1]);
    assert_layout([None, Some(7_u8)], &[0, 1, 7]);
    assert_eq!(refusal::<bool>(&[2]).kind(), &DecodeErrorKind::BadBool(2));
    assert_eq!(
        refusal::<Option<u8>>(&[255, 0]).kind(),
        &DecodeErrorKind::BadBool(255)
    );
}

#[test]
fn a_duration_is_seconds_and_nanoseconds() {
    assert_layout(Duration::new(258, 3), &[0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 3]);
    assert_layout(
        Duration::MAX,
        b"\xff\xff\xff\xff\xff\xff\xff\xff\x3b\x9a\xc9\xff",
    );
    assert_eq!(
        refusal::<Duration>(b"\xff\xff\xff\xff\xff\xff\xff\xff\x3b\x9a\xca\x00").to_string(),
        "1000000000 nanoseconds are a second or more"
    );
}

#[test]
fn text_is_a_u16_count_and_utf8() {
    assert_layout("", &[0, 0]);
    assert_layout(String::from("\0é🙂"), b"\0\x07\0\xc3\xa9\xf0\x9f\x99\x82");
    let longest = "x".repeat(65_535);
    assert_layout(
        longest.as_str(),
        &[b"\xff\xff", longest.as_bytes()].concat(),
    );
    assert_eq!(
        refusal::<String>(b"\0\x02\xc0\x80").kind(),
        &DecodeErrorKind::BadUtf8
    );
}

#[test]
fn tuples_arrays_and_pointers_add_nothing() {
    assert_layout((), &[]);
    assert_layout([(); 3], &[]);
    assert_layout([[1_u8, 2], [3, 4]], &[1, 2, 3, 4]);
    assert_layout(["a", ""], &[0, 1, b'a', 0, 0]);
    assert_layout((Box::new(1_u8), Arc::new(2_u8)), &[1, 2]);
    assert_layout(
        (Box::<str>::from("a"), Arc::<[u8]>::from([9])),
        &[0, 1, b'a', 1, 9],
    );
}

#[test]
fn collections_are_a_varint_count_and_the_elements() {
    assert_layout(vec![1_u16, 2], &[2, 0, 1, 0, 2]);
    assert_layout(vec![vec![], vec![5_u8]], &[2, 0, 1, 5]);
    assert_layout::<&[u8]>(&[1, 2], &[2, 1, 2]);
    assert_layout(BTreeSet::from([9_u8, 3]), &[2, 3, 9]);
    assert_layout(BTreeMap::from([(9_u8, true), (3, false)]), &[2, 3, 0, 9, 1]);

    let mut wrapped = VecDeque::from([2_u8]);
    wrapped.push_front(1);
    assert_layout(wrapped, &[2, 1, 2]);
}

#[test]
fn a_count_may_pass_65535() {
    assert_layout(
        vec![true; 70_000],
        &[&[0xf0, 0xa2, 4][..], &[1; 70_000]].concat(),
    );
}

#[test]
fn an_element_without_bytes_is_one_zero_byte() {
    assert_layout(vec![(); 3], &[3, 0, 0, 0]);
    assert_layout(vec![Box::new(())], &[1, 0]);
    assert_layout(BTreeMap::from([((), ())]), &[1, 0]);
    assert_eq!(
        refusal::<Vec<()>>(&[1, 1]).to_string(),
        "an empty element's byte is not 0"
    );
}

#[test]
fn keys_may_come_in_any_order_but_not_twice() {
    assert_eq!(decode(&[2, 9, 3]), Ok(BTreeSet::from([3_u8, 9])));
    assert_eq!(
        refusal::<BTreeSet<u8>>(&[2, 3, 3]).to_string(),
        "a key occurs twice"
    );
    assert_eq!(
        refusal::<BTreeMap<u8, u8>>(&[2, 3, 0, 3, 1]).to_string(),
        "a key occurs twice"
    );
}

#[test]
fn errors_are_small_and_cross_threads() {
    fn size<E: std::error::Error + Clone + PartialEq + Send + Sync + 'static>() -> usize {
        size_of::<Result<(), E>>()
    }
    assert_eq!(
        [size::<EncodeError>(), size::<DecodeError>()],
        [size_of::<usize>(); 2]
    );
}

/// Takes two bytes, and claims to take `CLAIMED`.
#[derive(Debug)]
struct Misdeclared<const CLAIMED: usize>;

impl<const CLAIMED: usize> Encode for Misdeclared<CLAIMED> {
    const FIXED_SIZE: Option<usize> = Some(CLAIMED);

    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&0_u16)
    }
}

impl<const CLAIMED: usize> Decode<'_> for Misdeclared<CLAIMED> {
    const FIXED_SIZE: Option<usize> = Some(CLAIMED);

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.read::<u16>().map(|_| Self)
    }
}

#[test]
#[should_panic = "FIXED_SIZE"]
fn too_small_a_fixed_size_writes_no_wrong_bytes() {
    bytes_of(&vec![Misdeclared::<1>]);
}

#[test]
#[should_panic = "FIXED_SIZE"]
fn too_large_a_fixed_size_writes_no_wrong_bytes() {
    bytes_of(&vec![Misdeclared::<3>]);
}

#[test]
fn a_wrong_fixed_size_reads_no_wrong_values() {
    let truncated = DecodeErrorKind::Truncated { needed: 2, left: 1 };
    assert_eq!(
        refusal::<Vec<Misdeclared<1>>>(&[1, 0, 0]).kind(),
        &truncated
    );
    assert_eq!(
        refusal::<Vec<Misdeclared<3>>>(&[1, 0, 0, 0]).kind(),
        &DecodeErrorKind::LeftOver(1)
    );
}
