//! The network thread, for a transport on mio such as those of `tilewire-net`. A game needs none of
//! this.
//!
//! The game's thread writes in `flush`, which saves a thread hop. A network thread does all the
//! rest: it accepts, reads, answers pings, keeps the deadlines and finishes writes that blocked. For
//! a crowd of connections it does the writing too.
//!
//! A [`Transport`] carries one connection, and an [`Acceptor`] brings in new ones. [`NetChannel`] and
//! [`NetListener`] put them on a thread, under the same caps, limits and fair turns as TCP.

mod accept_loop;
mod accept_queue;
pub(crate) mod acceptor;
mod admission;
mod budget;
pub(crate) mod channel;
mod clients;
mod connection;
mod event_loop;
pub(crate) mod listener;
pub(crate) mod mailbox;
mod peers;
pub(crate) mod transport;
pub(crate) mod turn;

pub use self::acceptor::Acceptor;
pub use self::channel::NetChannel;
pub use self::listener::NetListener;
pub use self::mailbox::Notifier;
pub use self::transport::{Link, Transport};
pub use self::turn::{Next, Turn};
pub use crate::clock::now;
