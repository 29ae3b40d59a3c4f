use std::collections::BTreeMap;
use std::sync::Arc;

use tilewire_codec::encode;
use tilewire_collide::Body;
use xxhash_rust::xxh3::xxh3_64;

use crate::game::Game;
use crate::names::saved_name;

pub(super) type Saved<G> = (Body, <G as Game>::Entity, <G as Game>::Owned);

/// The state of the players who have claimed a name and are away.
///
/// A clone costs nothing, so a save encodes them on its own thread. A change meanwhile copies only
/// the pointers to them.
#[derive(Clone)]
pub(crate) struct AbsentPlayers<G: Game> {
    by_name: Arc<BTreeMap<Arc<str>, Arc<Absent<G>>>>,
    /// The sum of their hashes, so that hashing a world does not cost all who ever played.
    hash: u64,
}

#[derive(Clone)]
struct Absent<G: Game> {
    saved: Saved<G>,
    hash: u64,
}

impl<G: Game> Default for AbsentPlayers<G> {
    fn default() -> Self {
        Self {
            by_name: Arc::default(),
            hash: 0,
        }
    }
}

impl<G: Game> AbsentPlayers<G> {
    pub(crate) fn insert(&mut self, name: &str, saved: Saved<G>) {
        self.take(name);
        let key = saved_name(name);
        let mut bytes = Vec::new();
        // State that cannot be encoded is reported when it is saved.
        let hash = encode(&(&key, &saved), &mut bytes).map_or(0, |()| xxh3_64(&bytes));
        self.hash = self.hash.wrapping_add(hash);
        Arc::make_mut(&mut self.by_name).insert(key.into(), Arc::new(Absent { saved, hash }));
    }

    /// Whether it has the player with this [`saved_name`].
    pub(super) fn has(&self, key: &str) -> bool {
        self.by_name.contains_key(key)
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Saved<G>> {
        let absent = Arc::make_mut(&mut self.by_name).remove(&*saved_name(name))?;
        let Absent { saved, hash } = Arc::unwrap_or_clone(absent);
        self.hash = self.hash.wrapping_sub(hash);
        Some(saved)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Saved<G>)> {
        self.by_name.iter().map(|(key, it)| (&**key, &it.saved))
    }

    pub(crate) fn hash(&self) -> u64 {
        self.hash
    }
}
