//! Finds an entity's place in a world's list by its id.

use crate::ids::EntityId;

/// The ids in the list. A search among whole entities would miss the cache at every step.
#[derive(Default)]
pub(super) struct IdIndex {
    /// In rising order.
    ids: Vec<EntityId>,
    /// For the low bits of an id, the index that an id with those bits last had. That is nearly always
    /// the one that is looked for, and saves the search. There is a power of two of them, or none.
    hints: Vec<u32>,
}

impl IdIndex {
    /// Adds an id that is above all others.
    #[inline]
    pub(super) fn push(&mut self, id: EntityId) {
        let slot = self.slot(id);
        if let Some(hint) = self.hints.get_mut(slot) {
            *hint = self.ids.len() as u32;
        }
        self.ids.push(id);
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.ids.remove(index);
    }

    /// Forgets all ids, before about as many are pushed again.
    pub(super) fn clear(&mut self) {
        let wanted = (2 * self.ids.len()).next_power_of_two();
        self.hints.resize(wanted.max(self.hints.len()), 0);
        self.ids.clear();
    }

    /// `is_at` checks a hint against the list itself, which the caller is about to read anyway.
    #[inline]
    pub(super) fn get(&self, id: EntityId, is_at: impl Fn(usize) -> bool) -> Option<usize> {
        let hint = self.hints.get(self.slot(id)).map(|&hint| hint as usize);
        (hint.filter(|&hint| is_at(hint))).or_else(|| self.ids.binary_search(&id).ok())
    }

    #[inline]
    fn slot(&self, id: EntityId) -> usize {
        id.0 as usize & self.hints.len().wrapping_sub(1)
    }
}

#[test]
fn an_id_is_found_whether_its_hint_is_right_stale_or_shared() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut index, mut ids, mut last) = (IdIndex::default(), Vec::new(), 0);
    for _ in 0..300 {
        match rng.u8(..4) {
            0 if !ids.is_empty() => {
                let place = rng.usize(..ids.len());
                ids.remove(place);
                index.remove(place);
            }
            1 => {
                index.clear();
                ids.iter().for_each(|&id| index.push(id));
            }
            _ => {
                last += rng.u64(1..9);
                ids.push(EntityId(last));
                index.push(EntityId(last));
            }
        }
        for id in (0..last + 2).map(EntityId) {
            let found = index.get(id, |at| ids.get(at) == Some(&id));
            assert_eq!(found, ids.iter().position(|&it| it == id));
        }
    }
}
