//! Numbers, `bool`, durations and text.

use std::time::Duration;

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer};
use crate::error::{DecodeError, DecodeErrorKind, EncodeError, EncodeErrorKind};
use crate::shape::Shape;

macro_rules! numbers {
    ($read:ident: $($number:ty)*) => {$(
        impl Encode for $number {
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());

            #[inline]
            fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
                writer.write_bytes(&self.to_be_bytes());
                Ok(())
            }

            fn wire_shape() -> Shape {
                Shape::primitive(stringify!($number))
            }
        }

        impl<'de> Decode<'de> for $number {
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());

            #[inline]
            fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
                reader.$read().map(Self::from_be_bytes)
            }
        }
    )*};
}

numbers!(read_array: u16 u32 u64 u128 i8 i16 i32 i64 i128);
numbers!(read_float: f32 f64);

impl Encode for u8 {
    const FIXED_SIZE: Option<usize> = Some(1);

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        Self::encode_elements(&[*self], writer)
    }

    #[inline]
    fn encode_elements(elements: &[u8], writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write_bytes(elements);
        Ok(())
    }

    fn wire_shape() -> Shape {
        Shape::primitive("u8")
    }
}

impl<'de> Decode<'de> for u8 {
    const FIXED_SIZE: Option<usize> = Some(1);

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        reader.read_array().map(|[byte]| byte)
    }

    #[inline]
    fn decode_elements(count: usize, reader: &mut Reader<'de>) -> Result<Vec<u8>, DecodeError> {
        reader.read_bytes(count).map(Vec::from)
    }
}

impl Encode for bool {
    const FIXED_SIZE: Option<usize> = Some(1);

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&u8::from(*self))
    }

    fn wire_shape() -> Shape {
        Shape::primitive("bool")
    }
}

impl<'de> Decode<'de> for bool {
    const FIXED_SIZE: Option<usize> = Some(1);

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        match reader.read()? {
            0 => Ok(false),
            1 => Ok(true),
            byte => Err(DecodeErrorKind::BadBool(byte).into()),
        }
    }
}

impl Encode for Duration {
    const FIXED_SIZE: Option<usize> = <(u64, u32) as Encode>::FIXED_SIZE;

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&(self.as_secs(), self.subsec_nanos()))
    }

    fn wire_shape() -> Shape {
        Shape::primitive("Duration")
    }
}

impl<'de> Decode<'de> for Duration {
    const FIXED_SIZE: Option<usize> = <Self as Encode>::FIXED_SIZE;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        match reader.read()? {
            (seconds, nanos @ ..1_000_000_000) => Ok(Self::new(seconds, nanos)),
            (_, nanos) => Err(DecodeError::invalid(format_args!(
                "{nanos} nanoseconds are a second or more"
            ))),
        }
    }
}

impl Encode for str {
    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        let len = u16::try_from(self.len()).map_err(|_| EncodeErrorKind::TooLong {
            bytes: self.len(),
            max: u16::MAX.into(),
        })?;
        writer.write(&len)?;
        writer.write_bytes(self.as_bytes());
        Ok(())
    }

    fn wire_shape() -> Shape {
        Shape::primitive("String")
    }
}

impl<'de: 'a, 'a> Decode<'de> for &'a str {
    const MIN_SIZE: usize = u16::MIN_SIZE;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let len: u16 = reader.read()?;
        str::from_utf8(reader.read_bytes(len.into())?).map_err(|_| DecodeErrorKind::BadUtf8.into())
    }
}

impl Encode for String {
    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(self.as_str())
    }

    fn wire_shape() -> Shape {
        Shape::of::<str>()
    }
}

impl<'de> Decode<'de> for String {
    const MIN_SIZE: usize = <&str>::MIN_SIZE;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let text: &str = reader.read()?;
        reader.claim_memory(text.len())?;
        Ok(text.to_owned())
    }
}
