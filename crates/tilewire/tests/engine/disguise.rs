//! A local link that passes for one from the network.

use std::net::SocketAddr;
use std::task::Waker;
use std::time::Duration;

use tilewire::channel::{
    Channel, Limits, LocalChannel, Privacy, SendError, SendOptions, Stats, local_pair,
};
use tilewire::codec::Frame;
use tilewire::{Client, Disconnect, Identity, Server};

use crate::game::Mine;
use crate::support::ms;

pub(crate) struct Disguised {
    link: LocalChannel,
    privacy: Privacy,
    address: SocketAddr,
}

/// Two ends of a link of this privacy, on which each sees the other at `ip`.
pub(crate) fn pair(privacy: Privacy, ip: &str) -> [Disguised; 2] {
    pair_at(privacy, SocketAddr::new(ip.parse().unwrap(), 4000))
}

pub(crate) fn pair_at(privacy: Privacy, address: SocketAddr) -> [Disguised; 2] {
    <[_; 2]>::from(local_pair()).map(|link| Disguised {
        link,
        privacy,
        address,
    })
}

/// Logs in over such a link, and returns the client or why it was refused.
pub(crate) fn visit(
    server: &mut Server<Mine>,
    [near, far]: [Disguised; 2],
    identity: impl Into<Identity>,
) -> Result<Client<Mine>, String> {
    server.add_channel(near);
    let mut client = Client::over(Mine::default(), far, identity);
    for _ in 0..3 {
        server.advance(ms(0));
        client.update(ms(0), Default::default());
    }
    match client.disconnect_reason() {
        Some(reason) => Err(reason.to_string()),
        None => Ok(client),
    }
}

impl Channel for Disguised {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        self.link.send_with(message, options)
    }

    fn flush(&mut self) {
        self.link.flush();
    }

    fn poll(&mut self, now: Duration) {
        self.link.poll(now);
    }

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        self.link.receive()
    }

    fn queued_bytes(&self) -> usize {
        self.link.queued_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        self.link.close(reason);
    }

    fn is_finished(&self) -> bool {
        self.link.is_finished()
    }

    fn stats(&self) -> Stats {
        self.link.stats()
    }

    fn limits(&self) -> Limits {
        self.link.limits()
    }

    fn relay_pings(&mut self) {
        self.link.relay_pings();
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.link.set_waker(waker);
    }

    fn peer_addr(&self) -> Option<SocketAddr> {
        Some(self.address)
    }

    fn privacy(&self) -> Privacy {
        self.privacy
    }
}
