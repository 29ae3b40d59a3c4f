//! The one network thread of all the clients in a process. It lives while any is connected.

use std::sync::{Arc, Mutex};
use std::{io, thread};

use super::connection::{SharedConnection, abort};
use super::event_loop::EventLoop;
use super::mailbox::Notifier;
use super::transport::Transport;
use crate::disconnect::Disconnect;
use crate::lock::lock;

/// `None` while no thread serves.
static LOBBY: Mutex<Option<Lobby>> = Mutex::new(None);

struct Lobby {
    notifier: Notifier,
    arrivals: Vec<(SharedConnection, Box<dyn Transport>)>,
}

/// Hands a connection to the thread that serves clients. If there is none, the caller becomes it.
pub(super) fn serve(
    connection: &SharedConnection,
    transport: Box<dyn Transport>,
) -> io::Result<()> {
    let arrival = (Arc::clone(connection), transport);
    let mut lobby = lock(&LOBBY);
    if let Some(lobby) = &mut *lobby {
        lobby.arrivals.push(arrival);
        lobby.notifier.notify();
        return Ok(());
    }
    let event_loop = EventLoop::new()?;
    *lobby = Some(Lobby {
        notifier: event_loop.notifier(),
        arrivals: vec![arrival],
    });
    drop(lobby);
    let mut duty = Duty(event_loop);
    if let Err(error) = duty.0.run_while(admit) {
        duty.give_up(&error);
    }
    Ok(())
}

/// Takes in the arrivals. If that leaves nobody to serve, it closes the lobby and says so.
fn admit(event_loop: &mut EventLoop) -> bool {
    loop {
        let mut lobby = lock(&LOBBY);
        let Some((connection, transport)) = lobby.as_mut().and_then(|it| it.arrivals.pop()) else {
            lobby.take_if(|_| event_loop.peers.len() == 0);
            return lobby.is_some();
        };
        drop(lobby);
        if let Err(error) = event_loop.peers.add(&connection, transport) {
            abort(&connection, Disconnect::ConnectionLost(error.to_string()));
        }
    }
}

/// The loop behind the lobby.
struct Duty(EventLoop);

impl Duty {
    /// Closes the lobby, and ends every connection in it or behind it.
    fn give_up(&self, error: &io::Error) {
        log::error!("the clients' network thread cannot go on: {error}");
        let lobby = lock(&LOBBY).take();
        let arrivals = lobby.iter().flat_map(|lobby| &lobby.arrivals);
        let served = self.0.peers.connections();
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
