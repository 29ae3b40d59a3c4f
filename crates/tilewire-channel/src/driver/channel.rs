use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Waker;
use std::thread;
use std::time::Duration;

use tilewire_codec::Frame;

use super::clients;
use super::connection::{Connection, SharedConnection, abort};
use super::transport::{Link, Transport};
use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::inbox::copy_received;
use crate::limits::Limits;
use crate::lock::lock;
use crate::privacy::Privacy;
use crate::send::{SendError, SendOptions};
use crate::stats::Stats;

/// A channel that a network thread serves, over any [`Transport`].
#[derive(Debug)]
pub struct NetChannel {
    connection: SharedConnection,
    is_quiet: Arc<AtomicBool>,
    is_flushed: bool,
    payload: Vec<u8>,
}

impl NetChannel {
    /// Runs `connect` on a thread of its own, and hands its transport to the one thread that serves
    /// all the clients of the process. Until then the channel queues, and reports `link`.
    pub fn dial(
        limits: Limits,
        link: Link,
        connect: impl FnOnce() -> Result<Box<dyn Transport>, Disconnect> + Send + 'static,
    ) -> Self {
        let connection = Connection::new_shared(limits, link);
        let served = Arc::clone(&connection);
        let no_thread =
            |error| Disconnect::Refused(format!("cannot start a network thread: {error}"));
        let spawned = thread::Builder::new()
            .name("tilewire-client".into())
            .spawn(move || {
                let serve = |transport| clients::serve(&served, transport).map_err(no_thread);
                if let Err(reason) = connect().and_then(serve) {
                    abort(&served, reason);
                }
            });
        if let Err(error) = spawned {
            abort(&connection, no_thread(error));
        }
        Self::new(connection)
    }

    pub(super) fn new(connection: SharedConnection) -> Self {
        let is_quiet = Arc::clone(&lock(&connection).is_quiet);
        Self {
            connection,
            is_quiet,
            is_flushed: true,
            payload: Vec::new(),
        }
    }
}

impl Channel for NetChannel {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        self.is_flushed = false;
        let mut connection = lock(&self.connection);
        let sent = connection.protocol.send_with(message, options);
        if let Err(SendError::QueueFull { .. }) = sent {
            connection.write_now();
        }
        sent
    }

    fn max_unreliable_bytes(&self) -> Option<usize> {
        lock(&self.connection).protocol.max_unreliable_bytes()
    }

    fn flush(&mut self) {
        if !std::mem::replace(&mut self.is_flushed, true) {
            lock(&self.connection).flush();
        }
    }

    fn poll(&mut self, _now: Duration) {}

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        Ok(self.receive_with()?.map(|(message, _)| message))
    }

    fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        if self.is_quiet.load(Ordering::Acquire) {
            return Ok(None);
        }
        let mut connection = lock(&self.connection);
        let received = connection.protocol.receive_with()?;
        let received = copy_received(received, &mut self.payload);
        let is_quiet = !connection.protocol.is_readable();
        self.is_quiet.store(is_quiet, Ordering::Release);
        connection.resume_reading();
        Ok(received)
    }

    fn queued_bytes(&self) -> usize {
        lock(&self.connection).protocol.queued_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        let mut connection = lock(&self.connection);
        connection.protocol.close(reason);
        connection.write_now();
    }

    fn is_finished(&self) -> bool {
        lock(&self.connection).protocol.is_finished()
    }

    fn stats(&self) -> Stats {
        let connection = lock(&self.connection);
        let Link { kind, loss, .. } = connection.link;
        Stats {
            link: kind,
            loss,
            ..connection.protocol.stats()
        }
    }

    fn limits(&self) -> Limits {
        *lock(&self.connection).protocol.limits()
    }

    fn relay_pings(&mut self) {
        lock(&self.connection).protocol.relay_pings();
    }

    fn set_waker(&mut self, waker: &Waker) {
        lock(&self.connection).waker = Some(waker.clone());
    }

    fn peer_addr(&self) -> Option<SocketAddr> {
        lock(&self.connection).link.peer_addr
    }

    fn privacy(&self) -> Privacy {
        lock(&self.connection).link.privacy
    }

    fn admit(&mut self) {
        lock(&self.connection).admit();
    }
}

impl Drop for NetChannel {
    fn drop(&mut self) {
        self.close(Disconnect::Quit);
    }
}
