use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::{io, thread};

use socket2::{Domain, Socket, Type};

use super::TcpChannel;
use super::acceptor::{Acceptor, Owner};
use super::connection::SharedConnection;
use super::driver::{Doorbell, Driver};
use crate::lock::lock;
use crate::{Channel, Disconnect, Limits, Listener};

/// Who may connect to a [`TcpListener`], and under which limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListenOptions {
    pub(super) limits: Limits,
    pub(super) max_connections: usize,
    pub(super) max_per_address: usize,
    pub(super) exempt_loopback: bool,
    pub(super) backlog: u16,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self {
            limits: Limits::server(),
            max_connections: 1024,
            max_per_address: 16,
            exempt_loopback: true,
            backlog: 4096,
        }
    }
}

impl ListenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits of each connection. Default: [`Limits::server`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The most open connections. One more gets [`Disconnect::ServerFull`]. Default: 1,024.
    #[must_use]
    pub fn max_connections(mut self, count: usize) -> Self {
        self.max_connections = count;
        self
    }

    /// The most open connections from one IP address. One more gets [`Disconnect::Refused`].
    /// Default: 16.
    #[must_use]
    pub fn max_per_address(mut self, count: usize) -> Self {
        self.max_per_address = count;
        self
    }

    /// Whether loopback addresses are free of the cap per address. Default: `true`.
    #[must_use]
    pub fn exempt_loopback(mut self, exempt: bool) -> Self {
        self.exempt_loopback = exempt;
        self
    }

    /// How many new connections may wait in the kernel, and how many more for `accept`; at least 1.
    /// Default: 4,096.
    #[must_use]
    pub fn backlog(mut self, count: u16) -> Self {
        self.backlog = count.max(1);
        self
    }
}

/// Accepts [`TcpChannel`]s. One thread serves them all, and sleeps when they are idle.
///
/// The port is free when dropping the listener returns. Channels that were accepted live on, and
/// those still waiting get [`Disconnect::ServerStopped`].
#[derive(Debug)]
pub struct TcpListener {
    address: SocketAddr,
    arrivals: Receiver<SharedConnection>,
    owner: Arc<Mutex<Owner>>,
    doorbell: Doorbell,
}

impl TcpListener {
    /// Listens on the first of `address`'s addresses that can be bound. Port 0 picks a free port,
    /// and `"[::]:7777"` takes both IPv6 and IPv4.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::bind_with(address, ListenOptions::new())
    }

    /// [`bind`](Self::bind) with other caps and limits.
    pub fn bind_with(address: impl ToSocketAddrs, options: ListenOptions) -> io::Result<Self> {
        let socket = listen_on_any(address, options.backlog)?;
        let address = socket.local_addr()?;
        let (sender, arrivals) = mpsc::sync_channel(options.backlog.into());
        let owner = Arc::default();
        let mut driver = Driver::new()?;
        let doorbell = driver.listen(Acceptor::new(socket, sender, Arc::clone(&owner), options))?;
        thread::Builder::new()
            .name("tilewire-listen".into())
            .spawn(move || driver.run())?;
        Ok(Self {
            address,
            arrivals,
            owner,
            doorbell,
        })
    }

    /// The address that is bound, with its real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }
}

impl Listener for TcpListener {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        Some(Box::new(TcpChannel::new(self.arrivals.try_recv().ok()?)))
    }

    fn set_waker(&mut self, waker: &Waker) {
        lock(&self.owner).waker = Some(waker.clone());
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.address)
    }
}

impl Drop for TcpListener {
    fn drop(&mut self) {
        lock(&self.owner).has_unbound = true;
        self.doorbell.ring();
        // Ends when the network thread has closed the socket.
        for connection in &self.arrivals {
            TcpChannel::new(connection).close(Disconnect::ServerStopped);
        }
    }
}

fn listen_on_any(addresses: impl ToSocketAddrs, backlog: u16) -> io::Result<mio::net::TcpListener> {
    let mut failure = io::Error::other("the name has no address");
    for address in addresses.to_socket_addrs()? {
        match listen(address, backlog) {
            Ok(socket) => return Ok(socket),
            Err(error) => {
                let cause = format!("cannot listen on {address}: {error}");
                failure = io::Error::new(error.kind(), cause);
            }
        }
    }
    Err(failure)
}

/// mio's own `bind` has a backlog of 128, on which a crowd that joins at once would stall.
fn listen(address: SocketAddr, backlog: u16) -> io::Result<mio::net::TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // Lets a host come back while old connections linger. On Windows it would share the port.
    socket.set_reuse_address(cfg!(unix))?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(backlog.into())?;
    Ok(mio::net::TcpListener::from_std(socket.into()))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::TcpStream;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_crowd_fits_in_the_backlog_while_nobody_accepts() {
        let socket = listen_on_any("127.0.0.1:0", ListenOptions::new().backlog).unwrap();
        let address = socket.local_addr().unwrap();
        for _ in 0..500 {
            TcpStream::connect_timeout(&address, Duration::from_secs(10)).unwrap();
        }
    }
}
