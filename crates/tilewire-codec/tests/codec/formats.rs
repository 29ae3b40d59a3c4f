use tilewire_codec::{
    DecodeError, DecodeErrorKind, EncodeError, Format, Quantized, Reader, Varint, Writer,
};

fn written<F: Format<T>, T>(value: T) -> Result<Vec<u8>, EncodeError> {
    let mut bytes = Vec::new();
    F::encode(&value, &mut Writer::new(&mut bytes)).map(|()| bytes)
}

fn read<F: Format<T>, T>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut reader = Reader::new(bytes);
    let value = F::decode(&mut reader)?;
    reader.finish().map(|()| value)
}

#[test]
fn an_unsigned_varint_is_leb128() {
    let max = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
    let cases: [(u64, &[u8]); 6] = [
        (0, &[0]),
        (127, &[0x7f]),
        (128, &[0x80, 1]),
        (16_383, &[0xff, 0x7f]),
        (16_384, &[0x80, 0x80, 1]),
        (u64::MAX, &max),
    ];
    for (value, bytes) in cases {
        // How it is written depends on the room that is left.
        for room in 0..12 {
            let mut out = Vec::with_capacity(room);
            Varint::encode(&value, &mut Writer::new(&mut out)).unwrap();
            assert_eq!(out, bytes);
        }
        assert_eq!(read::<Varint, _>(bytes), Ok(value));
    }
}

#[test]
fn a_signed_varint_is_zigzagged() {
    let cases: [(i16, &[u8]); 5] = [
        (-1, &[1]),
        (1, &[2]),
        (-64, &[0x7f]),
        (64, &[0x80, 1]),
        (i16::MIN, &[0xff, 0xff, 3]),
    ];
    for (value, bytes) in cases {
        assert_eq!(written::<Varint, _>(value).unwrap(), bytes);
        assert_eq!(read::<Varint, _>(bytes), Ok(value));
    }
    for value in [i64::MIN, i64::MAX] {
        assert_eq!(
            read::<Varint, _>(&written::<Varint, _>(value).unwrap()),
            Ok(value)
        );
    }
}

#[test]
fn a_padded_or_oversized_varint_is_refused() {
    let bad = DecodeError::from(DecodeErrorKind::BadVarint);
    let past_64_bits = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 2];
    for bytes in [&[0x80, 0][..], &[0x81, 0x80, 0], &past_64_bits, &[0x81; 11]] {
        assert_eq!(read::<Varint, u64>(bytes), Err(bad.clone()));
    }
    assert_eq!(read::<Varint, u16>(&[0x80, 0x80, 4]), Err(bad.clone()));
    assert_eq!(read::<Varint, i16>(&[0x80, 0x80, 4]), Err(bad));
}

#[test]
fn a_quantized_float_goes_to_the_nearest_step() {
    type Quarters = Quantized<i8, 4>;
    let cases = [
        (-0.0, 0),
        (0.12, 0),
        (0.125, 1),
        (-0.125, -1),
        (31.87, 127),
        (-32.12, -128_i8),
    ];
    for (value, steps) in cases {
        assert_eq!(
            written::<Quarters, f32>(value).unwrap(),
            steps.to_be_bytes()
        );
        assert_eq!(
            read::<Quarters, f32>(&steps.to_be_bytes()),
            Ok(f32::from(steps) / 4.0)
        );
    }
    assert_eq!(written::<Quantized<u16, 100>, f64>(2.57).unwrap(), [1, 1]);
}

#[test]
fn a_float_out_of_range_is_an_error_and_never_wraps() {
    for value in [
        31.875,
        -32.125,
        1e30,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ] {
        let error = written::<Quantized<i8, 4>, _>(value).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("{value} does not fit in i8 at 4 steps a unit")
        );
    }
}

#[test]
fn a_float_that_could_not_be_sent_on_is_not_accepted() {
    let top = i32::MAX.to_be_bytes();
    assert_eq!(
        read::<Quantized<i32, 1>, f64>(&top),
        Ok(f64::from(i32::MAX))
    );
    let error = read::<Quantized<i32, 1>, f32>(&top).unwrap_err();
    assert_eq!(
        error.to_string(),
        "2147483600 does not fit in i32 at 1 steps a unit"
    );
}
