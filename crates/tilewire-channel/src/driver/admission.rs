//! Who may come in, and who makes room. It has no socket and no clock.
//!
//! A *stranger* is a connection in its handshake, on probation, or being told why it is refused.
//! Each acceptor has room for a fixed number of them. Further newcomers wait outside, where they
//! cost nothing, until a stranger is admitted, leaves, or has had its time and is evicted.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use mio::Token;

use super::connection::Status;
use crate::address::AddressGroup;
use crate::disconnect::Disconnect;
use crate::options::ListenOptions;

/// How many more sockets than `max_connections` may be busy saying why they were closed.
const EXTRA_CLOSING: usize = 256;
/// How many more than `max_per_address` one address may have that are not open.
const EXTRA_PER_ADDRESS: usize = 16;

/// How long a stranger is safe from eviction: while it is silent, once it has spoken, and once it
/// has been closed.
const SILENT_GRACE: Duration = Duration::from_secs(1);
const LOGIN_GRACE: Duration = Duration::from_secs(4);
const CLOSED_GRACE: Duration = Duration::from_millis(250);

pub(super) struct Admission {
    options: ListenOptions,
    slots: BTreeMap<Token, Slot>,
}

struct Slot {
    acceptor: Token,
    address: AddressGroup,
    since: Instant,
    safe_until: Instant,
    status: Status,
    /// Whether it passed the caps and went to the listener.
    has_entered: bool,
}

impl Slot {
    fn is_open(&self) -> bool {
        self.has_entered && !self.status.is_closed
    }
}

/// A cap that a newcomer would pass.
pub(super) struct Refusal {
    pub(super) reason: Disconnect,
    /// A stranger whose eviction would make room.
    pub(super) evictable: Option<Token>,
}

impl Admission {
    pub(super) fn new(options: ListenOptions) -> Self {
        Self {
            options,
            slots: BTreeMap::new(),
        }
    }

    pub(super) fn insert(
        &mut self,
        token: Token,
        acceptor: Token,
        address: AddressGroup,
        now: Instant,
    ) {
        let slot = Slot {
            acceptor,
            address,
            since: now,
            safe_until: now + SILENT_GRACE,
            status: Status::default(),
            has_entered: false,
        };
        self.slots.insert(token, slot);
    }

    /// Counts a connection under the address that its handshake gave.
    pub(super) fn set_address(&mut self, token: Token, address: AddressGroup) {
        if let Some(slot) = self.slots.get_mut(&token) {
            slot.address = address;
        }
    }

    pub(super) fn remove(&mut self, token: Token) {
        self.slots.remove(&token);
    }

    pub(super) fn update(&mut self, token: Token, status: Status, now: Instant) {
        let Some(slot) = self.slots.get_mut(&token) else {
            return;
        };
        if status.has_spoken && !slot.status.has_spoken {
            slot.safe_until = slot.since + LOGIN_GRACE;
        }
        if status.is_closed {
            slot.safe_until = slot.safe_until.min(now + CLOSED_GRACE);
        }
        slot.status = status;
    }

    /// Gives a stranger more time, since the delay is not its own.
    pub(super) fn reprieve(&mut self, token: Token, now: Instant) {
        if let Some(slot) = self.slots.get_mut(&token) {
            slot.safe_until = now + LOGIN_GRACE;
        }
    }

    /// If an acceptor has no room for another stranger: who is the next to go, and when.
    pub(super) fn next_eviction(&self, acceptor: Token, room: usize) -> Option<(Instant, Token)> {
        let strangers = || {
            self.strangers()
                .filter(|(_, slot)| slot.acceptor == acceptor)
        };
        if self.slots.len() < room || strangers().count() < room {
            return None;
        }
        strangers()
            .map(|(token, slot)| (slot.safe_until, token))
            .min()
    }

    /// Whether a connection whose handshake is done may enter.
    pub(super) fn check_caps(&self, token: Token, now: Instant) -> Result<(), Refusal> {
        let address = self.slots[&token].address;
        let check = |cap, counts: &dyn Fn(&Slot) -> bool, reason: &dyn Fn() -> Disconnect| {
            let counts = |slot: &Slot| slot.is_open() && counts(slot);
            if self.slots.len() <= cap || self.slots.values().filter(|s| counts(s)).count() < cap {
                return Ok(());
            }
            let overdue = self
                .strangers()
                .find(|(_, s)| counts(s) && s.safe_until <= now);
            Err(Refusal {
                reason: reason(),
                evictable: overdue.map(|(token, _)| token),
            })
        };
        if let Some(cap) = self.options.cap_for(address) {
            let cause = || format!("too many connections from {address}: the limit is {cap}");
            check(cap, &|slot| slot.address == address, &|| {
                Disconnect::Refused(cause())
            })?;
        }
        check(self.options.max_connections, &|_| true, &|| {
            Disconnect::ServerFull
        })
    }

    pub(super) fn enter(&mut self, token: Token) {
        if let Some(slot) = self.slots.get_mut(&token) {
            slot.has_entered = true;
        }
    }

    /// The oldest of the sockets that are not open, if they are too many with this one among them.
    pub(super) fn surplus(&self, token: Token) -> Option<Token> {
        let address = self
            .slots
            .get(&token)
            .filter(|slot| !slot.is_open())?
            .address;
        let oldest_beyond = |cap: usize, counts: &dyn Fn(&Slot) -> bool| {
            let mut counted = self.slots.iter().filter(|(_, slot)| counts(slot));
            let (&oldest, _) = counted.next()?;
            (counted.count() >= cap).then_some(oldest)
        };
        let from_address = self.options.cap_for(address).and_then(|cap| {
            let cap = cap.saturating_add(EXTRA_PER_ADDRESS);
            oldest_beyond(cap, &|slot| !slot.is_open() && slot.address == address)
        });
        let cap = self.options.max_connections.saturating_add(EXTRA_CLOSING);
        let may_be_too_many = self.slots.len() > cap;
        from_address.or_else(|| {
            may_be_too_many.then(|| oldest_beyond(cap, &|slot| slot.status.is_closed))?
        })
    }

    fn strangers(&self) -> impl Iterator<Item = (Token, &Slot)> {
        let slots = self.slots.iter().map(|(&token, slot)| (token, slot));
        slots.filter(|(_, slot)| {
            !slot.has_entered || (self.options.probation && !slot.status.is_admitted)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::now;

    const ACCEPTOR: Token = Token(9999);
    const ROOM: usize = 20;

    fn enter(
        admission: &mut Admission,
        token: usize,
        ip: &str,
        now: Instant,
    ) -> Result<(), Refusal> {
        admission.insert(
            Token(token),
            ACCEPTOR,
            AddressGroup::of(ip.parse().unwrap()),
            now,
        );
        admission.check_caps(Token(token), now)?;
        admission.enter(Token(token));
        Ok(())
    }

    #[test]
    fn an_ipv6_subnet_is_one_address() {
        let mut admission = Admission::new(ListenOptions::new().max_per_address(1));
        assert!(enter(&mut admission, 0, "2001:db8::1", now()).is_ok());
        assert!(enter(&mut admission, 1, "2001:db8:0:1::1", now()).is_ok());
        let refusal = enter(&mut admission, 2, "2001:db8::2", now()).unwrap_err();
        let cause = "too many connections from 2001:db8::/64: the limit is 1";
        assert_eq!(refusal.reason, Disconnect::Refused(cause.into()));
    }

    #[test]
    fn the_closed_go_first_then_the_silent_then_the_slow_and_never_the_admitted() {
        let (start, mut admission) = (now(), Admission::new(ListenOptions::new().probation(true)));
        let spoken = Status {
            has_spoken: true,
            ..Status::default()
        };
        for token in 0..ROOM {
            assert_eq!(admission.next_eviction(ACCEPTOR, ROOM), None);
            assert!(enter(&mut admission, token, "127.0.0.1", start).is_ok());
            if token != 7 {
                admission.update(Token(token), spoken, start);
            }
        }
        assert_eq!(admission.next_eviction(Token(9998), ROOM), None);
        assert_eq!(
            admission.next_eviction(ACCEPTOR, ROOM),
            Some((start + SILENT_GRACE, Token(7)))
        );
        admission.update(Token(7), spoken, start);
        assert_eq!(
            admission.next_eviction(ACCEPTOR, ROOM),
            Some((start + LOGIN_GRACE, Token(0)))
        );
        admission.update(
            Token(9),
            Status {
                is_closed: true,
                ..spoken
            },
            start,
        );
        assert_eq!(
            admission.next_eviction(ACCEPTOR, ROOM),
            Some((start + CLOSED_GRACE, Token(9)))
        );
        admission.update(
            Token(0),
            Status {
                is_admitted: true,
                ..spoken
            },
            start,
        );
        assert_eq!(admission.next_eviction(ACCEPTOR, ROOM), None);
    }

    #[test]
    fn a_stranger_who_has_had_its_time_does_not_keep_a_server_full() {
        let options = ListenOptions::new().probation(true).max_connections(1);
        let (start, mut admission) = (now(), Admission::new(options));
        assert!(enter(&mut admission, 0, "192.0.2.1", start).is_ok());
        let mut evictable = |token, at| {
            enter(&mut admission, token, "192.0.2.2", at)
                .unwrap_err()
                .evictable
        };
        assert_eq!(evictable(1, start), None);
        assert_eq!(evictable(2, start + SILENT_GRACE), Some(Token(0)));
    }
}
