//! Why logins fail and players leave, in a fixed set of words that no peer can add to.

use std::collections::BTreeMap;

use tilewire_channel::Disconnect;

/// How often each reason has held. All are there from the start, so that a first one is a rise.
pub(crate) type Counts = BTreeMap<&'static str, u64>;

/// Why a connection did not log in.
#[derive(Clone, Copy)]
pub(super) enum Why {
    /// It ended its link by itself.
    Abandoned,
    Admission,
    Banned,
    Credentials,
    Full,
    Name,
    Password,
    Protocol,
    Throttled,
    TimedOut,
    Version,
}

/// In the order of [`Why`].
const REFUSALS: [&str; 11] = [
    "abandoned",
    "admission",
    "banned",
    "credentials",
    "full",
    "name",
    "password",
    "protocol",
    "throttled",
    "timed_out",
    "version",
];
const DEPARTURES: [&str; 7] = [
    "connection_lost",
    "kicked",
    "other",
    "protocol",
    "quit",
    "timed_out",
    "too_slow",
];

/// The gate's no: what is counted, and what the peer is told.
pub(super) struct Refusal {
    pub(super) why: Why,
    pub(super) reason: Disconnect,
}

impl Why {
    pub(super) fn saying(self, text: impl Into<String>) -> Refusal {
        self.with(Disconnect::Refused(text.into()))
    }

    pub(super) fn with(self, reason: impl Into<Disconnect>) -> Refusal {
        let reason = reason.into();
        Refusal { why: self, reason }
    }

    /// For a connection that has ended with no [`Refusal`].
    pub(super) fn of(reason: &Disconnect) -> Self {
        match reason {
            Disconnect::TimedOut => Self::TimedOut,
            Disconnect::ProtocolError(_) => Self::Protocol,
            _ => Self::Abandoned,
        }
    }

    pub(super) fn word(self) -> &'static str {
        REFUSALS[self as usize]
    }
}

pub(super) fn no_refusals() -> Counts {
    REFUSALS.map(|word| (word, 0)).into()
}

pub(super) fn no_departures() -> Counts {
    DEPARTURES.map(|word| (word, 0)).into()
}

pub(super) fn departure_word(reason: &Disconnect) -> &'static str {
    match reason {
        Disconnect::ConnectionLost(_) => "connection_lost",
        Disconnect::Kicked(_) => "kicked",
        Disconnect::ProtocolError(_) => "protocol",
        Disconnect::Quit => "quit",
        Disconnect::TimedOut => "timed_out",
        Disconnect::TooSlow => "too_slow",
        _ => "other",
    }
}
