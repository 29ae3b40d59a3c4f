use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use socket2::{Domain, Socket, Type};

use super::PORT;
use super::networks::Network;
use super::responder::{Listing, MAX_NAME_CHARS, Responder, saturate};
use super::socket::{SocketThread, random};

/// Answers the [`Finder`](super::Finder)s of one game on the local network, until it is dropped.
#[derive(Debug)]
pub struct Announcer {
    players: Arc<AtomicU32>,
    _thread: SocketThread,
}

impl Announcer {
    /// Announces the server of `game` that listens on `bound`, to the networks from which that
    /// address can be reached. Any number of announcers can run on one machine.
    ///
    /// It fails if the listing's name is empty or too long, or if `bound` takes no IPv4.
    pub fn start(
        game: &str,
        version: u64,
        bound: SocketAddr,
        listing: Listing,
    ) -> io::Result<Self> {
        let invalid = |cause: String| io::Error::new(ErrorKind::InvalidInput, cause);
        let length = listing.name.chars().count();
        if !(1..=MAX_NAME_CHARS).contains(&length) {
            let cause = format!("its name has 1 to {MAX_NAME_CHARS} characters, not {length}");
            return Err(explained(invalid(cause)));
        }
        let ip = match bound.ip().to_canonical() {
            IpAddr::V4(ip) => ip,
            IpAddr::V6(ip) if ip.is_unspecified() => Ipv4Addr::UNSPECIFIED,
            IpAddr::V6(_) => return Err(explained(invalid(format!("{bound} takes no IPv4")))),
        };
        let bound = SocketAddrV4::new(ip, bound.port());
        let port = shared_port()
            .map_err(|error| io::Error::new(error.kind(), format!("UDP port {PORT}: {error}")));
        port.and_then(|port| Self::start_on(port, game, version, bound, listing))
            .map_err(explained)
    }

    /// Changes how many are said to play.
    pub fn set_players(&self, count: usize) {
        self.players.store(saturate(count), Ordering::Relaxed);
    }

    pub(super) fn start_on(
        questions: UdpSocket,
        game: &str,
        version: u64,
        bound: SocketAddrV4,
        mut listing: Listing,
    ) -> io::Result<Self> {
        // A finder connects to where the answer came from. This socket may not broadcast, so a
        // question with such a sender gets no answer.
        let answers = UdpSocket::bind((*bound.ip(), 0))?;
        answers.set_nonblocking(true)?;
        let mut responder = Responder::new(game, version, random(), bound);
        let players = Arc::new(AtomicU32::new(listing.players));
        let latest = Arc::clone(&players);
        let _thread = SocketThread::spawn(questions, move |socket| {
            let Some((datagram, from, now)) = socket.receive(None) else {
                return;
            };
            listing.players = latest.load(Ordering::Relaxed);
            let answer = responder.answer(datagram, *from.ip(), now, &listing, Network::all);
            if let Some(answer) = answer {
                // The finder asks again.
                answers.send_to(&answer, from).ok();
            }
        })?;
        Ok(Self { players, _thread })
    }
}

/// Each socket that shares the port gets each broadcast.
fn shared_port() -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
    socket.set_reuse_address(true)?;
    #[cfg(target_vendor = "apple")]
    socket.set_reuse_port(true)?;
    socket.bind(&SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, PORT).into())?;
    Ok(socket.into())
}

fn explained(error: io::Error) -> io::Error {
    let text = format!("the game cannot be announced: {error}");
    io::Error::new(error.kind(), text)
}
