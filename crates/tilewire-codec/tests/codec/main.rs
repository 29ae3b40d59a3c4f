//! The codec, tested through its public API.

mod allocation;
mod blocking;
mod changes;
mod derives;
mod finite;
mod formats;
mod frames;
mod layouts;
mod limits;
mod packets;
mod properties;

use std::fmt::Debug;

use tilewire_codec::{Decode, DecodeError, Encode, decode, encode};

fn bytes_of(value: &(impl Encode + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(value, &mut bytes).unwrap();
    bytes
}

/// Checks that `value` and `bytes` are each other's encoding and decoding.
#[track_caller]
fn assert_layout<'de, T: Encode + Decode<'de> + PartialEq + Debug>(value: T, bytes: &'de [u8]) {
    assert_eq!(bytes_of(&value), bytes);
    assert_eq!(decode::<T>(bytes), Ok(value));
    assert!(T::MIN_SIZE <= bytes.len());
    for fixed_size in [<T as Encode>::FIXED_SIZE, <T as Decode>::FIXED_SIZE] {
        assert!(fixed_size.is_none_or(|size| size == bytes.len()));
    }
}

#[track_caller]
fn refusal<'de, T: Decode<'de> + Debug>(bytes: &'de [u8]) -> DecodeError {
    decode::<T>(bytes).unwrap_err()
}

#[test]
fn mistakes_in_a_derive_are_compile_errors_at_their_line() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
