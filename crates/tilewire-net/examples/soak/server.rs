//! A hub on its own thread, which echoes and streams.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tilewire_channel::{ConnectionId, Event, Frame, Hub, Limits, ListenOptions, PacketId};
use tilewire_net::{SecureListener, ServerKey};

use crate::{CONNECTIONS, Result, TICK};

/// Comes back to its sender.
pub(crate) const ECHO: PacketId = PacketId::new(300);
/// Asks for a download without end.
pub(crate) const STREAM: PacketId = PacketId::new(301);

/// Comes back to its sender, unreliably.
pub(crate) const GLIMPSE: PacketId = PacketId::new(302);
pub(crate) const TIMEOUT: Duration = Duration::from_secs(8);

/// How many connections ended for each kind of reason.
type Endings = BTreeMap<String, u64>;

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    running: Sender<()>,
    waker: Waker,
    thread: JoinHandle<Endings>,
}

impl Server {
    pub(crate) fn spawn() -> Result<Self> {
        let mut hub = Hub::new();
        let limits = Limits::server()
            .max_queued_bytes(256 * 1024)
            .timeout(TIMEOUT);
        // A client is replaced before the server has seen the old one go.
        let options = ListenOptions::new().max_connections(2 * CONNECTIONS);
        let listener = SecureListener::bind_with(
            "127.0.0.1:0",
            &ServerKey::generate(),
            options.limits(limits),
        )?;
        let address = listener.local_addr();
        hub.attach(listener);
        let (waker, (running, stopped)) = (hub.waker(), mpsc::channel());
        let is_running = move || stopped.try_recv() == Err(TryRecvError::Empty);
        let thread = thread::spawn(move || serve(hub, is_running));
        Ok(Self {
            address,
            running,
            waker,
            thread,
        })
    }

    pub(crate) fn stop(self) -> Result<Endings> {
        drop(self.running);
        self.waker.wake();
        Ok(self.thread.join().map_err(|_| "the server panicked")?)
    }
}

fn serve(mut hub: Hub, is_running: impl Fn() -> bool) -> Endings {
    let (start, mut buffer) = (Instant::now(), Vec::new());
    let (mut streaming, mut endings) = (BTreeSet::<ConnectionId>::new(), Endings::new());
    while is_running() {
        hub.poll(start.elapsed());
        while let Some(event) = hub.receive(&mut buffer) {
            match event {
                Event::Message(id, message) if message.id == ECHO => drop(hub.send(id, message)),
                Event::Message(id, message) if message.id == STREAM => drop(streaming.insert(id)),
                Event::Message(id, message) => drop(hub.send_unreliable(id, message)),
                Event::Disconnected(id, reason) => {
                    streaming.remove(&id);
                    let mut kind = reason.to_string();
                    kind.truncate(kind.find(':').unwrap_or(kind.len()));
                    *endings.entry(kind).or_default() += 1;
                }
                _ => {}
            }
        }
        let download = Frame::new(STREAM, &[0; 60_000]);
        hub.multicast(streaming.iter().copied(), download)
            .expect("it fits");
        hub.flush();
        if hub.connections().len() == 0 {
            hub.wait(Duration::MAX);
        } else {
            thread::sleep(TICK);
        }
    }
    endings
}
