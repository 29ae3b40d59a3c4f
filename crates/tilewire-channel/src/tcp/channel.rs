use super::dial::{connect_failure, dial};
use crate::channel::Channel;
use crate::driver::channel::NetChannel;
use crate::driver::transport::Link;
use crate::limits::Limits;
use crate::privacy::Privacy;
use crate::stats::LinkKind;

/// One end of a plain TCP connection, which anyone on the path can read. `tilewire-net` has the
/// encrypted link.
///
/// A network thread answers pings and keeps the deadlines on the real clock, whatever time
/// [`poll`](Channel::poll) is given, so a long frame does not cost the connection. Dropping the
/// channel closes it with [`Disconnect::Quit`](crate::Disconnect::Quit).
#[derive(Debug)]
pub struct TcpChannel(NetChannel);

impl TcpChannel {
    /// Starts to connect to `address`, such as `"localhost:7777"` or a `SocketAddr`, and returns at
    /// once. Sends are queued until the link is up.
    ///
    /// Every address that the name resolves to is tried. If none answers, `receive` gives
    /// [`Disconnect::Refused`](crate::Disconnect::Refused) with the cause, or [`Disconnect::TimedOut`](crate::Disconnect::TimedOut).
    pub fn connect(address: impl ToString) -> Self {
        Self::connect_with(address, Limits::client())
    }

    /// [`connect`](Self::connect) with other limits than [`Limits::client`].
    pub fn connect_with(address: impl ToString, limits: Limits) -> Self {
        let (address, timeout) = (address.to_string(), limits.get_connect_timeout());
        let connect = move || dial(&address, timeout).map_err(|e| connect_failure(&address, &e));
        Self(NetChannel::dial(
            limits,
            Link::new(LinkKind::Tcp, Privacy::Open, None),
            connect,
        ))
    }
}

impl Channel for TcpChannel {
    crate::forward_channel!(self => self.0);
}
