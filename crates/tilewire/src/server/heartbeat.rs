//! Tells clients that the server still runs, when it has nothing else to say.
//!
//! Pongs cannot do that: the network thread answers pings even when the tick hangs.

use std::collections::BTreeMap;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Hub};
use tilewire_codec::Frame;

use crate::protocol::{ALIVE, HEARTBEAT_INTERVAL};

#[derive(Default)]
pub(super) struct Heartbeat {
    last_beat: Duration,
    /// How many messages each link had been sent by then.
    sent: BTreeMap<ConnectionId, u64>,
}

impl Heartbeat {
    /// Sends a sign of life, if it is time, to each of `clients` that got nothing since the last.
    pub(super) fn beat(
        &mut self,
        now: Duration,
        clients: impl Iterator<Item = ConnectionId>,
        hub: &mut Hub,
    ) {
        if now - self.last_beat < HEARTBEAT_INTERVAL {
            return;
        }
        self.last_beat = now;
        self.sent.retain(|&id, _| hub.channel(id).is_some());
        for id in clients {
            let Some(sent) = hub.channel(id).map(|it| it.stats().messages_sent) else {
                continue;
            };
            let is_quiet = self.sent.get(&id) == Some(&sent);
            let has_sent = is_quiet && hub.send_unreliable(id, Frame::new(ALIVE, &[])).is_ok();
            self.sent.insert(id, sent + u64::from(has_sent));
        }
    }
}
