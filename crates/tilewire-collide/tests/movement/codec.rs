//! The encodings lose nothing, and refuse what could not have been encoded.

use std::fmt::Debug;

use tilewire_codec::{DecodeOwned, Encode, decode, encode};
use tilewire_collide::{Aabb, Body, Position};

use crate::random::for_seeds;
use crate::scenes::*;

fn bytes_of(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(value, &mut bytes).unwrap();
    bytes
}

fn assert_round_trip<T: Encode + DecodeOwned + PartialEq + Debug>(value: T) {
    let bytes = bytes_of(&value);
    let copy: T = decode(&bytes).unwrap();
    assert_eq!((bytes_of(&copy), copy), (bytes, value));
}

#[test]
fn everything_comes_back_bit_for_bit() {
    for_seeds(300, |random| {
        let (scene, offset) = (random.scene(), random.offset());
        let solids = random.solids(scene.start);
        let velocity = offset.to_tiles().map(|tiles| 7.3 * tiles as f32);
        let mut body = Body::new(scene.start)
            .with_velocity(velocity)
            .with_acceleration([-0.0, -90.0]);
        for solids in [&solids[..], &[], &[]] {
            body.step_among(&scene, solids, 0.05, &PLAIN).unwrap();
            assert_round_trip(body);
        }
        assert_round_trip((
            body.position(),
            body.size(),
            body.aabb(),
            body.position().tile(),
        ));
        assert_round_trip((offset, solids));
    });
}

#[test]
fn a_position_is_two_big_endian_numbers_of_units() {
    assert_eq!(
        bytes_of(&square(1.0, -0.5).position()),
        [0, 0, 0x10, 0, 0xff, 0xff, 0xf8, 0]
    );
}

#[test]
fn a_body_has_the_bytes_that_the_docs_give() {
    let mut body = player(2.0, 0.0).with_velocity([1.0, 0.0]);
    // It goes a quarter of a unit.
    let tiles = solid_where(|_, y| y < 0);
    body.step(&tiles, 1.0 / 16_384.0, &PLAIN).unwrap();
    let fields: [&[u8]; 8] = [
        &[0, 0, 0x20, 0, 0, 0, 0, 0],
        &[0, 0, 0x0c, 0, 0, 0, 0x1c, 0],
        &[0, 0, 0x40, 0, 0, 0, 0, 0],
        &[0x3f, 0x80, 0, 0, 0, 0, 0, 0],
        &[0, 0, 0, 0, 0xc2, 0xb4, 0, 0],
        &[0x7f, 0x80, 0, 0],
        &[1, 0, 1, 0, 0, 0, 0, 2, 0xff, 0xff, 0xff, 0xff],
        &[0, 0, 0],
    ];
    assert_eq!(bytes_of(&body), fields.concat());
}

#[test]
fn values_that_cannot_be_built_are_refused_with_the_reason() {
    let far = decode::<Position>(&bytes_of(&[i32::MAX, 0])).unwrap_err();
    assert!(far.to_string().contains("from the origin"), "{far}");
    let flat = decode::<Aabb>(&bytes_of(&[0, 0, 4096, 0])).unwrap_err();
    assert!(flat.to_string().contains("width or height"), "{flat}");
    let lost =
        decode::<Body>(&bytes_of(&player(0.0, 0.0).with_velocity([f32::NAN, 0.0]))).unwrap_err();
    assert!(lost.to_string().contains("NaN"), "{lost}");
}

#[test]
fn a_damaged_body_is_refused_or_is_what_its_bytes_say() {
    let mut body = player(0.0, 0.0).with_velocity([-1.0, 0.0]);
    let tiles = solid_where(|x, y| x < 0 || y < 0);
    body.step(&tiles, 0.01, &PLAIN).unwrap();
    let (whole, mut refused) = (bytes_of(&body), 0);
    for bit in 0..8 * whole.len() {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        match decode::<Body>(&bytes) {
            Ok(damaged) => assert_eq!(bytes_of(&damaged), bytes),
            Err(_) => refused += 1,
        }
    }
    // The high bits of the remainder alone make 32.
    assert!(refused > 64, "{refused}");
}
