//! An unreliable message in a datagram: its id as a big-endian `u16`, and then its payload.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::Connection;
use tilewire_channel::{Frame, MAX_UNRELIABLE_BYTES, PacketId};

use super::sizes::PACKET_BYTES;

const ID_BYTES: usize = 2;
/// A datagram that has waited this long for room on the link is dropped, since a newer one follows.
const MAX_WAIT: Duration = Duration::from_millis(50);
const MAX_WAITING: usize = 1024;

pub(crate) fn parse(datagram: &[u8]) -> Option<Frame<'_>> {
    let (id, payload) = datagram.split_first_chunk::<ID_BYTES>()?;
    Some(Frame::new(PacketId::new(u16::from_be_bytes(*id)), payload))
}

/// The largest payload that the peer takes behind `prefix`, if it takes datagrams.
pub(super) fn max_payload_bytes(connection: &mut Connection, prefix: &[u8]) -> Option<usize> {
    let bytes = connection
        .datagrams()
        .max_size()?
        .checked_sub(prefix.len() + ID_BYTES)?;
    Some(bytes.min(MAX_UNRELIABLE_BYTES))
}

/// The datagrams that wait for room on the link, the oldest first.
#[derive(Debug, Default)]
pub(super) struct DatagramQueue {
    waiting: VecDeque<(Instant, Bytes)>,
    /// When the last one that quinn was given had been queued.
    last_fed: Option<Instant>,
}

impl DatagramQueue {
    pub(super) fn push(&mut self, prefix: &[u8], message: Frame<'_>, now: Instant) {
        if self.waiting.len() == MAX_WAITING {
            self.waiting.pop_front();
        }
        // New memory is likely in the cache, and a buffer of the connection's own is not.
        let datagram = [prefix, &message.id.get().to_be_bytes(), message.payload].concat();
        self.waiting.push_back((now, datagram.into()));
    }

    /// Tops quinn up to about one packet's worth, and says how many bytes that took.
    pub(super) fn feed(&mut self, connection: &mut Connection, now: Instant) -> usize {
        let is_stale = |queued| now.saturating_duration_since(queued) > MAX_WAIT;
        let mut datagrams = connection.datagrams();
        let mut fed = 0;
        while let Some(&(queued, _)) = self.waiting.front() {
            let has_room = datagrams.send_buffer_space() >= PACKET_BYTES as usize;
            // quinn drops what it holds to make room, which is the only way to take that back.
            if !has_room && !self.last_fed.is_some_and(is_stale) {
                break;
            }
            if let Some((_, datagram)) = self.waiting.pop_front().filter(|_| !is_stale(queued)) {
                let bytes = datagram.len();
                if datagrams.send(datagram, true).is_ok() && has_room {
                    fed += bytes;
                }
                self.last_fed = Some(queued);
            }
        }
        fed
    }
}
