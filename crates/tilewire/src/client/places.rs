//! Where the remote entities were at each recent update.
//!
//! An update's places lie together, so taking it writes one run of memory, however many there are.

use std::time::Duration;

use tilewire_sync::Track;

use crate::ids::EntityId;

/// Enough buffers for updates that come in bursts, and not all that a long stall leaves.
const SPARES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) id: EntityId,
    pub(super) position: [f64; 2],
    /// Whether it came here at once, and not by travelling from its place in the update before.
    pub(super) has_jumped: bool,
}

#[derive(Default)]
pub(super) struct Places {
    /// Each is sorted by id.
    updates: Track<Vec<Place>>,
    latest_time: Option<Duration>,
    spare: Vec<Vec<Place>>,
}

impl Places {
    /// Adds an update, in the order of the ids. It replaces those that are not older.
    pub(super) fn push(&mut self, time: Duration, places: impl Iterator<Item = Place>) {
        let mut update = self.spare.pop().unwrap_or_default();
        update.clear();
        update.extend(places);
        // A paused game sends the same moment again.
        if self.latest_time.replace(time) >= Some(time)
            && let Some(replaced) = self.updates.latest()
        {
            for place in &mut update {
                place.has_jumped |= find(replaced, place.id).is_some_and(|old| old.has_jumped);
            }
        }
        self.updates.push(time, update);
    }

    pub(super) fn forget_before(&mut self, time: Duration) {
        while let Some(update) = self.updates.pop_before(time) {
            self.spare.push(update);
        }
        self.spare.truncate(SPARES);
    }

    pub(super) fn latest(&self, id: EntityId) -> Option<[f64; 2]> {
        Some(find(self.updates.latest()?, id)?.position)
    }

    pub(super) fn at(&self, id: EntityId, time: Duration) -> Option<[f64; 2]> {
        self.updates.sample(time, |from, to, t| {
            match (find(from, id), find(to, id)) {
                (Some(from), Some(to)) if !to.has_jumped => {
                    Some(lerp(&from.position, &to.position, t))
                }
                // One that is gone holds still too, or it would fly through the wall that it hit.
                (from, to) => Some(if t < 1.0 { from } else { to }?.position),
            }
        })?
    }
}

fn find(update: &[Place], id: EntityId) -> Option<&Place> {
    let index = update.binary_search_by_key(&id, |place| place.id);
    update.get(index.ok()?)
}

pub(super) fn lerp(from: &[f64; 2], to: &[f64; 2], t: f64) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * t)
}

#[test]
fn each_entity_is_placed_as_by_a_track_of_its_own() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut places, mut time) = (Places::default(), Duration::from_secs(1));
    let mut tracks = [(); 5].map(|()| Track::default());
    for round in 0..300 {
        time += Duration::from_millis(50 * rng.u64(..3));
        let update = [1, 2, 3, 4, 5].map(|id| Place {
            id: EntityId(id),
            position: [rng.f64(), rng.f64()],
            has_jumped: round == 0 || rng.u8(..4) == 0,
        });
        places.push(time, update.into_iter());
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
