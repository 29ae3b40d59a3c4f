use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;

use crate::collections::write_collection;
use crate::compounds::try_array;
use crate::decode::{Decode, DecodeOwned, Reader, read_elements};
use crate::encode::{Encode, Writer};
use crate::error::{DecodeError, DecodeErrorKind, EncodeError};
use crate::shape::Shape;
use crate::sizes::{array_size, min_size};

/// Another layout for values of type `T`, chosen for a field with `#[wire(with = TheFormat)]`.
///
/// Implement it on a marker type to send a type from another crate. Formats nest in options,
/// arrays and vectors: `#[wire(with = Vec<Varint>)]`.
pub trait Format<T> {
    /// The size of the encoding, if it is the same for every value, as in [`Encode::FIXED_SIZE`].
    const FIXED_SIZE: Option<usize> = None;

    /// Writes `value`.
    fn encode(value: &T, writer: &mut Writer<'_>) -> Result<(), EncodeError>;

    /// Reads a value.
    fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError>;

    /// How the bytes are arranged, as in [`Encode::wire_shape`].
    fn wire_shape() -> Shape {
        Shape::opaque(Self::FIXED_SIZE)
    }
}

/// The [`Format`] that gives small integers fewer bytes: LEB128, after zigzag if signed.
///
/// 0 to 127, or -64 to 63, take one byte.
#[derive(Debug)]
pub struct Varint;

macro_rules! varints {
    ($name:literal, $to_wire:expr, $from_wire:expr, $wide:ty: $($integer:ty)*) => {$(
        impl Format<$integer> for Varint {
            #[inline]
            fn encode(value: &$integer, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                writer.write_varint($to_wire(*value as $wide));
                Ok(())
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<$integer, DecodeError> {
                let wide: $wide = $from_wire(reader.read_varint()?);
                wide.try_into().map_err(|_| DecodeErrorKind::BadVarint.into())
            }

            fn wire_shape() -> Shape {
                Shape::primitive($name)
            }
        }
    )*};
}

varints!("Varint", u64::from, u64::from, u64: u16 u32 u64 usize);
varints!("signed Varint", zigzag, unzigzag, i64: i16 i32 i64 isize);

/// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
#[inline]
fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// The [`Format`] that rounds a float to the nearest `1 / STEPS`, and sends that number of steps
/// as an `Integer` of 8, 16 or 32 bits.
///
/// `Quantized<i16, 256>` covers -128 to just under 128 in two bytes. Zero and whole numbers stay
/// exact. NaN and values out of range are errors, so clamp first where that is what you mean.
#[derive(Debug)]
pub struct Quantized<Integer, const STEPS: u32>(PhantomData<Integer>);

impl<Integer: TryFrom<i64>, const STEPS: u32> Quantized<Integer, STEPS> {
    const SCALE: f64 = {
        assert!(STEPS > 0, "Quantized needs at least one step a unit");
        STEPS as f64
    };

    /// The nearest number of steps, halves away from zero, if it is in range.
    #[inline]
    fn steps(value: f64) -> Option<Integer> {
        // `round` would be a call into the C library on most x86-64 targets.
        let steps = value * Self::SCALE + 0.5_f64.copysign(value);
        Integer::try_from(steps as i64)
            .ok()
            .filter(|_| !steps.is_nan())
    }

    #[cold]
    fn out_of_range(value: impl Display) -> String {
        let integer = type_name::<Integer>();
        format!("{value} does not fit in {integer} at {STEPS} steps a unit")
    }
}

macro_rules! quantized {
    ($($float:ty)*) => {$(
        impl<Integer, const STEPS: u32> Format<$float> for Quantized<Integer, STEPS>
        where
            Integer: Encode + DecodeOwned + TryFrom<i64> + Into<f64>,
        {
            const FIXED_SIZE: Option<usize> = <Integer as Encode>::FIXED_SIZE;

            #[inline]
            fn encode(value: &$float, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                match Self::steps(f64::from(*value)) {
                    Some(steps) => writer.write(&steps),
                    None => Err(EncodeError::invalid(Self::out_of_range(value))),
                }
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<$float, DecodeError> {
                let value = (reader.read::<Integer>()?.into() / Self::SCALE) as $float;
                // An `f32` can round the top of a 32-bit range to beyond it. What a server has
                // accepted, it must be able to send on.
                if size_of::<Integer>() >= size_of::<$float>() && Self::steps(value.into()).is_none() {
                    return Err(DecodeError::invalid(Self::out_of_range(value)));
                }
                Ok(value)
            }

            fn wire_shape() -> Shape {
                Shape::primitive(format!("Quantized<{}, {STEPS}>", type_name::<Integer>()))
            }
        }
    )*};
}

quantized!(f32 f64);

impl<T, F: Format<T>> Format<Option<T>> for Option<F> {
    #[inline]
    fn encode(value: &Option<T>, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&value.is_some())?;
        value.iter().try_for_each(|value| F::encode(value, writer))
    }

    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<Option<T>, DecodeError> {
        bool::decode(reader)?.then(|| F::decode(reader)).transpose()
    }

    fn wire_shape() -> Shape {
        Shape::of_format::<F, T>().option()
    }
}

impl<T, F: Format<T>, const N: usize> Format<[T; N]> for [F; N] {
    const FIXED_SIZE: Option<usize> = array_size(F::FIXED_SIZE, N);

    #[inline]
    fn encode(values: &[T; N], writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        values.iter().try_for_each(|value| F::encode(value, writer))
    }

    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<[T; N], DecodeError> {
        try_array(|| F::decode(reader))
    }

    fn wire_shape() -> Shape {
        Shape::of_format::<F, T>().array(N)
    }
}

impl<T, F: Format<T>> Format<Vec<T>> for Vec<F> {
    #[inline]
    fn encode(values: &Vec<T>, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        write_collection(values.iter(), F::FIXED_SIZE, writer, F::encode)
    }

    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<Vec<T>, DecodeError> {
        let count = reader.read_count::<T>(min_size(F::FIXED_SIZE))?;
        reader.nested(|reader| read_elements(count, F::FIXED_SIZE, reader, F::decode))
    }

    fn wire_shape() -> Shape {
        Shape::of_format::<F, T>().list()
    }
}
