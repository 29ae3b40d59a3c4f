use std::io::Write;
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

use fastrand::Rng;
use tilewire_channel::{Channel, Disconnect, Frame, Limits};
use tilewire_net::{ConnectOptions, SecureChannel};

use crate::Result;
use crate::server::{ECHO, GLIMPSE, STREAM, TIMEOUT};

/// How long after the end of its life a client may still wait for the server.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// Checks every echo, sends datagrams beside them, and quits when it has them all.
    Healthy,
    /// Asks for a download, and reads none of it.
    Stalled,
    /// Says one thing and then nothing, as one that was killed.
    Mute,
}

pub(crate) struct Client {
    pub(crate) role: Role,
    pub(crate) echoed: u32,
    sent: u32,
    channel: SecureChannel,
    rng: Rng,
    leaves_at: Duration,
}

impl Client {
    /// One in four is on TLS.
    pub(crate) fn connect(address: SocketAddr, now: Duration, mut rng: Rng) -> Result<Self> {
        let (role, life) = match rng.u32(..100) {
            0..2 => (Role::Stalled, Duration::from_secs(6)),
            2..12 => (Role::Mute, TIMEOUT),
            _ => (Role::Healthy, Duration::from_millis(rng.u64(500..16_000))),
        };
        let limits = Limits::client().max_received_bytes(64 * 1024);
        let options = ConnectOptions::new().limits(limits).udp(rng.u8(..4) > 0);
        let mut channel = SecureChannel::connect_with(address, options);
        if role == Role::Mute {
            channel.relay_pings();
        }
        channel.send(Frame::new(
            if role == Role::Stalled {
                STREAM
            } else {
                GLIMPSE
            },
            &[],
        ))?;
        channel.flush();
        Ok(Self {
            role,
            echoed: 0,
            sent: 0,
            channel,
            rng,
            leaves_at: now + life,
        })
    }

    /// Says whether the client has ended as it should.
    pub(crate) fn tick(&mut self, now: Duration) -> Result<bool> {
        if now > self.leaves_at + PATIENCE {
            let (role, echoed, sent) = (self.role, self.echoed, self.sent);
            let (queued, stats) = (self.channel.queued_bytes(), self.channel.stats());
            return Err(format!(
                "a {role:?} client waited in vain, with {echoed} of {sent} echoes, {queued} bytes \
                 queued, and {stats:?}"
            )
            .into());
        }
        let is_leaving = now >= self.leaves_at;
        match self.role {
            Role::Healthy => self.converse(is_leaving),
            Role::Stalled if is_leaving => self.expect(&Disconnect::TooSlow),
            Role::Stalled => Ok(false),
            Role::Mute => self.expect(&Disconnect::TimedOut),
        }
    }

    fn converse(&mut self, is_leaving: bool) -> Result<bool> {
        if is_leaving && self.echoed == self.sent {
            self.channel.close(Disconnect::Quit);
            return Ok(self.channel.is_finished());
        }
        while let Some(message) = self.channel.receive()? {
            if message.id == ECHO {
                if message.payload != payload(self.echoed) {
                    return Err(format!("echo {} was lost or changed", self.echoed).into());
                }
                self.echoed += 1;
            }
        }
        if !is_leaving && self.rng.bool() {
            self.channel.send(Frame::new(ECHO, &payload(self.sent)))?;
            self.channel
                .send_unreliable(Frame::new(GLIMPSE, &[0; 20]))?;
            self.channel.flush();
            self.sent += 1;
        }
        Ok(false)
    }

    fn expect(&mut self, expected: &Disconnect) -> Result<bool> {
        loop {
            match self.channel.receive() {
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                Err(reason) if reason == *expected => return Ok(true),
                Err(reason) => return Err(format!("a {:?} client got: {reason}", self.role).into()),
            }
        }
    }
}

/// Sends random bytes that begin as QUIC and as TLS do.
pub(crate) fn babble(address: SocketAddr, rng: &mut Rng) -> Result<()> {
    let mut bytes = vec![0; 1200];
    rng.fill(&mut bytes);
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.send_to(&bytes, address)?;
    bytes[..6].copy_from_slice(&[0xc0, 0, 0, 0, 1, 8]);
    socket.send_to(&bytes, address)?;
    bytes[..4].copy_from_slice(&[0x16, 3, 1, 1]);
    Ok(TcpStream::connect(address)?.write_all(&bytes)?)
}

/// The payload of a client's message number `index`. A long life reaches one that is fragmented.
fn payload(index: u32) -> Vec<u8> {
    let words = if index == 140 { 20_000 } else { 1 + index % 16 };
    index.to_be_bytes().repeat(words as usize)
}
