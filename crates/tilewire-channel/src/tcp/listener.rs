use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::task::Waker;

use super::acceptor::{TcpAcceptor, bind_any};
use super::layer::Plain;
use crate::channel::Channel;
use crate::driver::listener::NetListener;
use crate::listener::Listener;
use crate::options::ListenOptions;

/// Accepts [`TcpChannel`](crate::TcpChannel)s. One thread serves them all, and sleeps when they are idle.
///
/// The port is free when dropping the listener returns. Channels that were accepted live on, and
/// those still waiting get [`Disconnect::ServerStopped`](crate::Disconnect::ServerStopped).
#[derive(Debug)]
pub struct TcpListener(NetListener);

impl TcpListener {
    /// Listens on the first of `address`'s addresses that can be bound. Port 0 picks a free port,
    /// and `"[::]:7777"` takes both IPv6 and IPv4.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::bind_with(address, ListenOptions::new())
    }

    /// [`bind`](Self::bind) with other caps and limits.
    pub fn bind_with(address: impl ToSocketAddrs, options: ListenOptions) -> io::Result<Self> {
        let acceptor = bind_any(address, |address| {
            TcpAcceptor::bind(address, &options, || Box::new(Plain))
        })?;
        NetListener::spawn(acceptor.local_addr()?, vec![Box::new(acceptor)], options).map(Self)
    }

    /// The address that is bound, with its real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address()
    }
}

impl Listener for TcpListener {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        self.0.accept()
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.0.set_waker(waker);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.0.local_addr()
    }

    fn take_refusal_count(&mut self) -> u64 {
        self.0.take_refusal_count()
    }
}
