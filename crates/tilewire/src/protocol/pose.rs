use std::time::Duration;

use tilewire_codec::{DecodeError, EncodeError, Format, Reader, Varint, Writer};
use tilewire_collide::{Body, UNITS_PER_TILE};

use super::delta;

/// How far a ballistic entity may stray from the flight that clients were told of, in tiles.
const FLIGHT_TOLERANCE: f64 = 1.0 / 32.0;

// What a change consists of, in the order in which the parts follow this byte.
const X: u8 = 1 << 0;
const Y: u8 = 1 << 1;
const SIZE: u8 = 1 << 2;
const FLIGHT: u8 = 1 << 3;
const ACCELERATION: u8 = 1 << 4;
const VIEW: u8 = 1 << 5;
const TELEPORTED: u8 = 1 << 6;
const GONE: u8 = 1 << 7;

/// Where clients know an entity's box to be. The default is the baseline of a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    /// In units: the position, or where the flight began.
    origin: [i32; 2],
    size: [i32; 2],
    flight: Option<Flight>,
    teleports: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Flight {
    since: Duration,
    velocity: [f32; 2],
    acceleration: [f32; 2],
}

/// What a client has to know of a change, beyond the new pose and view.
pub(crate) enum Change {
    Gone,
    /// Its look is its size and its view.
    Present {
        teleported: bool,
        new_look: bool,
    },
}

impl Pose {
    /// The whole change for an entity that a client no longer sees.
    pub(crate) const GONE: u8 = GONE;

    #[inline]
    pub(crate) fn of(body: &Body, teleports: u8) -> Self {
        Self {
            origin: body.position().to_units(),
            size: body.size().to_units(),
            flight: None,
            teleports,
        }
    }

    /// The pose of a ballistic entity: the flight of `earlier`, for as long as that still holds.
    pub(crate) fn in_flight(mut self, body: &Body, now: Duration, earlier: Option<&Self>) -> Self {
        let (velocity, acceleration) = (body.velocity(), body.acceleration());
        let is_finite = velocity
            .iter()
            .chain(&acceleration)
            .all(|part| part.is_finite());
        if body.on_floor() || !is_finite || (velocity, acceleration) == Default::default() {
            return self;
        }
        let actual = self.position_at(now);
        let still_holds = |earlier: &&Self| {
            let told = earlier.position_at(now);
            earlier.flight.is_some()
                && (earlier.size, earlier.teleports) == (self.size, self.teleports)
                && (0..2).all(|axis| (told[axis] - actual[axis]).abs() <= FLIGHT_TOLERANCE)
        };
        if let Some(earlier) = earlier.filter(still_holds) {
            return *earlier;
        }
        self.flight = Some(Flight {
            since: now,
            velocity,
            acceleration,
        });
        self
    }

    /// The box's least corner, in tiles.
    #[inline]
    pub(crate) fn position_at(&self, time: Duration) -> [f64; 2] {
        let origin = self.origin.map(tiles);
        let Some(flight) = self.flight else {
            return origin;
        };
        let t = time.saturating_sub(flight.since).as_secs_f64();
        let (v, a) = (
            flight.velocity.map(f64::from),
            flight.acceleration.map(f64::from),
        );
        [0, 1].map(|axis| origin[axis] + (v[axis] + a[axis] * t / 2.0) * t)
    }

    /// The box's size, in tiles.
    pub(crate) fn size(&self) -> [f64; 2] {
        self.size.map(tiles)
    }

    /// Writes what turns `old` and its view into this pose and its view: nothing, if they are equal.
    pub(crate) fn write_change(
        &self,
        view: &[u8],
        (old, old_view): (&Self, &[u8]),
        now: Duration,
        out: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        let new_flight = self.flight != old.flight;
        let accelerates = self
            .flight
            .is_some_and(|flight| flight.acceleration != [0.0; 2]);
        let parts = [
            (X, self.origin[0] != old.origin[0]),
            (Y, self.origin[1] != old.origin[1]),
            (SIZE, self.size != old.size),
            (FLIGHT, new_flight),
            (ACCELERATION, new_flight && accelerates),
            (VIEW, view != old_view),
            (TELEPORTED, self.teleports != old.teleports),
        ];
        let flags = parts
            .iter()
            .fold(0, |flags, &(flag, set)| flags | if set { flag } else { 0 });
        if flags == 0 {
            return Ok(());
        }
        let writer = &mut Writer::new(out);
        writer.write(&flags)?;
        for (axis, flag) in [X, Y].into_iter().enumerate() {
            if flags & flag != 0 {
                Varint::encode(&self.origin[axis].wrapping_sub(old.origin[axis]), writer)?;
            }
        }
        if flags & SIZE != 0 {
            <[Varint; 2]>::encode(&self.size, writer)?;
        }
        if flags & FLIGHT != 0 {
            writer.write(&self.flight.is_some())?;
        }
        if let Some(flight) = self.flight.filter(|_| new_flight) {
            writer.write_varint(now.saturating_sub(flight.since).as_micros() as u64);
            writer.write(&flight.velocity)?;
            if accelerates {
                writer.write(&flight.acceleration)?;
            }
        }
        if flags & VIEW != 0 {
            delta::write(old_view, view, out);
        }
        Ok(())
    }

    /// Applies what [`write_change`](Self::write_change) wrote to this pose and its encoded view.
    #[inline]
    pub(crate) fn read_change(
        &mut self,
        view: &mut Vec<u8>,
        now: Duration,
        reader: &mut Reader<'_>,
    ) -> Result<Change, DecodeError> {
        let flags: u8 = reader.read()?;
        let has = |flag| flags & flag != 0;
        if has(GONE) {
            return Ok(Change::Gone);
        }
        for (origin, flag) in self.origin.iter_mut().zip([X, Y]) {
            if has(flag) {
                *origin = origin.wrapping_add(Varint::decode(reader)?);
            }
        }
        if has(SIZE) {
            self.size = <[Varint; 2]>::decode(reader)?;
        }
        if has(FLIGHT) {
            let flies: bool = reader.read()?;
            let flight = flies.then(|| Flight::read(has(ACCELERATION), now, reader));
            self.flight = flight.transpose()?;
        }
        if has(VIEW) {
            delta::apply(reader, view)?;
        }
        Ok(Change::Present {
            teleported: has(TELEPORTED),
            new_look: has(SIZE | VIEW),
        })
    }
}

impl Flight {
    fn read(
        accelerates: bool,
        now: Duration,
        reader: &mut Reader<'_>,
    ) -> Result<Self, DecodeError> {
        Ok(Self {
            since: now.saturating_sub(Duration::from_micros(reader.read_varint()?)),
            velocity: reader.read()?,
            acceleration: if accelerates {
                reader.read()?
            } else {
                [0.0; 2]
            },
        })
    }
}

#[inline]
fn tiles(units: i32) -> f64 {
    f64::from(units) / f64::from(UNITS_PER_TILE)
}
