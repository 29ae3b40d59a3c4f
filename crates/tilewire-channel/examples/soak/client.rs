//! Clients on bare sockets, so that one thread runs them all and they can misbehave.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::ops::ControlFlow;
use std::time::Duration;

use fastrand::Rng;
use socket2::SockRef;
use tilewire_channel::{Disconnect, Frame, Limits, Protocol};

use crate::Result;
use crate::server::{ECHO, STREAM};

/// How long after the end of its life a client may still wait for the server.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Checks every echo, and quits when it has them all.
    Healthy,
    /// Asks for a download, and reads none of it.
    Stalled,
    /// Is healthy until its socket is reset, inside a frame or between two.
    Killed,
    /// Sends random bytes, until the server closes it or its life ends.
    Garbage,
}

#[derive(Default)]
pub(crate) struct Tally {
    ended: [u64; 4],
    echoes: u64,
}

impl Tally {
    pub(crate) fn ended(&self, role: Role) -> u64 {
        self.ended[role as usize]
    }

    pub(crate) fn connections(&self) -> u64 {
        self.ended.iter().sum()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [healthy, stalled, killed, garbage] = self.ended;
        writeln!(
            f,
            "clients: {healthy} healthy, {stalled} stalled, {killed} killed, {garbage} garbage"
        )?;
        write!(f, "echoes, whole and in order: {}", self.echoes)
    }
}

pub(crate) struct Client {
    role: Role,
    stream: TcpStream,
    protocol: Protocol,
    rng: Rng,
    leaves_at: Duration,
    sent: u32,
    echoed: u32,
}

impl Client {
    pub(crate) fn connect(address: SocketAddr, now: Duration, mut rng: Rng) -> Result<Self> {
        let role = match rng.u32(..100) {
            0..3 => Role::Stalled,
            3..13 => Role::Killed,
            13..23 => Role::Garbage,
            _ => Role::Healthy,
        };
        let life_ms = if role == Role::Stalled {
            5000
        } else {
            rng.u64(500..8000)
        };
        let stream = TcpStream::connect(address)?;
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let mut protocol = Protocol::new(Limits::client());
        if role == Role::Stalled {
            protocol.send(Frame::new(STREAM, &[]))?;
        }
        let leaves_at = now + Duration::from_millis(life_ms);
        Ok(Self {
            role,
            stream,
            protocol,
            rng,
            leaves_at,
            sent: 0,
            echoed: 0,
        })
    }

    pub(crate) fn tick(&mut self, now: Duration, tally: &mut Tally) -> Result<ControlFlow<()>> {
        if now > self.leaves_at + PATIENCE {
            return Err(format!("a {:?} client waited in vain for the server", self.role).into());
        }
        let is_leaving = now >= self.leaves_at;
        let has_ended = match self.role {
            Role::Killed if is_leaving => self.die()?,
            Role::Healthy | Role::Killed => self.converse(now, is_leaving)?,
            Role::Stalled => self.stall(is_leaving)?,
            Role::Garbage => self.babble() || is_leaving,
        };
        if !has_ended {
            return Ok(ControlFlow::Continue(()));
        }
        tally.ended[self.role as usize] += 1;
        tally.echoes += u64::from(self.echoed);
        Ok(ControlFlow::Break(()))
    }

    fn converse(&mut self, now: Duration, is_leaving: bool) -> Result<bool> {
        self.read()?;
        self.protocol.poll(now);
        let has_quit = |client: &Self| is_leaving && client.echoed == client.sent;
        if !has_quit(self) {
            while let Some(echo) = self.protocol.receive()? {
                if echo != Frame::new(ECHO, &payload(self.echoed)) {
                    return Err(format!("echo {} was lost or changed", self.echoed).into());
                }
                self.echoed += 1;
            }
        }
        if has_quit(self) {
            self.protocol.close(Disconnect::Quit);
        } else if !is_leaving && self.rng.bool() {
            for _ in 0..self.rng.u32(1..4) {
                self.protocol.send(Frame::new(ECHO, &payload(self.sent)))?;
                self.sent += 1;
            }
        }
        self.write()?;
        Ok(has_quit(self) && self.protocol.is_finished())
    }

    /// Reads nothing for its whole life, and then finds out why it was closed.
    fn stall(&mut self, is_leaving: bool) -> Result<bool> {
        self.write()?;
        if !is_leaving {
            return Ok(false);
        }
        self.read()?;
        loop {
            match self.protocol.receive() {
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                Err(Disconnect::TooSlow) => return Ok(true),
                Err(reason) => return Err(format!("a stalled client got: {reason}").into()),
            }
        }
    }

    fn die(&mut self) -> Result<bool> {
        if self.rng.bool() {
            self.stream.write_all(&[0, 50, 1])?;
        }
        SockRef::from(&self.stream).set_linger(Some(Duration::ZERO))?;
        Ok(true)
    }

    /// Mostly small numbers, which make short frames and control frames.
    fn babble(&mut self) -> bool {
        let bytes = [(); 16].map(|()| self.rng.u8(..) >> self.rng.u32(5..8));
        self.stream.write_all(&bytes).is_err() || matches!(self.stream.read(&mut [0; 256]), Ok(0))
    }

    fn read(&mut self) -> io::Result<()> {
        let mut buffer = [0; 4096];
        loop {
            match self.stream.read(&mut buffer) {
                Ok(0) => break self.protocol.feed_end(),
                Ok(count) => self.protocol.feed(&buffer[..count]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        self.protocol.flush();
        while !self.protocol.outgoing().is_empty() {
            match self.stream.write(self.protocol.outgoing()) {
                Ok(count) => self.protocol.consume_outgoing(count),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// The payload of a client's message number `index`. A long life reaches one that is fragmented.
fn payload(index: u32) -> Vec<u8> {
    let words = if index == 150 { 20_000 } else { 1 + index % 16 };
    index.to_be_bytes().repeat(words as usize)
}
