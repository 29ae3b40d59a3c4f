//! The connections of one network thread, and when each is due a turn.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::{Registry, Token};

use super::budget::{Budget, MemoryUse};
use super::connection::{SharedConnection, Status, abort, release};
use super::mailbox::{Mailbox, Notifier};
use super::transport::Transport;
use super::turn::{Next, Turn};
use crate::clock;
use crate::disconnect::Disconnect;
use crate::lock::lock;

/// A timer that is this near is moved when its deadline moves, and a later one is left to fire early.
const NEAR_TIMER: Duration = Duration::from_millis(250);

pub(super) struct Peers {
    registry: Registry,
    mailbox: Arc<Mailbox>,
    peers: BTreeMap<Token, Peer>,
    /// Never reused, since a batch of events may still name a socket that was removed.
    next_token: usize,
    pub(super) schedule: Schedule,
    buffer: Box<[u8]>,
    pub(super) budget: Option<Budget>,
    total: MemoryUse,
}

struct Peer {
    connection: SharedConnection,
    status: Status,
    held: MemoryUse,
}

/// What became of a connection in its turn.
pub(super) enum Change {
    Status { before: Status, after: Status },
    Removed,
}

/// Who is due a turn now, and who later.
#[derive(Default)]
pub(super) struct Schedule {
    pub(super) ready: Vec<Token>,
    timers: BTreeSet<(Instant, Token)>,
}

impl Schedule {
    /// Arranges the next turn of one whose `timer` this is. It only brings a timer forward, since
    /// one that fires early costs just an idle turn.
    pub(super) fn set(
        &mut self,
        token: Token,
        timer: &mut Option<Instant>,
        next: Next,
        now: Instant,
    ) {
        // One that is due has fired, or is about to.
        timer.take_if(|timer| *timer <= now);
        match next {
            Next::Again => self.ready.push(token),
            Next::At(due) if next < (*timer).into() => {
                self.cancel(token, timer.replace(due));
                self.timers.insert((due, token));
            }
            Next::At(_) | Next::Wait => {}
        }
    }

    /// As [`set`](Self::set), where `next` covers every deadline, so that the timer may also be put
    /// off. QUIC's are a few ticks away and move with each packet, and would fire in vain all the time.
    fn reset(&mut self, token: Token, timer: &mut Option<Instant>, next: Next, now: Instant) {
        let stale = timer.take_if(|timer| Next::At(*timer) < next && *timer < now + NEAR_TIMER);
        self.cancel(token, stale);
        self.set(token, timer, next, now);
    }

    pub(super) fn cancel(&mut self, token: Token, timer: Option<Instant>) {
        if let Some(timer) = timer {
            self.timers.remove(&(timer, token));
        }
    }

    pub(super) fn next_timer(&self) -> Option<Instant> {
        self.timers.first().map(|&(due, _)| due)
    }

    pub(super) fn fire_timers(&mut self, now: Instant) {
        while let Some(&(due, token)) = self.timers.first()
            && due <= now
        {
            self.timers.pop_first();
            self.ready.push(token);
        }
    }
}

impl Peers {
    pub(super) fn new(registry: Registry, mailbox: Arc<Mailbox>) -> Self {
        Self {
            registry,
            mailbox,
            peers: BTreeMap::new(),
            next_token: 0,
            schedule: Schedule::default(),
            buffer: vec![0; 64 * 1024].into(),
            budget: None,
            total: MemoryUse::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.peers.len()
    }

    pub(super) fn get(&self, token: Token) -> Option<&SharedConnection> {
        self.peers.get(&token).map(|peer| &peer.connection)
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = &SharedConnection> {
        self.peers.values().map(|peer| &peer.connection)
    }

    pub(super) fn notifier(&self, token: Token) -> Notifier {
        self.mailbox.notifier(token)
    }

    pub(super) fn turn(&mut self, now: Instant) -> Turn<'_> {
        Turn {
            now,
            buffer: &mut self.buffer,
            registry: &self.registry,
            mailbox: &self.mailbox,
            ready: &mut self.schedule.ready,
        }
    }

    pub(super) fn add(
        &mut self,
        connection: &SharedConnection,
        transport: Box<dyn Transport>,
    ) -> io::Result<Token> {
        let token = Token(self.next_token);
        self.next_token += 1;
        lock(connection).attach(transport, &self.registry, self.notifier(token))?;
        let peer = Peer {
            connection: Arc::clone(connection),
            status: Status::default(),
            held: MemoryUse::default(),
        };
        self.peers.insert(token, peer);
        self.schedule.ready.push(token);
        Ok(token)
    }

    /// Gives up on a connection.
    pub(super) fn abort(&mut self, token: Token, reason: Disconnect) {
        if let Some(mut peer) = self.peers.remove(&token) {
            peer.account(MemoryUse::default(), &mut self.total);
            self.schedule.cancel(token, lock(&peer.connection).timer);
            abort(&peer.connection, reason);
        }
    }

    /// Writes for a flush, which saves a turn's read.
    pub(super) fn write(&mut self, token: Token) {
        let Some(peer) = self.peers.get(&token) else {
            return;
        };
        let (mut connection, now) = (lock(&peer.connection), clock::now());
        let next = connection.write(now);
        self.schedule.set(token, &mut connection.timer, next, now);
    }

    pub(super) fn serve(&mut self, token: Token) -> Option<Change> {
        let share = self.budget.map(|budget| budget.share(self.peers.len()));
        let peer = self.peers.get_mut(&token)?;
        let (mut connection, now) = (lock(&peer.connection), clock::now());
        if let Some(share) = share {
            connection.protocol.set_memory_share(share);
        }
        let next = connection.serve(&mut Turn {
            now,
            buffer: &mut self.buffer,
            registry: &self.registry,
            mailbox: &self.mailbox,
            ready: &mut self.schedule.ready,
        });
        self.schedule.reset(token, &mut connection.timer, next, now);
        let (after, held) = (connection.status(), MemoryUse::of(&connection.protocol));
        let is_finished = connection.protocol.is_finished();
        release(connection);

        peer.account(held, &mut self.total);
        let before = std::mem::replace(&mut peer.status, after);
        // One that is finished in its first turn still has its messages and its reason to give.
        if is_finished && before.is_established == after.is_established {
            self.abort(token, Disconnect::Quit);
            return Some(Change::Removed);
        } else if is_finished {
            self.schedule.ready.push(token);
        }
        (before != after).then_some(Change::Status { before, after })
    }

    /// If the budget is passed, drops the connection that holds the most, and names it.
    pub(super) fn shed(&mut self) -> Option<Token> {
        let budget = self.budget?;
        budget.excess(self.total)?;
        // The game may have received since their last turns.
        for peer in self.peers.values_mut() {
            let held = MemoryUse::of(&lock(&peer.connection).protocol);
            peer.account(held, &mut self.total);
        }
        let excess = budget.excess(self.total)?;
        let (&token, _) = self
            .peers
            .iter()
            .max_by_key(|(_, peer)| excess.share_of(peer.held))?;
        self.evict(token, excess.reason());
        Some(token)
    }

    /// Drops a connection at once, with all that it holds. The peer gets the reason if one write
    /// can carry it.
    pub(super) fn evict(&mut self, token: Token, reason: Disconnect) {
        if let Some(connection) = self.get(token) {
            let mut connection = lock(connection);
            connection.protocol.close(reason.clone());
            connection.write(clock::now());
        }
        self.abort(token, reason);
    }
}

impl Peer {
    fn account(&mut self, held: MemoryUse, total: &mut MemoryUse) {
        total.incoming = total.incoming - self.held.incoming + held.incoming;
        total.outgoing = total.outgoing - self.held.outgoing + held.outgoing;
        self.held = held;
    }
}
