use crate::disconnect::Disconnect;
use crate::options::ListenOptions;
use crate::protocol::Protocol;

/// The memory that connections hold, in each direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MemoryUse {
    pub(super) incoming: usize,
    pub(super) outgoing: usize,
}

impl MemoryUse {
    pub(super) fn of(protocol: &Protocol) -> Self {
        Self {
            incoming: protocol.bytes_held_for_peer(),
            outgoing: protocol.queued_bytes(),
        }
    }
}

/// The most that all the connections of a listener may hold together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget(MemoryUse);

/// The direction in which a budget is passed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Excess {
    Incoming,
    Outgoing,
}

impl Budget {
    /// One connection alone never passes the budget while it keeps its own limits.
    pub(super) fn new(options: &ListenOptions) -> Self {
        let limits = &options.limits;
        let message = limits.max_incoming_message_bytes.saturating_mul(2);
        Self(MemoryUse {
            incoming: options.max_total_incoming_bytes.max(message),
            outgoing: options
                .max_total_queued_bytes
                .max(limits.max_queued_bytes.saturating_mul(2)),
        })
    }

    /// How much may wait for the game on each of so many connections. Reading pauses there, which
    /// keeps those who merely send faster than the game receives within the budget.
    pub(super) fn share(self, connections: usize) -> usize {
        self.0.incoming / 4 / connections.max(1)
    }

    pub(super) fn excess(self, total: MemoryUse) -> Option<Excess> {
        if total.incoming > self.0.incoming {
            Some(Excess::Incoming)
        } else {
            (total.outgoing > self.0.outgoing).then_some(Excess::Outgoing)
        }
    }
}

impl Excess {
    pub(super) fn share_of(self, held: MemoryUse) -> usize {
        match self {
            Self::Incoming => held.incoming,
            Self::Outgoing => held.outgoing,
        }
    }

    pub(super) fn reason(self) -> Disconnect {
        match self {
            Self::Incoming => Disconnect::ProtocolError(
                "the server has no memory left for what this connection sent".into(),
            ),
            Self::Outgoing => Disconnect::TooSlow,
        }
    }
}
