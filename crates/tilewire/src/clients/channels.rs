use std::sync::{Mutex, MutexGuard, PoisonError};

use tilewire_channel::{Channel, ConnectionId, Hub};

type Lent<'a> = &'a mut (dyn Channel + Send + 'static);

/// A hub's channels, lent to all workers for one round. Only one worker wants each.
#[derive(Default)]
pub(super) struct Channels<'a>(Vec<(ConnectionId, Mutex<Lent<'a>>)>);

impl<'a> Channels<'a> {
    /// Borrows the channels of `hub` in place of these.
    pub(super) fn of(self, hub: &mut Hub) -> Channels<'_> {
        let mut all = self.emptied();
        let channels = hub.channels_mut();
        (all.0).extend(channels.map(|(id, channel)| (id, Mutex::new(channel))));
        all
    }

    /// Ends the loan. Collecting in place keeps the allocation for the next.
    pub(super) fn emptied<'b>(self) -> Channels<'b> {
        Channels(self.0.into_iter().map_while(|_| None).collect())
    }

    /// `None` if the connection has ended.
    pub(super) fn get(&self, id: ConnectionId) -> Option<MutexGuard<'_, Lent<'a>>> {
        let index = self.0.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        let channel = self.0[index].1.lock();
        Some(channel.unwrap_or_else(PoisonError::into_inner))
    }
}
