use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Waker;
use std::{io, thread};

use super::accept_queue::AcceptQueue;
use super::acceptor::Acceptor;
use super::channel::NetChannel;
use super::event_loop::EventLoop;
use super::mailbox::Notifier;
use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::listener::Listener;
use crate::options::ListenOptions;

/// A listener with a network thread of its own, over any [`Acceptor`]s.
#[derive(Debug)]
pub struct NetListener {
    address: SocketAddr,
    accept_queue: Arc<AcceptQueue>,
    notifier: Notifier,
}

impl NetListener {
    /// Starts the thread. It ends when the listener is dropped and its connections are finished.
    pub fn spawn(
        address: SocketAddr,
        acceptors: Vec<Box<dyn Acceptor>>,
        options: ListenOptions,
    ) -> io::Result<Self> {
        let accept_queue = Arc::default();
        let mut event_loop = EventLoop::new()?;
        event_loop.listen(acceptors, Arc::clone(&accept_queue), options)?;
        let notifier = event_loop.notifier();
        thread::Builder::new()
            .name("tilewire-listen".into())
            .spawn(move || event_loop.run())?;
        Ok(Self {
            address,
            accept_queue,
            notifier,
        })
    }

    /// The address that is bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Listener for NetListener {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        Some(Box::new(NetChannel::new(self.accept_queue.pop()?)))
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.accept_queue.set_waker(waker);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.address)
    }

    fn take_refusal_count(&mut self) -> u64 {
        self.accept_queue.take_refusal_count()
    }
}

impl Drop for NetListener {
    fn drop(&mut self) {
        self.accept_queue.unbind();
        self.notifier.notify();
        self.accept_queue.wait_for_release();
        while let Some(mut channel) = self.accept() {
            channel.close(Disconnect::ServerStopped);
        }
    }
}
