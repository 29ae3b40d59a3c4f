//! TCP on mio.
//!
//! The game's thread writes in `flush`, which saves a thread hop. A network thread does all the
//! rest: it accepts, reads, answers pings, keeps the deadlines and finishes writes that blocked. For
//! a crowd of connections it does the writing too.

mod acceptor;
mod channel;
mod connection;
mod dial;
mod driver;
mod listener;

pub use channel::TcpChannel;
pub use listener::{ListenOptions, TcpListener};
