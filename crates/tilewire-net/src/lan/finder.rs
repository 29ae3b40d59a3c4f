use std::collections::BTreeSet;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::PORT;
use super::networks::Network;
use super::search::{LanGame, ROUND, Search};
use super::socket::{SocketThread, random};

/// Looks for one game's servers on the local network and on this machine, until it is dropped.
#[derive(Debug)]
pub struct Finder {
    search: Arc<Mutex<Search>>,
    _thread: SocketThread,
}

impl Finder {
    /// Asks for the servers of `game` now, and again each second.
    pub fn start(game: &str, version: u64) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        socket.set_broadcast(true)?;
        Self::start_on(socket, game, version, |network| {
            (network.broadcast(), PORT).into()
        })
    }

    /// The games that have answered lately, by name. It does not wait, so call it in each frame.
    pub fn games(&self) -> Vec<LanGame> {
        lock(&self.search).games()
    }

    pub(super) fn start_on(
        socket: UdpSocket,
        game: &str,
        version: u64,
        target: impl Fn(&Network) -> SocketAddr + Send + 'static,
    ) -> io::Result<Self> {
        let search = Arc::new(Mutex::new(Search::new(game, version)));
        let (shared, mut next_round) = (Arc::clone(&search), Duration::ZERO);
        let _thread = SocketThread::spawn(socket, move |socket| {
            if socket.now() >= next_round {
                let networks = Network::all();
                let question = lock(&shared).ask(random(), socket.now(), &networks);
                for target in BTreeSet::from_iter(networks.iter().map(&target)) {
                    // A network that is down does not keep the others from being asked.
                    socket.udp.send_to(&question, target).ok();
                }
                next_round = socket.now() + ROUND;
            }
            let timeout = next_round.saturating_sub(socket.now());
            if let Some((datagram, from, now)) = socket.receive(Some(timeout)) {
                lock(&shared).hear(datagram, from, now);
            }
        })?;
        Ok(Self { search, _thread })
    }
}

fn lock(search: &Mutex<Search>) -> MutexGuard<'_, Search> {
    search.lock().unwrap_or_else(PoisonError::into_inner)
}
