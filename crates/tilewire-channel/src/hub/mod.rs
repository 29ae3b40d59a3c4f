mod event;
mod signal;
mod totals;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
use std::{io, net::ToSocketAddrs};

use tilewire_codec::{EncodePacket, Frame};

pub use self::event::{ConnectionId, Event, ListenerId, UnknownConnection};
use self::signal::Signal;
pub use self::totals::Totals;
use crate::channel::Channel;
use crate::clock::Clock;
use crate::disconnect::Disconnect;
use crate::listener::Listener;
use crate::local::{LocalChannel, local_pair};
use crate::queue::copy_message;
use crate::send::{SendError, with_encoded};
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
use crate::{options::ListenOptions, tcp::listener::TcpListener};

type BoxedChannel = Box<dyn Channel + Send>;

/// A server's channels, local and remote alike, under ids that are never used again.
///
/// Once a tick: [`poll`](Self::poll), [`receive`](Self::receive) until there is nothing left,
/// [`send`](Self::send), [`flush`](Self::flush), and perhaps [`wait`](Self::wait). Dropping a hub
/// [stops](Self::stop) it; a process that is about to exit calls [`shut_down`](Self::shut_down).
pub struct Hub {
    /// Sorted by id.
    connections: Vec<(ConnectionId, BoxedChannel)>,
    /// Channels that are still delivering their reason.
    closing: Vec<BoxedChannel>,
    listeners: BTreeMap<ListenerId, Box<dyn Listener + Send>>,
    /// Events that need no channel, and come before any message.
    notices: VecDeque<Event<'static>>,
    round: Round,
    messages_per_round: usize,
    connections_made: u64,
    listeners_made: u64,
    /// Without the open connections.
    totals: Totals,
    signal: Arc<Signal>,
    now: Duration,
}

/// How far `receive` has come on its way through the connections.
#[derive(Default)]
struct Round {
    is_begun: bool,
    index: usize,
    taken: usize,
}

impl Hub {
    /// A hub with no connection, no socket and no thread.
    pub fn new() -> Self {
        Self {
            connections: Vec::new(),
            closing: Vec::new(),
            listeners: BTreeMap::new(),
            notices: VecDeque::new(),
            round: Round::default(),
            messages_per_round: 4096,
            connections_made: 0,
            listeners_made: 0,
            totals: Totals::default(),
            signal: Arc::default(),
            now: Duration::ZERO,
        }
    }

    /// How many messages one connection may give in a round of [`receive`](Self::receive); at
    /// least 1. The rest wait for the next round. Default: 4,096.
    #[must_use]
    pub fn with_messages_per_round(mut self, count: usize) -> Self {
        self.messages_per_round = count.max(1);
        self
    }

    /// Takes in a channel, and announces it with [`Event::Connected`].
    pub fn add_channel(&mut self, channel: impl Channel + Send + 'static) -> ConnectionId {
        self.add_boxed(Box::new(channel))
    }

    /// Takes in one end of a new [`local_pair`], and returns the other.
    pub fn local_channel(&mut self) -> (ConnectionId, LocalChannel) {
        let (server, client) = local_pair();
        (self.add_channel(server), client)
    }

    /// Takes in the channels of `listener` at each poll from now on.
    pub fn attach(&mut self, mut listener: impl Listener + Send + 'static) -> ListenerId {
        listener.set_waker(&self.waker());
        self.signal.raise();
        self.listeners_made += 1;
        let id = ListenerId(self.listeners_made);
        self.listeners.insert(id, Box::new(listener));
        id
    }

    /// Drops a listener, and says whether it was attached. Those who are connected stay.
    pub fn detach(&mut self, id: ListenerId) -> bool {
        self.accept();
        self.listeners.remove(&id).is_some()
    }

    /// Opens the hub to the network, as [`TcpListener::bind`] does, and returns the address with its
    /// real port. A hub may be bound to several addresses.
    #[cfg(all(feature = "tcp", not(target_os = "unknown")))]
    pub fn bind(&mut self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        self.bind_with(address, ListenOptions::new())
    }

    /// [`bind`](Self::bind) with other caps and limits.
    #[cfg(all(feature = "tcp", not(target_os = "unknown")))]
    pub fn bind_with(
        &mut self,
        address: impl ToSocketAddrs,
        options: ListenOptions,
    ) -> io::Result<SocketAddr> {
        let listener = TcpListener::bind_with(address, options)?;
        let bound = listener.local_addr();
        self.attach(listener);
        Ok(bound)
    }

    /// Drops every listener that has a network address. The ports are free on return, and those
    /// who are connected stay.
    #[cfg(all(feature = "tcp", not(target_os = "unknown")))]
    pub fn unbind(&mut self) {
        self.accept();
        self.listeners
            .retain(|_, listener| listener.local_addr().is_none());
    }

    /// The network addresses that the hub listens on.
    pub fn local_addrs(&self) -> impl Iterator<Item = SocketAddr> {
        let listeners = self.listeners.values();
        listeners.filter_map(|listener| listener.local_addr())
    }

    /// Takes in new channels, and tells every channel the time: a duration since any origin.
    pub fn poll(&mut self, now: Duration) {
        self.now = now;
        self.accept();
        for (_, channel) in &mut self.connections {
            channel.poll(now);
        }
        self.closing.retain_mut(|channel| {
            channel.poll(now);
            !channel.is_finished()
        });
    }

    /// The next event, or `None` at the end of a round. A message is copied to `buffer`, so that the
    /// hub is free to send while the caller holds it.
    ///
    /// A round gives the connects and the caller's own closes in the order that they happened, and
    /// then each connection's messages and disconnect, in the order of the ids.
    pub fn receive<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Option<Event<'b>> {
        self.round.is_begun = true;
        if let Some(notice) = self.notices.pop_front() {
            return Some(notice);
        }
        while let Some((id, channel)) = self.connections.get_mut(self.round.index) {
            let id = *id;
            if self.round.taken < self.messages_per_round {
                match channel.receive() {
                    Ok(None) => {}
                    Ok(message) => {
                        self.round.taken += 1;
                        return Some(Event::Message(id, copy_message(message, buffer)?));
                    }
                    Err(reason) => {
                        self.retire(self.round.index);
                        return Some(Event::Disconnected(id, reason));
                    }
                }
            } else {
                self.signal.raise();
            }
            self.round.index += 1;
            self.round.taken = 0;
        }
        self.round = Round::default();
        None
    }

    /// Queues a message for one connection. A stale id gives [`SendError::Closed`].
    pub fn send(&mut self, id: ConnectionId, message: Frame<'_>) -> Result<(), SendError> {
        let index = self.index_of(id).ok_or(SendError::Closed)?;
        self.send_at(index, message)
    }

    /// As [`Channel::send_unreliable`]. A stale id gives [`SendError::Closed`].
    pub fn send_unreliable(
        &mut self,
        id: ConnectionId,
        message: Frame<'_>,
    ) -> Result<(), SendError> {
        let index = self.index_of(id).ok_or(SendError::Closed)?;
        let sent = self.connections[index].1.send_unreliable(message);
        self.announce_overflow(sent)
    }

    /// As [`Channel::max_unreliable_bytes`]. A stale id gives `None`.
    pub fn max_unreliable_bytes(&self, id: ConnectionId) -> Option<usize> {
        self.channel(id)?.max_unreliable_bytes()
    }

    /// Encodes a packet and [sends](Self::send) it.
    pub fn send_packet(
        &mut self,
        id: ConnectionId,
        packet: &dyn EncodePacket,
    ) -> Result<(), SendError> {
        with_encoded(packet, |message| self.send(id, message))
    }

    /// Queues a message for every connection, logged in or not.
    ///
    /// A connection that has ended or is too slow is no error here, since it gives its own event.
    /// Any other error is returned after all connections have been tried.
    pub fn broadcast(&mut self, message: Frame<'_>) -> Result<(), SendError> {
        let results = (0..self.connections.len()).map(|index| self.send_at(index, message));
        first_fault(results)
    }

    /// Encodes a packet once and [broadcasts](Self::broadcast) it.
    pub fn broadcast_packet(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        with_encoded(packet, |message| self.broadcast(message))
    }

    /// Like [`broadcast`](Self::broadcast), but only to `ids`. Stale ones are skipped.
    pub fn multicast(
        &mut self,
        ids: impl IntoIterator<Item = ConnectionId>,
        message: Frame<'_>,
    ) -> Result<(), SendError> {
        first_fault(ids.into_iter().map(|id| self.send(id, message)))
    }

    /// Encodes a packet once and [multicasts](Self::multicast) it.
    pub fn multicast_packet(
        &mut self,
        ids: impl IntoIterator<Item = ConnectionId>,
        packet: &dyn EncodePacket,
    ) -> Result<(), SendError> {
        with_encoded(packet, |message| self.multicast(ids, message))
    }

    /// Flushes every connection. A network thread that has to write them is woken once, at the end.
    pub fn flush(&mut self) {
        self.flush_then(|| ());
    }

    /// [Flushes](Self::flush), and calls `done` just before that wake. Stop a tick's timer there: on a
    /// busy machine the network thread takes the caller's core, for all its writing.
    pub fn flush_then(&mut self, done: impl FnOnce()) {
        #[cfg(all(feature = "tcp", not(target_os = "unknown")))]
        let _hold = crate::wakes::Hold::new();
        for (_, channel) in &mut self.connections {
            channel.flush();
        }
        done();
    }

    /// As [`Channel::admit`]: the peer has logged in. A stale id is ignored.
    pub fn admit(&mut self, id: ConnectionId) {
        if let Some(index) = self.index_of(id) {
            self.connections[index].1.admit();
        }
    }

    /// Ends a connection. The peer gets all that was sent, then `reason`. The id is stale at once,
    /// and its only further event is [`Event::Disconnected`] with this reason.
    pub fn close(&mut self, id: ConnectionId, reason: Disconnect) -> Result<(), UnknownConnection> {
        let index = self.index_of(id).ok_or(UnknownConnection(id))?;
        self.close_at(index, reason);
        Ok(())
    }

    /// A connection's channel, for its stats, queued bytes and address. `None` if the id is stale.
    pub fn channel(&self, id: ConnectionId) -> Option<&dyn Channel> {
        Some(&*self.connections[self.index_of(id)?].1)
    }

    /// Every connection's channel, in the order of the ids, so that several threads can send at once.
    /// One that ends meanwhile gives its event in the next round of [`receive`](Self::receive).
    pub fn channels_mut(
        &mut self,
    ) -> impl ExactSizeIterator<Item = (ConnectionId, &mut (dyn Channel + Send + 'static))> {
        let connections = self.connections.iter_mut();
        connections.map(|(id, channel)| (*id, &mut **channel))
    }

    /// The ids of the connections, in order.
    pub fn connections(&self) -> impl ExactSizeIterator<Item = ConnectionId> {
        self.connections.iter().map(|(id, _)| *id)
    }

    /// The bytes and the refusals so far, with those of connections that have ended.
    pub fn totals(&self) -> Totals {
        let mut totals = self.totals;
        for (_, channel) in &self.connections {
            totals.add(channel.stats());
        }
        totals
    }

    /// Sleeps until there may be an event, a channel needs a poll, the [waker](Self::waker) is
    /// woken, or `timeout` has passed. It may return early, and is too coarse to pace ticks.
    pub fn wait(&mut self, timeout: Duration) {
        if !self.notices.is_empty() || self.round.is_begun {
            return;
        }
        let open = self.connections.iter().map(|(_, channel)| channel);
        let deadlines = open.chain(&self.closing).filter_map(|c| c.next_deadline());
        let delays = deadlines.map(|deadline| deadline.saturating_sub(self.now));
        self.signal.wait(delays.fold(timeout, Duration::min));
    }

    /// Ends the current or the next [`wait`](Self::wait) when it is woken, from any thread.
    pub fn waker(&self) -> Waker {
        Arc::clone(&self.signal).into()
    }

    /// Drops every listener, and closes every connection with [`Disconnect::ServerStopped`].
    /// [`receive`](Self::receive) then yields an [`Event::Disconnected`] for each of them, and
    /// [`wait`](Self::wait) does not sleep until that round is over.
    ///
    /// Does not block: poll until the hub [is finished](Self::is_finished), or use it again.
    pub fn stop(&mut self) {
        self.accept();
        self.listeners.clear();
        while !self.connections.is_empty() {
            self.close_at(0, Disconnect::ServerStopped);
        }
    }

    /// Whether there is no connection, and no closed one has anything left to deliver.
    pub fn is_finished(&self) -> bool {
        self.connections.is_empty() && self.closing.iter().all(|channel| channel.is_finished())
    }

    /// [Stops](Self::stop) the hub and blocks until every peer has had its reason, so that the
    /// process may exit. Returns `false` if `timeout` passed first.
    pub fn shut_down(mut self, timeout: Duration) -> bool {
        self.stop();
        while self.receive(&mut Vec::new()).is_some() {}
        let (start, clock) = (self.now, Clock::start());
        loop {
            let elapsed = clock.now();
            self.poll(start.saturating_add(elapsed));
            if self.is_finished() || elapsed >= timeout {
                return self.is_finished();
            }
            self.wait(timeout - elapsed);
        }
    }

    fn accept(&mut self) {
        while let Some(channel) = self.listeners.values_mut().find_map(|l| l.accept()) {
            self.add_boxed(channel);
        }
        for listener in self.listeners.values_mut() {
            self.totals.refused_connections += listener.take_refusal_count();
        }
    }

    fn add_boxed(&mut self, mut channel: BoxedChannel) -> ConnectionId {
        channel.set_waker(&self.waker());
        self.connections_made += 1;
        let id = ConnectionId(self.connections_made);
        self.connections.push((id, channel));
        self.notices.push_back(Event::Connected(id));
        id
    }

    fn index_of(&self, id: ConnectionId) -> Option<usize> {
        let found = self.connections.binary_search_by_key(&id, |(id, _)| *id);
        found.ok()
    }

    fn send_at(&mut self, index: usize, message: Frame<'_>) -> Result<(), SendError> {
        let sent = self.connections[index].1.send(message);
        self.announce_overflow(sent)
    }

    /// A full queue has closed its channel, which is an event.
    fn announce_overflow(&self, sent: Result<(), SendError>) -> Result<(), SendError> {
        if let Err(SendError::QueueFull { .. }) = sent {
            self.signal.raise();
        }
        sent
    }

    fn close_at(&mut self, index: usize, reason: Disconnect) {
        let (id, channel) = &mut self.connections[index];
        channel.close(reason.clone());
        self.notices.push_back(Event::Disconnected(*id, reason));
        self.retire(index);
    }

    fn retire(&mut self, index: usize) {
        let (_, channel) = self.connections.remove(index);
        self.totals.add(channel.stats());
        if !channel.is_finished() {
            self.closing.push(channel);
        }
        if index < self.round.index {
            self.round.index -= 1;
        } else if index == self.round.index {
            self.round.taken = 0;
        }
    }
}

/// Runs every send, and keeps the first error that is the message's fault and not a peer's.
fn first_fault(results: impl Iterator<Item = Result<(), SendError>>) -> Result<(), SendError> {
    let mut outcome = Ok(());
    for result in results {
        if !matches!(result, Err(SendError::Closed | SendError::QueueFull { .. })) {
            outcome = outcome.and(result);
        }
    }
    outcome
}

impl Default for Hub {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub")
            .field("connections", &self.connections.len())
            .field("listeners", &self.listeners.len())
            .finish_non_exhaustive()
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.stop();
    }
}
