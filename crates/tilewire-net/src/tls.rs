//! TLS as a layer on TCP.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::net::TcpStream;
use rustls::{ClientConnection, Connection};
use tilewire_channel::tcp::{Handshake, Layer, TcpTransport, connect_any};
use tilewire_channel::{Fingerprint, LinkKind, Privacy};

use crate::attempt::{Attempts, Established, is_timeout};
use crate::crypto::{CLIENT_CONFIG, fingerprint_of};

/// What a peer may send before its first frame is whole: a handshake, and one record of any size.
const MAX_HANDSHAKE_BYTES: usize = 24 * 1024;
/// How often the socket is read for one call, if it brings only records with nothing in them.
const MAX_READS: usize = 32;
/// How soon an attempt that has lost the race notices.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(crate) struct Tls {
    connection: Connection,
    key: Fingerprint,
    handshake_bytes: usize,
}

impl Tls {
    /// `key` is the server's, at both ends.
    pub(crate) fn new(connection: impl Into<Connection>, key: Fingerprint) -> Self {
        Self {
            connection: connection.into(),
            key,
            handshake_bytes: 0,
        }
    }

    /// Whether the two ends have agreed on Tilewire's own protocol.
    #[cfg(feature = "browsers")]
    pub(crate) fn is_native(&self) -> bool {
        self.connection.alpn_protocol() == Some(crate::crypto::ALPN)
    }

    #[cfg(feature = "browsers")]
    pub(crate) fn into_connection(self) -> Connection {
        self.connection
    }

    fn has_frames(&mut self) -> bool {
        self.connection
            .reader()
            .fill_buf()
            .is_ok_and(|bytes| !bytes.is_empty())
    }

    fn read_records(&mut self, socket: &mut TcpStream) -> io::Result<usize> {
        let count = self.connection.read_tls(socket)?;
        if let Err(error) = self.connection.process_new_packets() {
            // The alert tells the peer what was wrong, if it still listens.
            self.flush(socket).ok();
            return Err(io::Error::other(error));
        }
        Ok(count)
    }
}

impl Layer for Tls {
    /// A server waits for the first frame too, which a client sends only if it trusts the key.
    fn handshake(&mut self, socket: &mut TcpStream, _now: Instant) -> io::Result<Handshake> {
        while matches!(self.connection, Connection::Server(_)) && !self.has_frames() {
            match self.read_records(socket) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => self.handshake_bytes += count,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Handshake::Begun),
                Err(error) => return Err(error),
            }
            if self.handshake_bytes > MAX_HANDSHAKE_BYTES && !self.has_frames() {
                return Err(io::Error::other("the handshake is too long"));
            }
        }
        Ok(Handshake::Done(LinkKind::Tls, Privacy::Certified(self.key)))
    }

    fn read(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        for _ in 0..MAX_READS {
            match self.connection.reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.read_records(socket)?,
                // The frames show whether a stream was cut short.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                read => return read,
            };
        }
        Err(ErrorKind::Interrupted.into())
    }

    fn write(&mut self, socket: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
        self.flush(socket)?;
        self.connection.writer().write(bytes)
    }

    fn flush(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        while self.connection.wants_write() {
            if self.connection.write_tls(socket)? == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
        }
        Ok(())
    }

    fn finish(&mut self) {
        self.connection.send_close_notify();
    }
}

/// Connects to the first of `addresses` that answers, and blocks until the handshake is done.
pub(crate) fn connect(addresses: &[SocketAddr], attempts: &Attempts) -> io::Result<Established> {
    let (mut stream, peer) = connect_any(addresses, attempts.time_left()?)?;
    stream.set_nodelay(true)?;
    let mut connection = ClientConnection::new(Arc::clone(&CLIENT_CONFIG), peer.ip().into())
        .map_err(io::Error::other)?;
    while connection.is_handshaking() {
        stream.set_read_timeout(Some(attempts.time_left()?.min(CHECK_INTERVAL)))?;
        while connection.wants_write() {
            connection.write_tls(&mut stream)?;
        }
        match connection.read_tls(&mut stream) {
            Ok(0) => return Err(io::Error::other("the server hung up in the handshake")),
            Err(error) if !is_timeout(&error) => return Err(error),
            _ => connection.process_new_packets().map_err(explain)?,
        };
    }
    let certificate = connection.peer_certificates().and_then(<[_]>::first);
    let key = fingerprint_of(certificate.ok_or(ErrorKind::InvalidData)?);
    stream.set_nonblocking(true)?;
    let layer = Box::new(Tls::new(connection, key));
    let transport = Box::new(TcpTransport::new(TcpStream::from_std(stream), peer, layer));
    Ok(Established {
        transport,
        peer,
        key,
    })
}

fn explain(error: rustls::Error) -> io::Error {
    match error {
        rustls::Error::InvalidMessage(_) => io::Error::other(
            "the server does not encrypt: it may take only plain TCP, or be another program",
        ),
        other => io::Error::other(other),
    }
}
