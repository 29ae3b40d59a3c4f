use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

use tilewire_codec::Frame;

use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::inbox::copy_received;
use crate::limits::Limits;
use crate::lock::lock;
use crate::privacy::Privacy;
use crate::protocol::Protocol;
use crate::send::{MAX_UNRELIABLE_BYTES, SendError, SendOptions};
use crate::stats::{LinkKind, Stats};

/// Two channels joined in memory, with [`Limits::client`].
///
/// They speak the same bytes as TCP channels and may live on different threads. A message can be
/// received as soon as `flush` returns, and neither end ever times out.
pub fn local_pair() -> (LocalChannel, LocalChannel) {
    local_pair_with(Limits::client())
}

/// A [`local_pair`] with other limits. Their timeouts are ignored.
pub fn local_pair_with(limits: Limits) -> (LocalChannel, LocalChannel) {
    let limits = limits
        .timeout(Duration::MAX)
        .frame_deadline(Duration::MAX, 1)
        .close_timeout(Duration::MAX);
    let ends = Arc::new(Mutex::new([(); 2].map(|()| End {
        protocol: Protocol::new(limits),
        waker: None,
    })));
    let channel = |is_first| LocalChannel {
        ends: Arc::clone(&ends),
        is_first,
        payload: Vec::new(),
    };
    (channel(true), channel(false))
}

/// One end of a [`local_pair`]. Dropping it closes the link with [`Disconnect::Quit`].
#[derive(Debug)]
pub struct LocalChannel {
    ends: Arc<Mutex<[End; 2]>>,
    is_first: bool,
    payload: Vec<u8>,
}

#[derive(Debug)]
struct End {
    protocol: Protocol,
    waker: Option<Waker>,
}

impl LocalChannel {
    /// Gives both ends of the pair datagrams, as large as those of the encrypted link. They are
    /// lost only if the receiver is full, or a [`Conditioned`](crate::Conditioned) end loses them.
    #[must_use]
    pub fn with_datagrams(self) -> Self {
        for end in lock(&self.ends).iter_mut() {
            end.protocol
                .set_max_unreliable_bytes(Some(MAX_UNRELIABLE_BYTES));
        }
        self
    }

    fn side(&self) -> usize {
        usize::from(self.is_first)
    }

    /// Acts on this end, then carries bytes both ways until none can move.
    fn exchange(&self, act: impl FnOnce(&mut Protocol)) {
        let mut ends = lock(&self.ends);
        let [near, far] = ends
            .get_disjoint_mut([self.side(), 1 - self.side()])
            .expect("a pair has two ends");
        act(&mut near.protocol);
        let mut waker = None;
        loop {
            if carry(&mut near.protocol, &mut far.protocol) {
                waker.clone_from(&far.waker);
            }
            if !carry(&mut far.protocol, &mut near.protocol) {
                break;
            }
        }
        drop(ends);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// Moves as much as the receiver has room for, and says whether that was anything.
fn carry(from: &mut Protocol, to: &mut Protocol) -> bool {
    let mut moved = false;
    // A close frame must come last, and would make the receiver drop what follows.
    while from.is_closed()
        && let Some(message) = from.take_datagram()
    {
        to.feed_datagram(message);
    }
    while to.wants_input() && !from.outgoing().is_empty() {
        let count = from.outgoing().len().min(to.limits().read_budget_bytes);
        to.feed(&from.outgoing()[..count]);
        from.consume_outgoing(count);
        moved = true;
    }
    while let Some(message) = from.take_datagram() {
        to.feed_datagram(message);
        moved = true;
    }
    moved
}

impl Channel for LocalChannel {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        let sent = lock(&self.ends)[self.side()]
            .protocol
            .send_with(message, options);
        if sent.is_err() {
            self.exchange(|_| ());
        }
        sent
    }

    fn flush(&mut self) {
        self.exchange(Protocol::flush);
    }

    fn poll(&mut self, now: Duration) {
        self.exchange(|protocol| protocol.poll(now));
        // A ping is answered within the exchange, so its pong belongs to the same instant.
        lock(&self.ends)[self.side()].protocol.poll(now);
    }

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        Ok(self.receive_with()?.map(|(message, _)| message))
    }

    fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        if !lock(&self.ends)[self.side()].protocol.is_readable() {
            self.exchange(|_| ());
        }
        let side = self.side();
        let mut ends = lock(&self.ends);
        let message = ends[side].protocol.receive_with()?;
        Ok(copy_received(message, &mut self.payload))
    }

    /// Counts all that the other end has not yet received.
    fn queued_bytes(&self) -> usize {
        let ends = lock(&self.ends);
        ends[self.side()].protocol.queued_bytes() + ends[1 - self.side()].protocol.received_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        self.exchange(|protocol| protocol.close(reason));
    }

    fn is_finished(&self) -> bool {
        lock(&self.ends)[self.side()].protocol.is_closed()
    }

    fn stats(&self) -> Stats {
        let stats = lock(&self.ends)[self.side()].protocol.stats();
        Stats {
            link: LinkKind::Local,
            ..stats
        }
    }

    fn max_unreliable_bytes(&self) -> Option<usize> {
        lock(&self.ends)[self.side()]
            .protocol
            .max_unreliable_bytes()
    }

    fn privacy(&self) -> Privacy {
        Privacy::Private
    }

    fn limits(&self) -> Limits {
        *lock(&self.ends)[self.side()].protocol.limits()
    }

    fn relay_pings(&mut self) {
        lock(&self.ends)[self.side()].protocol.relay_pings();
    }

    fn set_waker(&mut self, waker: &Waker) {
        lock(&self.ends)[self.side()].waker = Some(waker.clone());
    }

    fn next_deadline(&self) -> Option<Duration> {
        lock(&self.ends)[self.side()].protocol.next_deadline()
    }
}

impl Drop for LocalChannel {
    fn drop(&mut self) {
        self.close(Disconnect::Quit);
    }
}
