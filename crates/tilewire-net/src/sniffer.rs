use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use mio::net::TcpStream;
use rustls::{ServerConfig, ServerConnection};
use tilewire_channel::tcp::{Handshake, Layer};
use tilewire_channel::{Fingerprint, LinkKind, Privacy};

use crate::throttle::Throttle;
use crate::tls::Tls;

/// How a TLS stream starts: a handshake record, and the first byte of its version.
const TLS_START: [u8; 2] = [0x16, 0x03];

/// What the TCP connections of one listener share.
#[derive(Debug)]
pub(crate) struct TlsServer {
    pub(crate) config: Arc<ServerConfig>,
    pub(crate) key: Fingerprint,
    pub(crate) handshakes: Mutex<Throttle>,
}

/// The layer of a TCP connection that has just come in, whose first bytes say what it speaks.
#[derive(Debug)]
pub(crate) enum Sniffer {
    Unknown(Arc<TlsServer>),
    /// TLS, with the time at which its handshake may take the thread.
    Booked(Arc<TlsServer>, Instant),
    Tls(Box<Tls>),
    Plain,
}

impl Layer for Sniffer {
    fn handshake(&mut self, socket: &mut TcpStream, now: Instant) -> io::Result<Handshake> {
        loop {
            *self = match self {
                Self::Unknown(server) => {
                    let mut start = [0; 2];
                    match socket.peek(&mut start) {
                        Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                        Ok(1) if start[0] == TLS_START[0] => return Ok(Handshake::Silent),
                        Ok(_) if start == TLS_START => {
                            let mut handshakes = server
                                .handshakes
                                .lock()
                                .unwrap_or_else(PoisonError::into_inner);
                            Self::Booked(Arc::clone(server), handshakes.book(now))
                        }
                        Ok(_) => Self::Plain,
                        Err(error) if error.kind() == ErrorKind::WouldBlock => {
                            return Ok(Handshake::Silent);
                        }
                        Err(error) => return Err(error),
                    }
                }
                Self::Booked(_, slot) if *slot > now => return Ok(Handshake::Postponed(*slot)),
                Self::Booked(server, _) => {
                    let connection = ServerConnection::new(Arc::clone(&server.config))
                        .map_err(io::Error::other)?;
                    Self::Tls(Box::new(Tls::new(connection, server.key)))
                }
                Self::Tls(tls) => return tls.handshake(socket, now),
                Self::Plain => return Ok(Handshake::Done(LinkKind::Tcp, Privacy::Open)),
            };
        }
    }

    fn read(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Tls(tls) => tls.read(socket, buffer),
            _ => socket.read(buffer),
        }
    }

    fn write(&mut self, socket: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Tls(tls) => tls.write(socket, bytes),
            _ => socket.write(bytes),
        }
    }

    fn flush(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        match self {
            Self::Tls(tls) => tls.flush(socket),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) {
        if let Self::Tls(tls) = self {
            tls.finish();
        }
    }
}
