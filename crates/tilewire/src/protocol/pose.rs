use std::time::Duration;

use tilewire_codec::{DecodeError, Format, Reader, Varint, Writer};
use tilewire_collide::{Body, UNITS_PER_TILE};

use super::delta;

/// How far a ballistic entity may stray from the flight that clients were told of, in tiles.
const FLIGHT_TOLERANCE: f64 = 1.0 / 32.0;
/// A flight's velocity and acceleration are rounded to these parts of a tile.
const FLIGHT_STEPS_PER_TILE: f32 = 64.0;
/// Most sides are a whole number of 1/32 tiles, and then take one byte.
const ROUND_SIDE_UNITS: u64 = UNITS_PER_TILE as u64 / 32;
/// Most flights began a whole number of milliseconds ago.
const ROUND_AGE_MICROS: u64 = 1000;

// The fields of an entity, in the order in which they follow its head. A position's low 16
// bits stand apart, since the rest changes only once in 16 tiles.
const X_LOW: u8 = 1 << 0;
const Y_LOW: u8 = 1 << 1;
const HIGH: u8 = 1 << 2;
const SIZE: u8 = 1 << 3;
const FLIGHT: u8 = 1 << 4;
const TELEPORTS: u8 = 1 << 5;
const VIEW: u8 = 1 << 6;
const ALL: u8 = (1 << Fields::COUNT) - 1;

/// Marks the head of a change that has no other fields than `X_LOW` and `Y_LOW`. The bits of the
/// others then hold the start of the step between the ids, and the last says whether more follows.
const ONLY_MOVES: u8 = 1 << 7;
const LOW: u8 = X_LOW | Y_LOW;
const STEP_SHIFT: u32 = 2;
const STEP_BITS: u32 = 4;
const STEP_GOES_ON: u8 = 1 << 6;

/// Some of an entity's fields, a bit each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fields(pub(crate) u8);

impl Fields {
    pub(crate) const COUNT: usize = 7;
    /// So many of the first fields are all that a plain move changes.
    pub(crate) const MOVE_COUNT: usize = LOW.count_ones() as usize;
    /// A change of no field says that the entity is gone.
    pub(crate) const NONE: Self = Self(0);
    /// The index of the view's bit.
    pub(crate) const VIEW_INDEX: usize = VIEW.trailing_zeros() as usize;

    #[inline]
    pub(crate) fn has_view(self) -> bool {
        self.0 & VIEW != 0
    }

    /// Begins a change of these fields, to the entity whose id is `step` above the one before.
    #[inline(always)]
    pub(crate) fn write_head(self, step: i64, out: &mut Vec<u8>) {
        let mut step = (step << 1 ^ step >> 63).cast_unsigned();
        if self.0 & !LOW == 0 {
            let start = ONLY_MOVES | self.0 | ((step % (1 << STEP_BITS)) as u8) << STEP_SHIFT;
            step >>= STEP_BITS;
            if step == 0 {
                return out.push(start);
            }
            out.push(start | STEP_GOES_ON);
        } else {
            out.push(self.0);
        }
        Writer::new(out).write_varint(step);
    }

    /// The step from the id before, and the fields that follow.
    #[inline]
    pub(crate) fn read_head(reader: &mut Reader<'_>) -> Result<(i64, Self), DecodeError> {
        let head: u8 = reader.read()?;
        let (fields, step) = if head & ONLY_MOVES == 0 {
            (head, reader.read_varint()?)
        } else {
            let rest = (head & STEP_GOES_ON != 0).then(|| reader.read_varint());
            let start = u64::from(head >> STEP_SHIFT) % (1 << STEP_BITS);
            (head & LOW, rest.unwrap_or(Ok(0))? << STEP_BITS | start)
        };
        let step = (step >> 1).cast_signed() ^ -(step & 1).cast_signed();
        Ok((step, Self(fields)))
    }
}

/// Where clients know an entity's box to be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    /// In units: the position, or where the flight began.
    origin: [i32; 2],
    size: [i32; 2],
    flight: Option<Flight>,
    /// Counts its teleports, and wraps around.
    pub(crate) teleports: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Flight {
    since: Duration,
    velocity: [i32; 2],
    acceleration: [i32; 2],
}

/// What a client has to know of a change, beyond the new pose and view.
pub(crate) enum Change {
    Gone,
    Present {
        /// Whether every field was sent, as for an entity that the client may not have.
        is_whole: bool,
        /// Whether its size or its view was sent.
        has_look: bool,
    },
}

impl Pose {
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
        let steps = |part: f32| (part * FLIGHT_STEPS_PER_TILE).round() as i32;
        self.flight = Some(Flight {
            since: now,
            velocity: velocity.map(steps),
            acceleration: acceleration.map(steps),
        });
        self
    }

    #[inline]
    pub(crate) fn is_in_flight(&self) -> bool {
        self.flight.is_some()
    }

    /// The box's least corner, in tiles.
    #[inline]
    pub(crate) fn position_at(&self, time: Duration) -> [f64; 2] {
        let origin = self.origin.map(tiles);
        let Some(flight) = self.flight else {
            return origin;
        };
        let t = time.saturating_sub(flight.since).as_secs_f64();
        let in_tiles = |steps: i32| f64::from(steps) / f64::from(FLIGHT_STEPS_PER_TILE);
        let [v, a] = [flight.velocity, flight.acceleration].map(|it| it.map(in_tiles));
        [0, 1].map(|axis| origin[axis] + (v[axis] + a[axis] * t / 2.0) * t)
    }

    /// The box's size, in tiles.
    pub(crate) fn size(&self) -> [f64; 2] {
        self.size.map(tiles)
    }

    /// The fields in which two states of an entity differ.
    #[inline]
    pub(crate) fn differences(&self, old: &Self, is_view_new: bool) -> Fields {
        let [x, y] = [0, 1].map(|axis| (self.origin[axis] ^ old.origin[axis]).cast_unsigned());
        let bit = |field: u8, differs: bool| field * u8::from(differs);
        Fields(
            bit(X_LOW, x as u16 != 0)
                | bit(Y_LOW, y as u16 != 0)
                | bit(HIGH, (x | y) >> 16 != 0)
                | bit(SIZE, self.size != old.size)
                | bit(FLIGHT, self.flight != old.flight)
                | bit(TELEPORTS, self.teleports != old.teleports)
                | bit(VIEW, is_view_new),
        )
    }

    /// Writes those of these fields that a plain move changes.
    #[inline(always)]
    pub(crate) fn write_move(&self, Fields(fields): Fields, out: &mut Vec<u8>) {
        let has = |field| fields & field != 0;
        let [x, y] = self.origin.map(i32::cast_unsigned);
        // Which axes have moved cannot be foreseen, so both are written, and kept only if they have.
        let low = (x << 16 | y & 0xffff) << (16 * u32::from(!has(X_LOW)));
        let end = out.len() + 2 * (usize::from(has(X_LOW)) + usize::from(has(Y_LOW)));
        out.extend_from_slice(&low.to_be_bytes());
        out.truncate(end);
    }

    /// Writes these fields, up to the delta of the view. Each client has its own count
    /// of `teleports`.
    #[inline]
    pub(crate) fn write(
        &self,
        Fields(fields): Fields,
        now: Duration,
        teleports: u8,
        out: &mut Vec<u8>,
    ) {
        let has = |field| fields & field != 0;
        self.write_move(Fields(fields), out);
        if !has(HIGH | SIZE | FLIGHT | TELEPORTS) {
            return;
        }
        let writer = &mut Writer::new(out);
        if has(HIGH) {
            write_signed(self.origin.map(|origin| origin >> 16), writer);
        }
        if has(SIZE) {
            let [width, height] = (self.size).map(|side| shorten(side as u64, ROUND_SIDE_UNITS));
            writer.write_varint(width << 1 | u64::from(width != height));
            if width != height {
                writer.write_varint(height);
            }
        }
        if has(FLIGHT) {
            Flight::write(self.flight, now, writer);
        }
        if has(TELEPORTS) {
            writer.write_bytes(&[teleports]);
        }
    }

    /// Applies a change to this pose and its encoded view.
    #[inline]
    pub(crate) fn read_change(
        &mut self,
        Fields(fields): Fields,
        view: &mut Vec<u8>,
        now: Duration,
        reader: &mut Reader<'_>,
    ) -> Result<Change, DecodeError> {
        let has = |field| fields & field != 0;
        if Fields(fields) == Fields::NONE {
            return Ok(Change::Gone);
        }
        for (origin, field) in self.origin.iter_mut().zip([X_LOW, Y_LOW]) {
            if has(field) {
                *origin = *origin & !0xffff | i32::from(reader.read::<u16>()?);
            }
        }
        if has(HIGH) {
            for (origin, high) in self.origin.iter_mut().zip(read_signed(reader)?) {
                *origin = *origin & 0xffff | high << 16;
            }
        }
        if has(SIZE) {
            let head = reader.read_varint()?;
            let height = (head & 1 == 1).then(|| reader.read_varint()).transpose()?;
            for (side, code) in (self.size.iter_mut()).zip([head >> 1, height.unwrap_or(head >> 1)])
            {
                let units = lengthen(code, ROUND_SIDE_UNITS);
                *side = units.try_into().map_err(DecodeError::invalid)?;
            }
        }
        if has(FLIGHT) {
            self.flight = Flight::read(now, reader)?;
        }
        if has(TELEPORTS) {
            self.teleports = reader.read()?;
        }
        if has(VIEW) {
            delta::apply(reader, view)?;
        }
        Ok(Change::Present {
            is_whole: fields == ALL,
            has_look: has(SIZE | VIEW),
        })
    }
}

impl Flight {
    /// Begins with a varint: 0 for none, or else the age and whether an acceleration follows.
    fn write(flight: Option<Self>, now: Duration, writer: &mut Writer<'_>) {
        let Some(flight) = flight else {
            return writer.write_varint(0);
        };
        let vectors = [flight.velocity, flight.acceleration];
        let count = 1 + u8::from(flight.acceleration != [0; 2]);
        // Ticks begin at whole nanoseconds, so a span of them may be one short.
        let age = now.saturating_sub(flight.since) + Duration::from_nanos(1);
        let age = shorten(age.as_micros() as u64, ROUND_AGE_MICROS);
        writer.write_varint(2 * age + u64::from(count));
        for &vector in &vectors[..count.into()] {
            write_signed(vector, writer);
        }
    }

    fn read(now: Duration, reader: &mut Reader<'_>) -> Result<Option<Self>, DecodeError> {
        let Some(head) = reader.read_varint()?.checked_sub(1) else {
            return Ok(None);
        };
        let age = Duration::from_micros(lengthen(head / 2, ROUND_AGE_MICROS));
        Ok(Some(Self {
            since: now.saturating_sub(age),
            velocity: read_signed(reader)?,
            acceleration: if head % 2 == 1 {
                read_signed(reader)?
            } else {
                [0; 2]
            },
        }))
    }
}

/// A code for `value` that is small if that is a multiple of `round`.
#[inline]
fn shorten(value: u64, round: u64) -> u64 {
    match value % round {
        0 => (value / round) << 1,
        _ => value << 1 | 1,
    }
}

#[inline]
fn lengthen(code: u64, round: u64) -> u64 {
    (code >> 1).saturating_mul(if code & 1 == 0 { round } else { 1 })
}

#[inline]
fn write_signed(pair: [i32; 2], writer: &mut Writer<'_>) {
    <[Varint; 2]>::encode(&pair, writer).expect("every integer has a varint");
}

#[inline]
fn read_signed(reader: &mut Reader<'_>) -> Result<[i32; 2], DecodeError> {
    <[Varint; 2]>::decode(reader)
}

#[inline]
fn tiles(units: i32) -> f64 {
    f64::from(units) / f64::from(UNITS_PER_TILE)
}

#[test]
fn a_pose_is_read_as_it_was_written() {
    let mut rng = fastrand::Rng::with_seed(1);
    let now = Duration::from_secs(9);
    for _ in 0..500 {
        let mut number = || rng.i32(..) >> rng.u32(..32) << rng.u32(..10);
        let [origin, size, velocity, acceleration] = [(); 4].map(|()| [number(), number()]);
        let size = size.map(|side| side & i32::MAX);
        let flight = Flight {
            since: now - Duration::from_micros(rng.u64(..9000) * [1, 1000][rng.usize(..2)]),
            velocity,
            acceleration: [acceleration, [0; 2]][rng.usize(..2)],
        };
        let pose = Pose {
            origin,
            size: [size[0], size[rng.usize(..2)]],
            flight: rng.bool().then_some(flight),
            teleports: rng.u8(..),
        };
        let (mut bytes, mut read) = (Vec::new(), Pose::default());
        pose.write(Fields(ALL & !VIEW), now, pose.teleports, &mut bytes);
        let reader = &mut Reader::new(&bytes);
        read.read_change(Fields(ALL & !VIEW), &mut Vec::new(), now, reader)
            .unwrap();
        assert_eq!((read, reader.rest().len()), (pose, 0));
    }
}

#[test]
fn a_head_is_read_as_it_was_written_and_a_move_nearby_takes_one_byte() {
    let steps = [i64::MIN, -9, -8, 0, 7, 8, 1023, 1024, i64::MAX].into_iter();
    for (step, fields) in steps.flat_map(|step| (0..=ALL).map(move |fields| (step, fields))) {
        let mut bytes = Vec::new();
        Fields(fields).write_head(step, &mut bytes);
        let mut reader = Reader::new(&bytes);
        assert!(Fields::read_head(&mut reader) == Ok((step, Fields(fields))));
        assert!(reader.rest().is_empty());
        assert_eq!(bytes.len() == 1, (-8..8).contains(&step) && fields <= LOW);
    }
}
