use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::local::{LocalChannel, local_pair};
use crate::lock::lock;

/// A source of new channels, which a server attaches to its [`Hub`](crate::Hub).
///
/// Dropping a listener stops new connections. Channels that it has handed out live on.
pub trait Listener {
    /// The next new channel, if one is waiting. Never blocks.
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>>;

    /// Asks for `waker` to be woken each time that a channel arrives.
    fn set_waker(&mut self, waker: &Waker);

    /// The address that peers connect to, if there is one.
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// How many connections it has refused at one of its caps since the last call.
    fn take_refusal_count(&mut self) -> u64 {
        0
    }
}

impl<L: Listener + ?Sized> Listener for Box<L> {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        (**self).accept()
    }

    fn set_waker(&mut self, waker: &Waker) {
        (**self).set_waker(waker);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        (**self).local_addr()
    }

    fn take_refusal_count(&mut self) -> u64 {
        (**self).take_refusal_count()
    }
}

/// Accepts channels from inside the process: the way in to a hub that runs on another thread.
#[derive(Debug, Default)]
pub struct LocalListener(Arc<Mutex<AcceptQueue>>);

/// Connects to a [`LocalListener`] from any thread.
#[derive(Clone, Debug)]
pub struct LocalConnector(Arc<Mutex<AcceptQueue>>);

#[derive(Debug, Default)]
struct AcceptQueue {
    waiting: VecDeque<LocalChannel>,
    waker: Option<Waker>,
    is_closed: bool,
}

impl LocalListener {
    /// A listener with nobody waiting.
    pub fn new() -> Self {
        Self::default()
    }

    /// A handle that makes connections to this listener.
    pub fn connector(&self) -> LocalConnector {
        LocalConnector(Arc::clone(&self.0))
    }
}

impl Listener for LocalListener {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        Some(Box::new(lock(&self.0).waiting.pop_front()?))
    }

    fn set_waker(&mut self, waker: &Waker) {
        lock(&self.0).waker = Some(waker.clone());
    }
}

impl Drop for LocalListener {
    fn drop(&mut self) {
        lock(&self.0).is_closed = true;
        while let Some(mut channel) = self.accept() {
            channel.close(Disconnect::ServerStopped);
        }
    }
}

impl LocalConnector {
    /// The client's end of a new [`local_pair`]. If the listener is gone, that end receives
    /// [`Disconnect::ServerStopped`].
    pub fn connect(&self) -> LocalChannel {
        let (mut server, client) = local_pair();
        let mut queue = lock(&self.0);
        if queue.is_closed {
            server.close(Disconnect::ServerStopped);
            return client;
        }
        queue.waiting.push_back(server);
        let waker = queue.waker.clone();
        drop(queue);
        if let Some(waker) = waker {
            waker.wake();
        }
        client
    }
}
