use std::collections::{BTreeMap, VecDeque};
use std::fmt::Debug;

use tilewire_codec::{Decode, DecodeError, DecodeErrorKind, DecodeOwned, Encode, EncodeError};
use tilewire_codec::{Format, Reader, Writer, decode, decode_finite};

use crate::bytes_of;

/// A hand-written format of a fixed size.
struct Negated;

impl Format<f32> for Negated {
    const FIXED_SIZE: Option<usize> = Some(4);

    fn encode(value: &f32, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&-value)
    }

    fn decode(reader: &mut Reader<'_>) -> Result<f32, DecodeError> {
        reader.read().map(|value: f32| -value)
    }
}

#[derive(Debug, PartialEq, Encode, Decode)]
enum Order {
    Aim { angle: f32 },
    Path(#[wire(with = Vec<[Negated; 2]>)] Vec<[f32; 2]>),
}

#[track_caller]
fn check<T: Encode + DecodeOwned + PartialEq + Debug>(holding: fn(f32) -> T) {
    for float in [0.0, -1.5, f32::MAX, f32::MIN, f32::from_bits(1)] {
        let value = holding(float);
        assert_eq!(decode_finite(&bytes_of(&value)), Ok(value));
    }
    for float in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let bytes = bytes_of(&holding(float));
        let error = decode_finite::<T>(&bytes).unwrap_err();
        assert_eq!(error.kind(), &DecodeErrorKind::NotFinite);
        assert_eq!(bytes_of(&decode::<T>(&bytes).unwrap()), bytes);
    }
}

#[test]
fn a_float_that_is_not_finite_is_refused_wherever_it_lies() {
    check(|x| x);
    check(f64::from);
    check(|x| vec![1.0, x]);
    check(|x| vec![(7_u8, [1.0, x])]);
    check(|x| VecDeque::from([Some(Box::new(x))]));
    check(|x| BTreeMap::from([(1_u8, f64::from(x))]));
    check(|angle| vec![Order::Aim { angle }]);
    check(|x| Order::Path(vec![[0.0, x]]));
}

#[test]
fn the_error_names_the_field_and_other_errors_stay_what_they_are() {
    let bytes = bytes_of(&Order::Aim { angle: f32::NAN });
    let error = decode_finite::<Order>(&bytes).unwrap_err();
    assert_eq!(error.to_string(), "Order.Aim.angle: not a finite number");
    let error = decode_finite::<f32>(&[0; 5]).unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::LeftOver(1));
    assert_eq!(decode_finite(&[0xff; 4]), Ok(u32::MAX));
}
