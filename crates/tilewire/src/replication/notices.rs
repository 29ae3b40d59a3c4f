use std::ops::Range;

use tilewire_codec::encode;

use crate::game_world::Audience;
use crate::ids::PlayerId;
use crate::protocol::Notice;

/// A round's notices, each encoded once for all of its audience.
#[derive(Default)]
pub(super) struct Notices {
    /// Each with the players from whom it is withheld, in order.
    list: Vec<(Audience, Vec<PlayerId>, Range<usize>)>,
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

    pub(super) fn push(
        &mut self,
        audience: Audience,
        mut withheld: Vec<PlayerId>,
        notice: &Notice<'_>,
    ) {
        withheld.sort_unstable();
        let start = self.bytes.len();
        match encode(notice, &mut self.bytes) {
            Ok(()) => self
                .list
                .push((audience, withheld, start..self.bytes.len())),
            Err(error) => log::error!("an announcement cannot be sent: {error}"),
        }
    }

    /// Those after the first `skipped` that are not withheld from `player`.
    pub(super) fn open_to(
        &self,
        player: Option<PlayerId>,
        skipped: usize,
    ) -> impl Iterator<Item = (Audience, &[u8])> {
        let open = self
            .list
            .iter()
            .skip(skipped)
            .filter(move |(_, withheld, _)| {
                player.is_none_or(|player| withheld.binary_search(&player).is_err())
            });
        open.map(|(audience, _, range)| (*audience, &self.bytes[range.clone()]))
    }
}
