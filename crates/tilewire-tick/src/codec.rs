use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Shape, Writer};

use crate::rates::Rates;

const _: () = assert!(Rates::MAX <= u16::MAX as u32);

/// `tickrate:u16 physics_rate_min:u16 update_rate:u16`
impl Encode for Rates {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        let settings = [self.tickrate(), self.physics_rate_min(), self.update_rate()];
        writer.write(&settings.map(|rate| rate as u16))
    }

    fn wire_shape() -> Shape {
        Shape::of::<[u16; 3]>()
    }
}

/// Refuses what [`Rates::new`] refuses.
impl<'de> Decode<'de> for Rates {
    const MIN_SIZE: usize = <[u16; 3]>::MIN_SIZE;

    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let [tick, physics, update] = reader.read::<[u16; 3]>()?.map(u32::from);
        Self::new(tick, physics, update).map_err(DecodeError::invalid)
    }
}

#[cfg(test)]
mod tests {
    use tilewire_codec::{decode, encode};

    use crate::rates::Rates;

    #[test]
    fn rates_are_three_big_endian_numbers() {
        let (rates, mut bytes) = (Rates::new(60, 300, 20).unwrap(), Vec::new());
        encode(&rates, &mut bytes).unwrap();
        assert_eq!(bytes, [0, 60, 1, 44, 0, 20]);
        assert_eq!(decode(&bytes), Ok(rates));
    }

    #[test]
    fn invalid_rates_do_not_decode() {
        let error = decode::<Rates>(&[0, 60, 0, 60, 0, 90]).unwrap_err();
        assert_eq!(error.to_string(), "update_rate 90 is above tickrate 60");
    }
}
