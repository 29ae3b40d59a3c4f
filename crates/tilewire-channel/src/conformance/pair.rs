use std::thread;
use std::time::Duration;

use tilewire_codec::{Frame, PacketId};

use crate::channel::Channel;
use crate::clock::Clock;
use crate::disconnect::Disconnect;

const PATIENCE: Duration = Duration::from_secs(60);

/// A message that outlives the next `receive`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Message {
    id: PacketId,
    payload: Vec<u8>,
}

impl Message {
    /// A payload in which a lost, repeated or moved part shows.
    pub(super) fn new(id: u16, bytes: usize) -> Self {
        let period: Vec<u8> = (0..251).map(|byte| byte ^ id as u8).collect();
        let mut payload = period.repeat(bytes.div_ceil(period.len()));
        payload.truncate(bytes);
        let id = PacketId::new(id);
        Self { id, payload }
    }

    pub(super) fn frame(&self) -> Frame<'_> {
        Frame::new(self.id, &self.payload)
    }
}

impl std::fmt::Debug for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "packet {} of {} bytes", self.id, self.payload.len())
    }
}

/// The two ends under test.
pub(super) struct Pair {
    pub(super) sender: Box<dyn Channel>,
    pub(super) receiver: Box<dyn Channel>,
    clock: Clock,
}

impl Pair {
    pub(super) fn new(sender: impl Channel + 'static, receiver: impl Channel + 'static) -> Self {
        Self {
            sender: Box::new(sender),
            receiver: Box::new(receiver),
            clock: Clock::start(),
        }
    }

    /// Polls both ends until `look` finds something.
    pub(super) fn wait_for<T>(
        &mut self,
        what: &str,
        mut look: impl FnMut(&mut Self) -> Option<T>,
    ) -> T {
        let deadline = self.clock.now() + PATIENCE;
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            thread::sleep(Duration::from_micros(200));
            let now = self.clock.now();
            assert!(now < deadline, "gave up waiting for {what}");
            self.sender.poll(now);
            self.receiver.poll(now);
        }
    }

    pub(super) fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        self.wait_for(what, |pair| holds(pair).then_some(()));
    }

    pub(super) fn send_all(&mut self, messages: &[Message]) {
        for message in messages {
            assert_eq!(self.sender.send(message.frame()), Ok(()));
        }
    }

    /// The receiver's next message, or its reason.
    pub(super) fn receive(&mut self) -> Result<Message, Disconnect> {
        self.wait_for("a message or a reason", |pair| {
            let received = pair.receiver.receive().transpose()?;
            Some(received.map(|Frame { id, payload }| Message {
                id,
                payload: payload.to_vec(),
            }))
        })
    }

    pub(super) fn expect_all(&mut self, messages: &[Message]) {
        for message in messages {
            assert_eq!(self.receive().as_ref(), Ok(message));
        }
    }
}
