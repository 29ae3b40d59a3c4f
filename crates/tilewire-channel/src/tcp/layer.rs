use std::fmt::Debug;
use std::io::{self, Read, Write};
use std::net::IpAddr;
use std::time::Instant;

use mio::net::TcpStream;

use crate::privacy::Privacy;
use crate::stats::LinkKind;

/// What lies between the frames and a TCP socket, such as TLS. The provided methods add nothing.
///
/// The socket does not block, so any method may fail with `WouldBlock`.
pub trait Layer: Send + Debug {
    /// Takes the handshake as far as it goes. No frame is read or written before it is done.
    fn handshake(&mut self, _socket: &mut TcpStream, _now: Instant) -> io::Result<Handshake> {
        Ok(Handshake::Done(LinkKind::Tcp, Privacy::Open))
    }

    /// Reads bytes of frames; none at the end of the stream.
    fn read(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        socket.read(buffer)
    }

    /// Takes some of these bytes of frames.
    fn write(&mut self, socket: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
        socket.write(bytes)
    }

    /// Writes all that the layer holds.
    fn flush(&mut self, _socket: &mut TcpStream) -> io::Result<()> {
        Ok(())
    }

    /// Queues the layer's own last words, if it has any. It may be called again.
    fn finish(&mut self) {}

    /// The client's own address, if the handshake has shown that the peer is a proxy that is trusted
    /// to give it. Every limit then counts that address.
    fn forwarded_for(&self) -> Option<IpAddr> {
        None
    }
}

/// How far a [`Layer`]'s handshake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handshake {
    /// Nothing has come from the peer.
    Silent,
    /// It waits for the peer.
    Begun,
    /// It goes on at this time.
    Postponed(Instant),
    /// Frames may flow.
    Done(LinkKind, Privacy),
}

#[derive(Debug)]
pub(crate) struct Plain;

impl Layer for Plain {}
