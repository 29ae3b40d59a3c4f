use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use tilewire_channel::driver::NetListener;
use tilewire_channel::tcp::{TcpAcceptor, bind_any};
use tilewire_channel::{Channel, ListenOptions, Listener};

use crate::crypto::server_config;
use crate::key::ServerKey;
use crate::quic::acceptor::QuicAcceptor;
use crate::sniffer::{Sniffer, TlsServer};
use crate::throttle::Throttle;

/// How many free TCP ports are tried, in search of one that is free for UDP too.
const PORT_TRIES: usize = 64;

/// Accepts QUIC, TLS and plain frames on one port number, under one set of caps. A channel's
/// [privacy](Channel::privacy) says whether it is encrypted.
///
/// One thread serves all the connections, and sleeps when they are idle. A connection is handed
/// out once its first bytes have come.
///
/// Dropping the listener frees the TCP port, and channels that were accepted live on. The UDP port
/// stays open while QUIC channels use it, and a new listener of this process can take it over.
#[derive(Debug)]
pub struct SecureListener(NetListener);

impl SecureListener {
    /// Listens on the first of `address`'s addresses that can be bound. Port 0 picks a number that
    /// is free for both UDP and TCP, and `"[::]:7777"` takes both IPv6 and IPv4.
    pub fn bind(address: impl ToSocketAddrs, key: &ServerKey) -> io::Result<Self> {
        Self::bind_with(address, key, ListenOptions::new())
    }

    /// [`bind`](Self::bind) with other caps and limits.
    pub fn bind_with(
        address: impl ToSocketAddrs,
        key: &ServerKey,
        options: ListenOptions,
    ) -> io::Result<Self> {
        let server = Arc::new(TlsServer {
            config: server_config(Arc::clone(&key.certified)),
            key: key.fingerprint(),
            handshakes: Mutex::new(Throttle::for_handshakes()),
        });
        let bind_both = |address| {
            let shared = Arc::clone(&server);
            let tcp = TcpAcceptor::bind(address, &options, move || {
                Box::new(Sniffer::Unknown(Arc::clone(&shared)))
            })?;
            let address = tcp.local_addr()?;
            let quic = QuicAcceptor::bind(address, Arc::clone(&server.config), server.key, options)
                .map_err(|error| io::Error::new(error.kind(), format!("UDP: {error}")))?;
            NetListener::spawn(address, vec![Box::new(quic), Box::new(tcp)], options)
        };
        let listener = bind_any(address, |address| {
            for _ in 1..if address.port() == 0 { PORT_TRIES } else { 1 } {
                match bind_both(address) {
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::AddrInUse | ErrorKind::PermissionDenied
                        ) => {}
                    bound => return bound,
                }
            }
            bind_both(address)
        });
        listener.map(Self)
    }

    /// The address that is bound, with its real port.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address()
    }
}

impl Listener for SecureListener {
    fn accept(&mut self) -> Option<Box<dyn Channel + Send>> {
        self.0.accept()
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.0.set_waker(waker);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.0.local_addr()
    }
}
