use tilewire_channel::driver::{Link, NetChannel};
use tilewire_channel::{Channel, LinkKind, Privacy, forward_channel};

use crate::dial::dial;
use crate::options::ConnectOptions;
use crate::trust::Target;

/// A client's end of the encrypted link: QUIC, or TLS where UDP does not get through. It is never
/// plain TCP.
///
/// One network thread serves all the clients of a process, and answers pings on the real clock.
/// Dropping the channel closes it with `Disconnect::Quit`.
#[derive(Debug)]
pub struct SecureChannel(NetChannel);

impl SecureChannel {
    /// Starts to connect to `HOST:PORT` or `HOST:PORT#FINGERPRINT`, and returns at once.
    ///
    /// Sends are queued, and the privacy is [`Privacy::Pending`], until the server has shown the
    /// right key: the one that is given, or else the one that it had when this user first met it.
    /// With another key nothing is sent, and `receive` gives the cause.
    pub fn connect(address: impl ToString) -> Self {
        Self::connect_with(address, ConnectOptions::new())
    }

    /// [`connect`](Self::connect) with other options.
    pub fn connect_with(address: impl ToString, options: ConnectOptions) -> Self {
        let address = address.to_string();
        let link = Link::new(LinkKind::Other, Privacy::Pending, None);
        Self(NetChannel::dial(options.limits, link, move || {
            let target = Target::parse(&address)?;
            let established = dial(&target.address, &options)?;
            target.check(established.peer, established.key, &options)?;
            Ok(established.transport)
        }))
    }
}

impl Channel for SecureChannel {
    forward_channel!(self => self.0);
}

const _: fn(SecureChannel) -> Box<dyn Channel + Send + Sync> = |channel| Box::new(channel);
