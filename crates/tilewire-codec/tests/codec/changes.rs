//! Which changes of a type a `Layout` lets through.

#![expect(dead_code, reason = "the types are described, and never built")]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilewire_codec::{Encode, EncodeError, Layout, Quantized, Shape, Varint, Writer, decode};

use crate::{assert_layout, bytes_of, refusal};

/// What `New` says of a stored layout of `Old`.
fn change<Old: Encode, New: Encode>() -> String {
    let stored = decode(&bytes_of(&Layout::of::<Old>())).unwrap();
    let result = Layout::of::<New>().reads(&stored);
    result.map_or_else(|change| change.to_string(), |()| "reads".into())
}

/// Asserts the verdict on a type `T` whose definition changed.
macro_rules! verdict {
    ($old:item => $new:item => $expected:expr) => {{
        let old = {
            #[derive(Encode)]
            $old
            Layout::of::<T>()
        };
        #[derive(Encode)]
        $new
        let result = Layout::of::<T>().reads(&old);
        assert_eq!(result.map_or_else(|c| c.to_string(), |()| "reads".into()), $expected);
    }};
}

#[derive(Encode)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Encode)]
struct Wrapper<T>(T);

#[test]
fn the_same_bytes_with_the_same_meaning_are_read() {
    verdict!(struct T { a: u32 } => struct T { b: u32 } => "reads");
    verdict!(struct T { a: u32 } => struct T { #[wire(skip)] b: u8, a: u32 } => "reads");
    verdict!(struct T { x: f32, y: f32, hp: u8 } => struct T { at: Point, hp: u8 } => "reads");
    verdict!(enum T { A, B(u8) } => enum T { X, Y { n: u8 }, Z(f32) } => "reads");
    verdict!(enum T { A, B } => enum T { #[wire(tag = 1)] B, C, #[wire(tag = 0)] A } => "reads");
    verdict!(struct T(#[wire(with = Varint)] u16); => struct T(#[wire(with = Varint)] u64); => "reads");
    assert_eq!(change::<u32, Wrapper<Box<Arc<u32>>>>(), "reads");
    assert_eq!(change::<Vec<[f32; 2]>, VecDeque<Point>>(), "reads");
    assert_eq!(change::<BTreeMap<u8, &str>, Vec<(u8, String)>>(), "reads");
}

#[test]
fn changed_fields_are_named() {
    verdict!(struct T { gold: u32 } => struct T { gold: f32 } => "T.gold: u32 became f32");
    verdict!(struct T { a: u8, c: u8 } => struct T { a: u8, b: u8, c: u8 } => "T.b: was added");
    verdict!(struct T { a: u8, b: u8 } => struct T { b: u8 } => "T.a: was removed");
    verdict!(struct T { a: u8 } => struct T { #[wire(skip)] a: u8 } => "T.a: was removed");
    verdict!(struct T { a: u8, b: u8 } => struct T { b: u8, a: u8 } => "T.a: moved among the fields");
    verdict!(struct T { a: u8, b: u8 } => struct T { b: u8, c: u8 } => "T.b: moved among the fields");
    assert_eq!(change::<Option<u8>, u8>(), "Option became u8");
    assert_eq!(change::<[u8; 2], [u8; 3]>(), "2: was added");
    assert_eq!(change::<[u8; 9], [i8; 9]>(), "u8 became i8");
    let longer = change::<[u8; 9], [u8; 10]>();
    assert_eq!(longer, "an array of 9 became an array of 10");
    let sorted = change::<Vec<u8>, BTreeSet<u8>>();
    assert_eq!(sorted, "a list became a set or a map");
}

#[test]
fn changed_formats_are_named() {
    verdict!(struct T(u32); => struct T(#[wire(with = Varint)] u32); => "T: u32 became Varint");
    verdict!(struct T(#[wire(with = Vec<Varint>)] Vec<u32>);
        => struct T(#[wire(with = Vec<Varint>)] Vec<i32>);
        => "T: Varint became signed Varint");
    verdict!(struct T(#[wire(with = Option<[Quantized<i16, 256>; 2]>)] Option<[f32; 2]>);
        => struct T(#[wire(with = Option<[Quantized<i16, 16>; 2]>)] Option<[f32; 2]>);
        => "T.Some.0: Quantized<i16, 256> became Quantized<i16, 16>");
}

#[test]
fn changed_variants_are_named() {
    verdict!(enum T { A, B } => enum T { A } => "T.B: was removed");
    verdict!(enum T { A, B } => enum T { A, New, B } => "T.B: tag 1 became 2");
    verdict!(enum T { A, B } => enum T { B, A } => "T.A: tag 0 became 1");
    verdict!(enum T { A } => enum T { A { n: u8 } } => "T.A.n: was added");
}

#[test]
fn recursive_and_generic_types_are_compared_at_every_depth() {
    #[derive(Encode)]
    struct Tree<Leaf: Encode> {
        children: Vec<Tree<Leaf>>,
        leaf: Option<Leaf>,
    }
    #[derive(Encode)]
    enum Few {
        A(Box<Tree<u8>>),
    }
    #[derive(Encode)]
    enum More {
        A(Tree<u8>),
        B,
    }
    assert_eq!(change::<Tree<Few>, Tree<More>>(), "reads");
    let removed = change::<Tree<More>, Tree<Few>>();
    assert_eq!(removed, "Tree.leaf.Some.B: was removed");
    let second = change::<(Tree<u8>, Tree<u8>), (Tree<u8>, Tree<i8>)>();
    assert_eq!(second, "1.leaf.Some: u8 became i8");
}

#[test]
fn a_hand_written_codec_is_opaque_unless_it_gives_its_shape() {
    struct Opaque<const SIZE: usize>;
    impl<const SIZE: usize> Encode for Opaque<SIZE> {
        const FIXED_SIZE: Option<usize> = if SIZE > 0 { Some(SIZE) } else { None };

        fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
            writer.write(&[0_u8; SIZE])
        }
    }
    struct Nest(Vec<Nest>);
    impl Encode for Nest {
        fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
            writer.write(&self.0)
        }

        fn wire_shape() -> Shape {
            Shape::of::<Vec<Self>>()
        }
    }
    assert_eq!(change::<Opaque<0>, Opaque<4>>(), "reads");
    assert!(change::<Opaque<2>, Opaque<4>>().contains("of 2 bytes became"));
    let hidden = change::<u32, Opaque<0>>();
    assert_eq!(hidden, "u32 became a hand-written encoding");
    assert_eq!(change::<Nest, Vec<Vec<Nest>>>(), "reads");
    assert_eq!(change::<Nest, Vec<u8>>(), "a list became u8");
}

#[test]
fn the_bytes_of_a_layout_are_fixed() {
    let bytes = [
        &b"\x07"[..],
        b"\x02\0\x07Wrapper\x01\0\0\0\0\0\0\0\0\0\x01",
        b"\x03\0\x06Option\x02\0\0\0\0\0\x04None\0\0\0\x02\0\0\0\x01\0\x04Some\0\0\0\x03",
        b"\x02\0\0\0",
        b"\x05\x01\0\0\0\0\0\0\0\0\0\x04",
        b"\x06\x01\0\0\0\0\0\0\0\0\0\x05",
        b"\x04\0\0\0\0\0\0\0\x09\x01\0\0\0\0\0\0\0\0\0\x06",
        b"\x01\0\x02u8\0",
    ];
    let layout = Layout::of::<Wrapper<Option<Vec<BTreeSet<[u8; 9]>>>>>();
    assert_layout(layout, &bytes.concat());
}

#[test]
fn a_stored_layout_that_is_broken_or_endless_is_an_error() {
    for broken in [&b"\0"[..], b"\x01\x05\x01\0\0\0\0\0\0\0\0\0\x01"] {
        let error = refusal::<Layout>(broken);
        assert_eq!(error.to_string(), "a layout lacks one of its types");
    }
    let holds_itself = decode(b"\x01\x02\0\0\x01\0\0\0\0\0\0\0\0\0\0").unwrap();
    let change = Layout::of::<u8>().reads(&holds_itself).unwrap_err();
    assert_eq!(change.to_string(), "the layouts are too large to compare");
    let escape = decode(b"\x01\x01\0\x01\x1b\0").unwrap();
    let change = Layout::of::<u8>().reads(&escape).unwrap_err();
    assert_eq!(change.to_string(), r"\u{1b} became u8");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_layout_causes_no_panic(at: prop::sample::Index, byte in 0_u8..8) {
        let layout = Layout::of::<(Vec<Point>, Option<[Wrapper<u8>; 9]>)>();
        let mut bytes = bytes_of(&layout);
        *at.get_mut(&mut bytes) = byte;
        if let Ok(damaged) = decode::<Layout>(&bytes) {
            prop_assert_eq!(bytes_of(&damaged), bytes);
            let _ = (layout.reads(&damaged), damaged.reads(&layout));
        }
    }
}
