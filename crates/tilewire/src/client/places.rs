//! Where the remote entities were at each recent update.
//!
//! An update's places lie together, so taking it writes one run of memory, however many there are.

use std::collections::VecDeque;
use std::time::Duration;

use crate::clock::{Clock, Epoch};
use crate::game_world::Viewpoint;
use crate::ids::EntityId;

/// Enough buffers for updates that come in bursts, and not all that a long stall leaves.
const SPARES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) id: EntityId,
    pub(super) position: [f64; 2],
    /// Whether it came here at once, and not by travelling from its place in the update before.
    pub(super) has_jumped: bool,
    /// Whether it may have moved unheard of, since the update was not whole.
    pub(super) is_guess: bool,
}

/// The moment that is on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawn {
    pub(super) time: Duration,
    /// The ticks of the two updates that are blended for it.
    pub(super) updates: [u64; 2],
}

impl Drawn {
    pub(super) fn seen_from(self, tick: u64, epoch: Epoch) -> Viewpoint {
        let rewind = epoch.start_of(tick).saturating_sub(self.time);
        Viewpoint::new(
            rewind,
            self.updates.map(|update| tick.saturating_sub(update)),
        )
    }
}

#[derive(Default)]
pub(super) struct Places {
    /// In the order of their times.
    updates: VecDeque<Sample>,
    /// The memory that they take.
    bytes: usize,
    spare: Vec<Vec<Place>>,
}

struct Sample {
    time: Duration,
    tick: u64,
    /// Sorted by id.
    places: Vec<Place>,
    has_guesses: bool,
}

impl Places {
    /// Adds an update, in the order of the ids. It replaces those that are not older.
    pub(super) fn push(
        &mut self,
        clock: Clock,
        has_guesses: bool,
        new: impl Iterator<Item = Place>,
    ) {
        let (time, tick) = (clock.time(), clock.tick());
        let mut places = self.spare.pop().unwrap_or_default();
        places.clear();
        places.extend(new);
        // A paused game sends the same moment again, and so does an update's later part.
        while self.updates.back().is_some_and(|last| last.time >= time)
            && let Some(replaced) = self.updates.pop_back()
        {
            for place in &mut places {
                place.has_jumped |= replaced.get(place.id).is_some_and(|old| old.has_jumped);
            }
            self.recycle(replaced);
        }
        if self.updates.back().is_some_and(|last| last.has_guesses) {
            let known = places.iter().filter(|it| !it.is_guess && !it.has_jumped);
            known.for_each(|place| self.mend_guesses(place, time));
        }
        let sample = Sample {
            time,
            tick,
            places,
            has_guesses,
        };
        self.bytes += sample.bytes();
        self.updates.push_back(sample);
    }

    /// Keeps the last two, which give the speed to extrapolate with.
    pub(super) fn forget_before(&mut self, time: Duration) {
        while self.updates.len() > 2
            && self.updates[1].time <= time
            && let Some(oldest) = self.updates.pop_front()
        {
            self.recycle(oldest);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn latest(&self, id: EntityId) -> Option<[f64; 2]> {
        Some(self.updates.back()?.get(id)?.position)
    }

    pub(super) fn drawn_at(&self, time: Duration) -> Drawn {
        let updates = self.around(time).map(|both| both.map(|it| it.tick));
        Drawn {
            time,
            updates: updates.unwrap_or_default(),
        }
    }

    pub(super) fn at(&self, id: EntityId, time: Duration) -> Option<[f64; 2]> {
        let [earlier, later] = self.around(time)?;
        match (earlier.get(id), later.get(id)) {
            (Some(from), Some(to)) if !to.has_jumped && earlier.time < later.time => {
                let t = (time - earlier.time).div_duration_f64(later.time - earlier.time);
                Some(lerp(&from.position, &to.position, t))
            }
            // One that is gone holds still too, or it would fly through the wall that it hit.
            (from, to) => Some(if time < later.time { from } else { to }?.position),
        }
    }

    /// The time of the update that follows `time`, and how far `time` has come from the one before;
    /// unless this entity jumps between the two.
    pub(super) fn progress(&self, id: EntityId, time: Duration) -> Option<(Duration, f32)> {
        let [earlier, later] = self.around(time).filter(|[_, later]| time < later.time)?;
        let fraction = (time - earlier.time).div_duration_f32(later.time - earlier.time);
        (!later.get(id)?.has_jumped).then_some((later.time, fraction))
    }

    /// The updates before and after `time`, or the last two.
    fn around(&self, time: Duration) -> Option<[&Sample; 2]> {
        let reached = self.updates.partition_point(|update| update.time <= time);
        let later = reached
            .checked_sub(1)
            .map(|_| reached.min(self.updates.len() - 1))?;
        Some([later.saturating_sub(1), later].map(|index| &self.updates[index]))
    }

    /// Puts an entity's latest guesses on the line to where it is now known to be.
    fn mend_guesses(&mut self, known: &Place, time: Duration) {
        let is_guess = |update: &&Sample| update.get(known.id).is_some_and(|it| it.is_guess);
        // The oldest is on the screen, and stays as it is.
        let count = self
            .updates
            .iter()
            .skip(1)
            .rev()
            .take_while(is_guess)
            .count();
        let mut updates = self.updates.range_mut(self.updates.len() - count - 1..);
        let anchor = updates
            .next()
            .and_then(|it| Some((it.time, it.get(known.id)?.position)));
        let Some((start, from)) = anchor else { return };
        for update in updates {
            if let Ok(index) = update.index_of(known.id) {
                let t = (update.time - start).div_duration_f64(time - start);
                let place = &mut update.places[index];
                (place.position, place.is_guess) = (lerp(&from, &known.position, t), false);
            }
        }
    }

    fn recycle(&mut self, sample: Sample) {
        self.bytes -= sample.bytes();
        if self.spare.len() < SPARES {
            self.spare.push(sample.places);
        }
    }
}

impl Sample {
    fn get(&self, id: EntityId) -> Option<&Place> {
        Some(&self.places[self.index_of(id).ok()?])
    }

    fn index_of(&self, id: EntityId) -> Result<usize, usize> {
        self.places.binary_search_by_key(&id, |place| place.id)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.places.capacity() * size_of::<Place>()
    }
}

pub(super) fn lerp(from: &[f64; 2], to: &[f64; 2], t: f64) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * t)
}

#[test]
fn each_entity_is_placed_as_by_a_track_of_its_own() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut places, mut tick) = (Places::default(), 60);
    let mut tracks = [(); 5].map(|()| tilewire_sync::Track::default());
    for round in 0..300 {
        tick += 3 * rng.u64(..3);
        let clock = Clock::at(Epoch::default(), tick);
        let time = clock.time();
        let update = [1, 2, 3, 4, 5].map(|id| Place {
            id: EntityId(id),
            position: [rng.f64(), rng.f64()],
            has_jumped: round == 0 || rng.u8(..4) == 0,
            is_guess: false,
        });
        places.push(clock, false, update.into_iter());
        places.forget_before(time - Duration::from_millis(150));
        for (place, track) in update.into_iter().zip(&mut tracks) {
            match place.has_jumped {
                true => track.push_jump(time, place.position),
                false => track.push(time, place.position),
            }
            assert_eq!(places.latest(place.id), Some(place.position));
            for millis in (0..200).step_by(25) {
                let drawn = time - Duration::from_millis(150) + Duration::from_millis(millis);
                assert_eq!(places.at(place.id, drawn), track.sample(drawn, lerp));
            }
        }
    }
}

#[test]
fn an_entity_that_updates_left_out_is_drawn_on_its_way() {
    let (mut places, id) = (Places::default(), EntityId(1));
    let clocks = [0, 3, 6, 9].map(|tick| Clock::at(Epoch::default(), tick));
    for (clock, (x, is_guess)) in
        clocks
            .into_iter()
            .zip([(1.0, false), (1.0, true), (1.0, true), (4.0, false)])
    {
        let place = Place {
            id,
            position: [x, 0.0],
            has_jumped: false,
            is_guess,
        };
        places.push(clock, is_guess, [place].into_iter());
    }
    let drawn = clocks.map(|clock| places.at(id, clock.time()).unwrap()[0]);
    assert_eq!(drawn, [1.0, 2.0, 3.0, 4.0]);
}
