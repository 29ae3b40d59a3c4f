//! Tuples, arrays, options and pointers.

use std::sync::Arc;

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer};
use crate::error::{DecodeError, EncodeError};
use crate::shape::Shape;
use crate::sizes::{array_size, total_size};

macro_rules! tuples {
    ($(($($index:tt $T:ident),*))*) => {$(
        impl<$($T: Encode),*> Encode for ($($T,)*) {
            const FIXED_SIZE: Option<usize> = total_size(&[$($T::FIXED_SIZE),*]);

            #[inline]
            fn encode(&self, _writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                $(_writer.write(&self.$index)?;)*
                Ok(())
            }

            fn wire_shape() -> Shape {
                Shape::of_fields("", vec![$(("", Shape::of::<$T>())),*])
            }
        }

        impl<'de, $($T: Decode<'de>),*> Decode<'de> for ($($T,)*) {
            const FIXED_SIZE: Option<usize> = total_size(&[$($T::FIXED_SIZE),*]);
            const MIN_SIZE: usize = 0 $(+ $T::MIN_SIZE)*;

            #[inline]
            fn decode(_reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                Ok(($(_reader.read::<$T>()?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H)
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    const FIXED_SIZE: Option<usize> = array_size(T::FIXED_SIZE, N);

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        match T::FIXED_SIZE {
            // These elements are never padded, so they are laid out as those of a list.
            Some(1..) => T::encode_elements(self, writer),
            _ => self.iter().try_for_each(|element| writer.write(element)),
        }
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().array(N)
    }
}

impl<'de, T: Decode<'de>, const N: usize> Decode<'de> for [T; N] {
    const FIXED_SIZE: Option<usize> = array_size(T::FIXED_SIZE, N);
    const MIN_SIZE: usize = N * T::MIN_SIZE;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        try_array(|| reader.read())
    }
}

/// Fills an array without allocating, and stops at the first error.
#[inline]
pub(crate) fn try_array<T, const N: usize>(
    mut next: impl FnMut() -> Result<T, DecodeError>,
) -> Result<[T; N], DecodeError> {
    let mut slots = [const { None }; N];
    for slot in &mut slots {
        *slot = Some(next()?);
    }
    Ok(slots.map(|slot| slot.expect("the loop filled every slot")))
}

impl<T: Encode> Encode for Option<T> {
    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&self.is_some())?;
        self.iter().try_for_each(|value| writer.write(value))
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().option()
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for Option<T> {
    const MIN_SIZE: usize = bool::MIN_SIZE;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        reader.read::<bool>()?.then(|| reader.read()).transpose()
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    const FIXED_SIZE: Option<usize> = T::FIXED_SIZE;

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        T::encode(self, writer)
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>()
    }
}

macro_rules! pointers {
    ($($Pointer:ident)*) => {$(
        impl<T: Encode + ?Sized> Encode for $Pointer<T> {
            fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                writer.nested(|writer| T::encode(self, writer))
            }

            fn wire_shape() -> Shape {
                Shape::of::<T>()
            }
        }

        impl<'de, T: Decode<'de>> Decode<'de> for $Pointer<T> {
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                reader.claim_memory(size_of::<T>())?;
                reader.nested(T::decode).map(Self::new)
            }
        }

        impl<'de, T: Decode<'de>> Decode<'de> for $Pointer<[T]> {
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                reader.nested(Vec::decode).map(Self::from)
            }
        }

        impl<'de> Decode<'de> for $Pointer<str> {
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                reader.nested(String::decode).map(Self::from)
            }
        }
    )*};
}

pointers!(Box Arc);
