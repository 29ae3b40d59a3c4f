use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::task::Waker;

use tilewire_channel::driver::NetListener;
use tilewire_channel::tcp::{TcpAcceptor, bind_any};
use tilewire_channel::{Channel, ListenOptions, Listener};

use crate::crypto::server_config;
use crate::key::ServerKey;
use crate::quic::acceptor::QuicAcceptor;
use crate::quic::config;
use crate::sniffer::{Sniffer, TlsServer};
#[cfg(feature = "browsers")]
use crate::web::{options::WebOptions, site::Site, tls_config};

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
        let tls = server_config(Arc::clone(&key.certified));
        let quic = config::server(Arc::clone(&tls));
        Self::listen(
            address,
            TlsServer::new(tls, key.fingerprint()),
            quic,
            options,
        )
    }

    /// [`bind_with`](Self::bind_with) that takes browsers too, under the same caps and limits:
    /// WebTransport on UDP, and WebSocket and requests for files on TCP.
    #[cfg(feature = "browsers")]
    pub fn bind_web(
        address: impl ToSocketAddrs,
        key: &ServerKey,
        options: ListenOptions,
        web: &WebOptions,
    ) -> io::Result<Self> {
        let site = Site::new(web, key, options)?;
        let quic = config::server_for_browsers(tls_config::for_quic(key, &site));
        let mut server = TlsServer::new(tls_config::for_tcp(key, &site), key.fingerprint());
        server.site = Some(site);
        Self::listen(address, server, quic, options)
    }

    fn listen(
        address: impl ToSocketAddrs,
        server: TlsServer,
        quic: Arc<quinn_proto::ServerConfig>,
        options: ListenOptions,
    ) -> io::Result<Self> {
        let server = Arc::new(server);
        let bind_both = |address| {
            let shared = Arc::clone(&server);
            let tcp = TcpAcceptor::bind(address, &options, move || {
                Box::new(Sniffer::Unknown(Arc::clone(&shared)))
            })?;
            #[cfg(feature = "browsers")]
            let tcp = tcp.with_proxies(server.site.iter().flat_map(|it| it.proxies()).collect());
            let address = tcp.local_addr()?;
            let quic = QuicAcceptor::bind(address, Arc::clone(&quic), server.key, options)
                .map_err(|error| io::Error::new(error.kind(), format!("UDP: {error}")))?;
            #[cfg(feature = "browsers")]
            let quic = quic.with_site(server.site.clone());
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

    fn take_refusal_count(&mut self) -> u64 {
        self.0.take_refusal_count()
    }
}
