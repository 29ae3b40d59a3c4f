use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::connection::SharedConnection;
use super::driver::{abort, clients};
use crate::Disconnect;
use crate::clock::Clock;
use crate::lock::lock;

/// Starts a thread that connects, and then hands the connection to the thread of all clients.
pub(super) fn spawn(address: String, connection: SharedConnection) {
    let served = Arc::clone(&connection);
    let spawned = thread::Builder::new()
        .name("tilewire-client".into())
        .spawn(move || match dial(&address, &served) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                abort(&served, Disconnect::TimedOut);
            }
            Err(error) => {
                let cause = format!("cannot connect to {address}: {error}");
                abort(&served, Disconnect::Refused(cause));
            }
        });
    if let Err(error) = spawned {
        let cause = format!("cannot start a network thread: {error}");
        abort(&connection, Disconnect::Refused(cause));
    }
}

fn dial(address: &str, connection: &SharedConnection) -> io::Result<()> {
    let timeout = lock(connection).protocol.limits().get_connect_timeout();
    let clock = Clock::start();
    let addresses = match address.parse() {
        Ok(literal) => vec![literal],
        Err(_) => resolve(address.to_owned(), timeout)?,
    };
    let (stream, peer) = connect_any(&addresses, timeout.saturating_sub(clock.now()))?;
    stream.set_nonblocking(true)?;
    clients::serve(connection, mio::net::TcpStream::from_std(stream), peer)
}

/// The system's resolver cannot be interrupted, so it gets a thread that can be left behind.
fn resolve(
    name: impl ToSocketAddrs + Send + 'static,
    timeout: Duration,
) -> io::Result<Vec<SocketAddr>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .name("tilewire-resolve".into())
        .spawn(move || sender.send(name.to_socket_addrs().map(Vec::from_iter)))?;
    receiver
        .recv_timeout(timeout)
        .map_err(|_| ErrorKind::TimedOut)?
}

/// Tries each address with a share of the time left, so that a silent one cannot use it all.
fn connect_any(addresses: &[SocketAddr], timeout: Duration) -> io::Result<(TcpStream, SocketAddr)> {
    let clock = Clock::start();
    let mut failure = io::Error::other("the name has no address");
    for (tried, address) in addresses.iter().enumerate() {
        let share = timeout.saturating_sub(clock.now()) / (addresses.len() - tried) as u32;
        if share.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        match TcpStream::connect_timeout(address, share) {
            Ok(stream) => return Ok((stream, *address)),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use socket2::{Domain, Socket, Type};

    use super::*;

    /// A port that is ours, and on which nobody listens.
    fn bound_socket() -> (Socket, SocketAddr) {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        let any_port = SocketAddr::from(([127, 0, 0, 1], 0));
        socket.bind(&any_port.into()).unwrap();
        let address = socket.local_addr().unwrap().as_socket().unwrap();
        (socket, address)
    }

    #[test]
    fn the_next_address_is_tried_when_one_refuses() {
        let (_socket, refusing) = bound_socket();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let open = listener.local_addr().unwrap();
        let (_, peer) = connect_any(&[refusing, open], Duration::from_secs(60)).unwrap();
        assert_eq!(peer, open);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_silent_address_leaves_time_for_the_next() {
        // Linux ignores a connect once the backlog is full.
        let (socket, silent) = bound_socket();
        socket.listen(0).unwrap();
        let _filler = TcpStream::connect(silent).unwrap();
        let error = connect_any(&[silent], Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let open = listener.local_addr().unwrap();
        let (_, peer) = connect_any(&[silent, open], Duration::from_secs(3)).unwrap();
        assert_eq!(peer, open);
    }

    #[test]
    fn a_resolver_that_hangs_is_left_behind() {
        struct Hanging(mpsc::Receiver<SocketAddr>);

        impl ToSocketAddrs for Hanging {
            type Iter = std::option::IntoIter<SocketAddr>;

            fn to_socket_addrs(&self) -> io::Result<Self::Iter> {
                Ok(self.0.recv().ok().into_iter())
            }
        }

        let (_never_sent, answer) = mpsc::channel();
        let error = resolve(Hanging(answer), Duration::from_millis(10)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
}
