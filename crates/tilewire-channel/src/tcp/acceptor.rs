use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry};
use socket2::{Domain, Socket, Type};

use super::descriptors;
use super::layer::Layer;
use super::transport::TcpTransport;
use crate::driver::acceptor::Acceptor;
use crate::driver::mailbox::Notifier;
use crate::driver::transport::Transport;
use crate::driver::turn::Next;
use crate::options::ListenOptions;

const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// A listening TCP socket, whose connections each get a [`Layer`].
pub struct TcpAcceptor {
    socket: TcpListener,
    new_layer: Box<dyn FnMut() -> Box<dyn Layer> + Send>,
    /// Only taking a connection from the kernel shows that one waits.
    newcomer: Option<(TcpStream, SocketAddr)>,
    /// Keeps a run of failed accepts to one line in the log.
    is_failing: bool,
    /// Peers can cause a shortage again and again, so only the first is logged.
    was_short: bool,
    proxies: Vec<IpAddr>,
}

impl TcpAcceptor {
    /// Listens on `address`. `[::]` takes IPv4 too.
    pub fn bind(
        address: SocketAddr,
        options: &ListenOptions,
        new_layer: impl FnMut() -> Box<dyn Layer> + Send + 'static,
    ) -> io::Result<Self> {
        // mio's own `bind` has a backlog of 128, on which a crowd that joins at once would stall.
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        // Lets a host come back while old connections linger. On Windows it would share the port.
        socket.set_reuse_address(cfg!(unix))?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        socket.listen(options.backlog.into())?;
        Ok(Self {
            socket: TcpListener::from_std(socket.into()),
            new_layer: Box::new(new_layer),
            newcomer: None,
            is_failing: false,
            was_short: false,
            proxies: Vec::new(),
        })
    }

    /// Names the addresses for which the layer gives a [forwarded one](Layer::forwarded_for).
    #[must_use]
    pub fn with_proxies(self, proxies: Vec<IpAddr>) -> Self {
        Self { proxies, ..self }
    }

    /// The address that is bound, with its real port.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl Acceptor for TcpAcceptor {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        registry.register(&mut self.socket, notifier.token(), Interest::READABLE)
    }

    fn poll_newcomer(&mut self, now: Instant) -> Next {
        while self.newcomer.is_none() {
            match self.socket.accept() {
                Ok(newcomer) => (self.newcomer, self.is_failing) = (Some(newcomer), false),
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock => return Next::Wait,
                    ErrorKind::Interrupted | ErrorKind::ConnectionAborted => {}
                    // Out of descriptors, most likely. No new event comes for those who wait.
                    _ => {
                        if !std::mem::replace(&mut self.is_failing, true) {
                            log::warn!("cannot accept connections for now: {error}");
                        }
                        return Next::At(now + ACCEPT_RETRY);
                    }
                },
            }
        }
        Next::Again
    }

    fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.contains(&address)
    }

    fn is_short_of_descriptors(&mut self) -> bool {
        let is_short = descriptors::are_short(&self.socket);
        if is_short && !std::mem::replace(&mut self.was_short, true) {
            log::warn!(
                "newcomers over TCP wait while the process is near its limit of open files; \
                 `ulimit -n` raises it"
            );
        }
        is_short
    }

    fn accept(&mut self, _now: Instant) -> Option<(Box<dyn Transport>, IpAddr)> {
        let (stream, mut peer) = self.newcomer.take()?;
        peer.set_ip(peer.ip().to_canonical());
        let transport = TcpTransport::new(stream, peer, (self.new_layer)());
        Some((Box::new(transport), peer.ip()))
    }
}

/// Tries `bind` on each of the addresses until one works. An error names its address.
pub fn bind_any<T>(
    addresses: impl ToSocketAddrs,
    mut bind: impl FnMut(SocketAddr) -> io::Result<T>,
) -> io::Result<T> {
    let mut failure = io::Error::other("the name has no address");
    for address in addresses.to_socket_addrs()? {
        match bind(address) {
            Ok(bound) => return Ok(bound),
            Err(error) => {
                let cause = format!("cannot listen on {address}: {error}");
                failure = io::Error::new(error.kind(), cause);
            }
        }
    }
    Err(failure)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::TcpStream;

    use super::*;
    use crate::tcp::layer::Plain;

    #[test]
    fn a_crowd_fits_in_the_backlog_while_nobody_accepts() {
        let any_port = SocketAddr::from(([127, 0, 0, 1], 0));
        let acceptor =
            TcpAcceptor::bind(any_port, &ListenOptions::new(), || Box::new(Plain)).unwrap();
        let address = acceptor.local_addr().unwrap();
        for _ in 0..500 {
            TcpStream::connect_timeout(&address, Duration::from_secs(10)).unwrap();
        }
    }
}
