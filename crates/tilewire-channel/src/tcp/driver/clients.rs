//! The one network thread of all the clients in a process. It lives while any is connected.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::thread;

use mio::net::TcpStream;

use super::{Doorbell, Driver, MAILBOX, abort};
use crate::Disconnect;
use crate::lock::lock;
use crate::tcp::connection::SharedConnection;

/// `None` while no thread serves.
static LOBBY: Mutex<Option<Lobby>> = Mutex::new(None);

struct Lobby {
    doorbell: Doorbell,
    arrivals: Vec<(SharedConnection, TcpStream, SocketAddr)>,
}

/// Hands a connection to the thread that serves clients. If there is none, the caller becomes it.
pub(in crate::tcp) fn serve(
    connection: &SharedConnection,
    stream: TcpStream,
    peer: SocketAddr,
) -> io::Result<()> {
    let arrival = (Arc::clone(connection), stream, peer);
    let mut lobby = lock(&LOBBY);
    if let Some(lobby) = &mut *lobby {
        lobby.arrivals.push(arrival);
        lobby.doorbell.ring();
        return Ok(());
    }
    let driver = Driver::new()?;
    *lobby = Some(Lobby {
        doorbell: driver.doorbell(MAILBOX),
        arrivals: vec![arrival],
    });
    drop(lobby);
    let mut duty = Duty(driver);
    if let Err(error) = duty.0.run_while(admit) {
        duty.give_up(&error);
    }
    Ok(())
}

/// Takes in the arrivals. If that leaves nobody to serve, it closes the lobby and says so.
fn admit(driver: &mut Driver) -> bool {
    loop {
        let mut lobby = lock(&LOBBY);
        let Some((connection, stream, peer)) = lobby.as_mut().and_then(|it| it.arrivals.pop())
        else {
            lobby.take_if(|_| driver.peers.is_empty());
            return lobby.is_some();
        };
        drop(lobby);
        if let Err(error) = driver.add(&connection, stream, peer) {
            abort(&connection, Disconnect::ConnectionLost(error.to_string()));
        }
    }
}

/// The driver behind the lobby.
struct Duty(Driver);

impl Duty {
    /// Closes the lobby, and ends every connection in it or behind it.
    fn give_up(&self, error: &io::Error) {
        log::error!("the clients' network thread cannot go on: {error}");
        let lobby = lock(&LOBBY).take();
        let arrivals = lobby.iter().flat_map(|lobby| &lobby.arrivals);
        let served = self.0.peers.values().map(|peer| &peer.connection);
        for connection in arrivals.map(|(connection, ..)| connection).chain(served) {
            if thread::panicking() {
                lock(connection).waker = None;
            }
            abort(connection, Disconnect::ConnectionLost(error.to_string()));
        }
    }
}

impl Drop for Duty {
    /// A waker that panics must not leave later clients waiting in the lobby for ever.
    fn drop(&mut self) {
        if thread::panicking() {
            self.give_up(&io::Error::other("a waker panicked"));
        }
    }
}
