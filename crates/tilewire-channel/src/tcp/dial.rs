use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::connection::SharedConnection;
use super::driver::{Driver, abort};
use crate::Disconnect;
use crate::clock::Clock;
use crate::lock::lock;

/// Starts a client's thread, which connects and then serves the connection until it is finished.
pub(super) fn spawn(address: String, connection: SharedConnection) {
    let served = Arc::clone(&connection);
    let spawned = thread::Builder::new()
        .name("tilewire-client".into())
        .spawn(move || match dial(&address, &served) {
            Ok(driver) => driver.run(),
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

fn dial(address: &str, connection: &SharedConnection) -> io::Result<Driver> {
    let timeout = lock(connection).protocol.limits().connect_timeout;
    let clock = Clock::start();
    let addresses = match address.parse() {
        Ok(literal) => vec![literal],
        Err(_) => resolve(address.to_owned(), timeout)?,
    };
    let (stream, peer) = connect_any(&addresses, timeout.saturating_sub(clock.now()))?;
    stream.set_nonblocking(true)?;
    let mut driver = Driver::new()?;
    driver.add(connection, mio::net::TcpStream::from_std(stream), peer)?;
    Ok(driver)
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
