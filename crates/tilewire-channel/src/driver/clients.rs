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
static QUEUE: Mutex<Option<HandoffQueue>> = Mutex::new(None);

struct HandoffQueue {
    notifier: Notifier,
    arrivals: Vec<(SharedConnection, Box<dyn Transport>)>,
}

/// Hands a connection to the thread that serves clients. If there is none, the caller becomes it.
pub(super) fn serve(
    connection: &SharedConnection,
    transport: Box<dyn Transport>,
) -> io::Result<()> {
    let arrival = (Arc::clone(connection), transport);
    let mut queue = lock(&QUEUE);
    if let Some(queue) = &mut *queue {
        queue.arrivals.push(arrival);
        queue.notifier.notify();
        return Ok(());
    }
    let event_loop = EventLoop::new()?;
    *queue = Some(HandoffQueue {
        notifier: event_loop.notifier(),
        arrivals: vec![arrival],
    });
    drop(queue);
    let mut thread = ClientThread(event_loop);
    if let Err(error) = thread.0.run_while(admit) {
        thread.give_up(&error);
    }
    Ok(())
}

/// Takes in the arrivals. If that leaves nobody to serve, it closes the queue and says so.
fn admit(event_loop: &mut EventLoop) -> bool {
    loop {
        let mut queue = lock(&QUEUE);
        let Some((connection, transport)) = queue.as_mut().and_then(|it| it.arrivals.pop()) else {
            queue.take_if(|_| event_loop.peers.len() == 0);
            return queue.is_some();
        };
        drop(queue);
        if let Err(error) = event_loop.peers.add(&connection, transport) {
            abort(&connection, Disconnect::ConnectionLost(error.to_string()));
        }
    }
}

/// The thread that serves all the clients.
struct ClientThread(EventLoop);

impl ClientThread {
    /// Closes the queue, and ends every connection that is in it or being served.
    fn give_up(&self, error: &io::Error) {
        log::error!("the clients' network thread cannot go on: {error}");
        let queue = lock(&QUEUE).take();
        let arrivals = queue.iter().flat_map(|queue| &queue.arrivals);
        let served = self.0.peers.connections();
        for connection in arrivals.map(|(connection, ..)| connection).chain(served) {
            if thread::panicking() {
                lock(connection).waker = None;
            }
            abort(connection, Disconnect::ConnectionLost(error.to_string()));
        }
    }
}

impl Drop for ClientThread {
    /// A waker that panics must not leave later clients waiting in the queue for ever.
    fn drop(&mut self) {
        if thread::panicking() {
            self.give_up(&io::Error::other("a waker panicked"));
        }
    }
}
