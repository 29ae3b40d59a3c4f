use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::layer::Plain;
use super::transport::TcpTransport;
use crate::clock::Clock;
use crate::disconnect::Disconnect;
use crate::driver::transport::Transport;
use crate::ending::Ending;

pub(super) fn dial(address: &str, timeout: Duration) -> io::Result<Box<dyn Transport>> {
    let clock = Clock::start();
    let addresses = resolve(address, timeout)?;
    let (stream, peer) = connect_any(&addresses, timeout.saturating_sub(clock.now()))?;
    stream.set_nonblocking(true)?;
    let stream = mio::net::TcpStream::from_std(stream);
    Ok(Box::new(TcpTransport::new(stream, peer, Box::new(Plain))))
}

/// The reason that a channel gives when it could not connect to `address`.
pub fn connect_failure(address: &str, error: &io::Error) -> Disconnect {
    let ending = match error.kind() {
        ErrorKind::TimedOut => Ending::TimedOut,
        ErrorKind::ConnectionRefused => Ending::NoServer(address.into()),
        ErrorKind::NotFound => Ending::UnknownHost(address.into()),
        ErrorKind::InvalidInput => Ending::BadAddress(format!(
            "\"{address}\" is not a host and a port, as example.org:7777 is"
        )),
        ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown => {
            Ending::Unreachable(format!("{address} cannot be reached from this network"))
        }
        _ => {
            // The system's number for an error means nothing to a player.
            let cause = error.to_string();
            let cause = cause.split(" (os error ").next().unwrap_or_default();
            Ending::Unreachable(format!("at {address}, {cause}"))
        }
    };
    ending.into()
}

/// The addresses of `HOST:PORT`. It blocks for at most `timeout`.
pub fn resolve(address: &str, timeout: Duration) -> io::Result<Vec<SocketAddr>> {
    match address.parse() {
        Ok(literal) => Ok(vec![literal]),
        Err(_) => look_up(address.to_owned(), timeout),
    }
}

/// The system's resolver cannot be interrupted, so it gets a thread that can be left behind.
fn look_up(
    name: impl ToSocketAddrs + Send + 'static,
    timeout: Duration,
) -> io::Result<Vec<SocketAddr>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .name("tilewire-resolve".into())
        .spawn(move || sender.send(name.to_socket_addrs().map(Vec::from_iter)))?;
    let answer = receiver.recv_timeout(timeout);
    let answer = answer.map_err(|_| ErrorKind::TimedOut)?;
    answer.map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => error,
        // The resolver's errors have no kind of their own.
        _ => io::Error::new(ErrorKind::NotFound, error),
    })
}

/// Tries each address with a share of the time left, so that a silent one cannot use it all.
pub fn connect_any(
    addresses: &[SocketAddr],
    timeout: Duration,
) -> io::Result<(TcpStream, SocketAddr)> {
    let clock = Clock::start();
    let mut failure = io::Error::new(ErrorKind::NotFound, "the name has no address");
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
    fn a_failure_is_told_without_the_systems_number() {
        struct Unknown;

        impl ToSocketAddrs for Unknown {
            type Iter = std::option::IntoIter<SocketAddr>;

            fn to_socket_addrs(&self) -> io::Result<Self::Iter> {
                Err(io::Error::other("failed to lookup address information"))
            }
        }

        let unknown = look_up(Unknown, Duration::from_secs(60)).unwrap_err();
        let ending = connect_failure("a:1", &unknown).ending();
        assert_eq!(ending, Ending::UnknownHost("a:1".into()));
        for number in 1..128 {
            let text = connect_failure("a:1", &io::Error::from_raw_os_error(number)).to_string();
            assert!(
                !text.contains("os error") && !text.starts_with("refused"),
                "{text}"
            );
        }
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
        let error = look_up(Hanging(answer), Duration::from_millis(10)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
}
