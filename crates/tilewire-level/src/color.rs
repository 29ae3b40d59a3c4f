//! Colours, as both editors write them.

use crate::error::{Error, Result};

/// Red, green, blue and alpha, in sRGB and not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// The tint that changes nothing.
    pub const WHITE: Self = Self([255; 4]);

    /// Reads `#RRGGBB` or `#AARRGGBB`, with or without the `#`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        match (
            digits.len(),
            u32::from_str_radix(digits, 16).map(u32::to_be_bytes),
        ) {
            (6, Ok([_, red, green, blue])) => Ok(Self([red, green, blue, 255])),
            (8, Ok([alpha, red, green, blue])) => Ok(Self([red, green, blue, alpha])),
            _ => Err(Error::invalid(format_args!("{text:?} is not a colour"))),
        }
    }

    /// An editor writes no colour as nothing, or as an empty text.
    pub(crate) fn parse_optional(text: Option<&str>) -> Result<Option<Self>> {
        text.filter(|text| !text.is_empty())
            .map(Self::parse)
            .transpose()
    }

    pub(crate) fn times(self, other: Self) -> Self {
        let product = |index: usize| u16::from(self.0[index]) * u16::from(other.0[index]);
        Self([0, 1, 2, 3].map(|index| ((product(index) + 127) / 255) as u8))
    }
}
