//! A round's changes to entities, each encoded once for each baseline, and each client's list of them.

use std::hint::select_unpredictable;

use tilewire_codec::{EncodeError, Writer};
use tilewire_collide::Aabb;

use super::picture::Picture;
use crate::ids::EntityId;
use crate::protocol::Pose;

/// Most changes are no longer than this. To copy just so many bytes is faster than to ask how many.
const USUAL_BYTES: usize = 16;

#[derive(Default)]
pub(super) struct Changes {
    /// The serials of the baselines in use, and for each a slot for every entity in `slots`.
    baselines: Vec<u64>,
    slots: Vec<Option<Change>>,
    bytes: Vec<u8>,
}

/// What has become of an entity since a baseline.
#[derive(Clone, Copy)]
struct Change {
    id: EntityId,
    /// How many of the baseline's entities have a lower id.
    rank: u32,
    /// Whether the baseline has it, at that index.
    is_old: bool,
    start: u32,
    length: u32,
}

/// A baseline, and the first of its slots.
#[derive(Clone, Copy)]
struct Since<'a>(&'a Picture, usize);

/// What one client has, and what is around it now.
pub(super) struct Outlook<'a> {
    pub(super) baseline: &'a Picture,
    /// Indices into the baseline, in order.
    pub(super) known: &'a [u32],
    /// Indices into the new picture, in order.
    pub(super) nearby: &'a [u32],
    /// Where an entity must be to become known.
    pub(super) inner: Aabb,
}

impl Changes {
    /// Starts a round with the changes since the last, which most viewers need. To make them in
    /// order is much faster than as they are asked for.
    pub(super) fn begin(&mut self, old: &Picture, now: &Picture) {
        self.baselines.clear();
        self.slots.clear();
        self.bytes.clear();
        let (since, mut rank) = (self.since(old, now), 0);
        for (index, id) in now.ids.iter().enumerate() {
            while old.ids.get(rank).is_some_and(|other| other < id) {
                rank += 1;
            }
            // A failure comes again for the viewer that asks.
            self.make(since, rank, now, index).ok();
        }
        self.bytes.extend([0; USUAL_BYTES]);
    }

    /// Writes the changes for one client to `out`, and lists in `visible` what it then knows.
    pub(super) fn write(
        &mut self,
        outlook: &Outlook<'_>,
        now: &Picture,
        visible: &mut Vec<u32>,
        out: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        let (old, nothing) = (outlook.baseline, Picture::default());
        let (since_old, since_nothing) = (self.since(old, now), self.since(&nothing, now));
        visible.clear();
        let mut list = List::new(std::mem::take(out));
        let mut known = outlook.known;
        for &nearby in outlook.nearby {
            let index = nearby as usize;
            let mut change = self.get(since_old, now, index)?;
            while let [gone, rest @ ..] = known
                && *gone < change.rank
            {
                list.add(old.ids[*gone as usize], &[Pose::GONE], 1);
                known = rest;
            }
            match known {
                [first, rest @ ..] if change.is_old && *first == change.rank => known = rest,
                _ if now.boxes[index].overlaps(outlook.inner) => {
                    change = self.get(since_nothing, now, index)?;
                }
                _ => continue,
            }
            let bytes = &self.bytes[change.start as usize..];
            list.add(change.id, bytes, change.length as usize);
            visible.push(nearby);
        }
        for &gone in known {
            list.add(old.ids[gone as usize], &[Pose::GONE], 1);
        }
        *out = list.bytes;
        Ok(())
    }

    fn since<'a>(&mut self, baseline: &'a Picture, now: &Picture) -> Since<'a> {
        let known = self.baselines.iter().position(|&it| it == baseline.serial);
        let index = known.unwrap_or_else(|| {
            self.baselines.push(baseline.serial);
            self.slots
                .resize(self.baselines.len() * now.ids.len(), None);
            self.baselines.len() - 1
        });
        Since(baseline, index * now.ids.len())
    }

    #[inline(always)]
    fn get(
        &mut self,
        since: Since<'_>,
        now: &Picture,
        index: usize,
    ) -> Result<Change, EncodeError> {
        match self.slots[since.1 + index] {
            Some(change) => Ok(change),
            None => {
                let rank = since.0.ids.partition_point(|&id| id < now.ids[index]);
                self.make(since, rank, now, index)
            }
        }
    }

    /// Encodes the change to the entity at `index`, from its entry in the baseline or from nothing.
    fn make(
        &mut self,
        Since(old, first_slot): Since<'_>,
        rank: usize,
        now: &Picture,
        index: usize,
    ) -> Result<Change, EncodeError> {
        let (id, start, nothing) = (now.ids[index], self.bytes.len(), Pose::default());
        let is_old = old.ids.get(rank) == Some(&id);
        let before = match is_old {
            true => old.pose_and_view(rank),
            false => (&nothing, &[][..]),
        };
        let (pose, view) = now.pose_and_view(index);
        pose.write_change(view, before, now.time, &mut self.bytes)?;
        Ok(*self.slots[first_slot + index].insert(Change {
            id,
            rank: rank as u32,
            is_old,
            start: start as u32,
            length: (self.bytes.len() - start) as u32,
        }))
    }
}

/// The entities' part of an update: each change that is not empty, behind the rise of its id.
struct List {
    bytes: Vec<u8>,
    last_id: u64,
}

impl List {
    fn new(mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        Self { bytes, last_id: 0 }
    }

    /// Adds the first `length` bytes of `change`.
    #[inline(always)]
    fn add(&mut self, EntityId(id): EntityId, change: &[u8], length: usize) {
        let start = self.bytes.len();
        Writer::new(&mut self.bytes).write_varint(id - self.last_id);
        let end = self.bytes.len() + length;
        match change.first_chunk::<USUAL_BYTES>() {
            Some(usual) if length <= USUAL_BYTES => self.bytes.extend_from_slice(usual),
            _ => self.bytes.extend_from_slice(&change[..length]),
        }
        let (end, last_id) = select_unpredictable(length == 0, (start, self.last_id), (end, id));
        self.bytes.truncate(end);
        self.last_id = last_id;
    }
}
