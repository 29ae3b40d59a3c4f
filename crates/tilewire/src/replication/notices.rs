use std::ops::Range;

use tilewire_codec::encode;

use crate::game_world::Audience;
use crate::protocol::Notice;

/// A round's notices, each encoded once for all of its audience.
#[derive(Default)]
pub(super) struct Notices {
    list: Vec<(Audience, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Notices {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.bytes.clear();
    }

    pub(super) fn push(&mut self, audience: Audience, notice: &Notice<'_>) {
        let start = self.bytes.len();
        match encode(notice, &mut self.bytes) {
            Ok(()) => self.list.push((audience, start..self.bytes.len())),
            Err(error) => log::error!("an announcement cannot be sent: {error}"),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Audience, &[u8])> {
        let list = self.list.iter();
        list.map(|(audience, range)| (*audience, &self.bytes[range.clone()]))
    }
}
