//! TCP as a transport of the [network thread](crate::driver), with room for a [`Layer`] such as TLS.
//! A game needs only [`TcpChannel`] and [`TcpListener`].

mod acceptor;
mod channel;
mod descriptors;
mod dial;
pub(crate) mod layer;
pub(crate) mod listener;
pub(crate) mod transport;

pub use self::acceptor::{TcpAcceptor, bind_any};
pub use self::channel::TcpChannel;
pub use self::dial::{connect_any, connect_failure, resolve};
pub use self::layer::{Handshake, Layer};
pub use self::listener::TcpListener;
pub use self::transport::TcpTransport;
