use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use mio::net::TcpStream;
use rustls::{ServerConfig, ServerConnection};
use tilewire_channel::Fingerprint;
use tilewire_channel::tcp::{Handshake, Layer};

use crate::throttle::Throttle;
use crate::tls::Tls;
#[cfg(feature = "browsers")]
use crate::web::{http, http::Http, site::Site};

/// How a TLS stream starts: a handshake record, and the first byte of its version.
const TLS_START: [u8; 2] = [0x16, 0x03];

/// What the TCP connections of one listener share.
#[derive(Debug)]
pub(crate) struct TlsServer {
    config: Arc<ServerConfig>,
    pub(crate) key: Fingerprint,
    handshakes: Mutex<Throttle>,
    #[cfg(feature = "browsers")]
    pub(crate) site: Option<Arc<Site>>,
}

/// The layer of a TCP connection that has just come in, whose first bytes say what it speaks.
#[derive(Debug)]
pub(crate) enum Sniffer {
    Unknown(Arc<TlsServer>),
    /// TLS, with the time at which its handshake may take the thread.
    Booked(Arc<TlsServer>, Instant),
    /// TLS, whose handshake says what it carries.
    Tls(Arc<TlsServer>, Box<Tls>),
    Known(Box<dyn Layer>),
}

#[derive(Debug)]
struct Plain;

impl Layer for Plain {}

impl TlsServer {
    pub(crate) fn new(config: Arc<ServerConfig>, key: Fingerprint) -> Self {
        Self {
            config,
            key,
            handshakes: Mutex::new(Throttle::for_handshakes()),
            #[cfg(feature = "browsers")]
            site: None,
        }
    }

    /// What a connection that starts so speaks, or `None` if it takes more bytes to tell.
    fn sniff(self: &Arc<Self>, start: &[u8], now: Instant) -> Option<Sniffer> {
        if start.starts_with(&TLS_START) {
            let mut handshakes = (self.handshakes.lock()).unwrap_or_else(PoisonError::into_inner);
            return Some(Sniffer::Booked(Arc::clone(self), handshakes.book(now)));
        }
        #[cfg(feature = "browsers")]
        if let Some(site) = &self.site
            && let Some(method) = http::STARTS.iter().find(|it| it.starts_with(start))
        {
            let http = || Sniffer::Known(Box::new(Http::new(Arc::clone(site), None)));
            return (start.len() == method.len()).then(http);
        }
        (!TLS_START.starts_with(start)).then(|| Sniffer::Known(Box::new(Plain)))
    }

    /// The layer of a TLS connection whose handshake is done.
    fn layer_for(&self, tls: Box<Tls>) -> Box<dyn Layer> {
        #[cfg(feature = "browsers")]
        if let Some(site) = self.site.as_ref().filter(|site| site.has_authority())
            && !tls.is_native()
        {
            return Box::new(Http::new(Arc::clone(site), Some(tls)));
        }
        tls
    }
}

impl Sniffer {
    fn inner(&mut self) -> Option<&mut dyn Layer> {
        match self {
            Self::Unknown(_) | Self::Booked(..) => None,
            Self::Tls(_, tls) => Some(&mut **tls),
            Self::Known(layer) => Some(&mut **layer),
        }
    }
}

impl Layer for Sniffer {
    fn handshake(&mut self, socket: &mut TcpStream, now: Instant) -> io::Result<Handshake> {
        loop {
            *self = match self {
                Self::Unknown(server) => {
                    let mut start = [0; 4];
                    let sniffed = match socket.peek(&mut start) {
                        Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                        Ok(count) => server.sniff(&start[..count], now),
                        Err(error) if error.kind() == ErrorKind::WouldBlock => None,
                        Err(error) => return Err(error),
                    };
                    let Some(sniffed) = sniffed else {
                        return Ok(Handshake::Silent);
                    };
                    sniffed
                }
                Self::Booked(_, slot) if *slot > now => return Ok(Handshake::Postponed(*slot)),
                Self::Booked(server, _) => {
                    let connection = ServerConnection::new(Arc::clone(&server.config))
                        .map_err(io::Error::other)?;
                    let tls = Box::new(Tls::new(connection, server.key));
                    Self::Tls(Arc::clone(server), tls)
                }
                Self::Tls(_, tls) => match tls.handshake(socket, now)? {
                    Handshake::Done(..) => {
                        match std::mem::replace(self, Self::Known(Box::new(Plain))) {
                            Self::Tls(server, tls) => Self::Known(server.layer_for(tls)),
                            other => other,
                        }
                    }
                    waiting => return Ok(waiting),
                },
                Self::Known(layer) => return layer.handshake(socket, now),
            };
        }
    }

    fn read(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        (self.inner().ok_or(ErrorKind::NotConnected)?).read(socket, buffer)
    }

    fn write(&mut self, socket: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
        (self.inner().ok_or(ErrorKind::NotConnected)?).write(socket, bytes)
    }

    fn flush(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        self.inner().map_or(Ok(()), |layer| layer.flush(socket))
    }

    fn finish(&mut self) {
        if let Some(layer) = self.inner() {
            layer.finish();
        }
    }

    fn forwarded_for(&self) -> Option<IpAddr> {
        match self {
            Self::Known(layer) => layer.forwarded_for(),
            _ => None,
        }
    }
}
