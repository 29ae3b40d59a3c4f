use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Waker;
use std::time::Duration;

use super::connection::{Connection, SharedConnection};
use super::dial;
use crate::lock::lock;
use crate::queue::copy_message;
use crate::{Channel, Disconnect, Frame, Limits, SendError, SendOptions, Stats};

/// One end of a TCP connection. The link is not encrypted.
///
/// A network thread answers pings and keeps the deadlines on the real clock, whatever time
/// [`poll`](Channel::poll) is given, so a long frame does not cost the connection. Dropping the
/// channel closes it with [`Disconnect::Quit`].
#[derive(Debug)]
pub struct TcpChannel {
    connection: SharedConnection,
    is_quiet: Arc<AtomicBool>,
    is_flushed: bool,
    payload: Vec<u8>,
}

impl TcpChannel {
    /// Starts to connect to `address`, such as `"localhost:7777"` or a `SocketAddr`, and returns at
    /// once. Sends are queued until the link is up.
    ///
    /// Every address that the name resolves to is tried. If none answers, `receive` gives
    /// [`Disconnect::Refused`] with the cause, or [`Disconnect::TimedOut`].
    pub fn connect(address: impl ToString) -> Self {
        Self::connect_with(address, Limits::client())
    }

    /// [`connect`](Self::connect) with other limits than [`Limits::client`].
    pub fn connect_with(address: impl ToString, limits: Limits) -> Self {
        let connection = Connection::new_shared(limits);
        dial::spawn(address.to_string(), Arc::clone(&connection));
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

impl Channel for TcpChannel {
    fn send_with(&mut self, message: Frame<'_>, _: SendOptions) -> Result<(), SendError> {
        self.is_flushed = false;
        let mut connection = lock(&self.connection);
        let sent = connection.protocol.send(message);
        if let Err(SendError::QueueFull { .. }) = sent {
            connection.write_now();
        }
        sent
    }

    fn flush(&mut self) {
        if !std::mem::replace(&mut self.is_flushed, true) {
            lock(&self.connection).flush();
        }
    }

    fn poll(&mut self, _now: Duration) {}

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        if self.is_quiet.load(Ordering::Acquire) {
            return Ok(None);
        }
        let mut connection = lock(&self.connection);
        let message = connection.protocol.receive()?;
        let message = copy_message(message, &mut self.payload);
        let is_quiet = !connection.protocol.is_readable();
        self.is_quiet.store(is_quiet, Ordering::Release);
        connection.resume_reading();
        Ok(message)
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
        let stats = lock(&self.connection).protocol.stats();
        Stats {
            link: crate::LinkKind::Tcp,
            ..stats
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

    /// `None` until a connect has succeeded. An IPv4 peer of an IPv6 listener has its IPv4 address.
    fn peer_addr(&self) -> Option<SocketAddr> {
        lock(&self.connection).peer_addr
    }
}

impl Drop for TcpChannel {
    fn drop(&mut self) {
        self.close(Disconnect::Quit);
    }
}
