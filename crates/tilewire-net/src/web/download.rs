//! Each file is sent by a thread of its own, so that no player waits for a disk, and a slow
//! download takes no newcomer's place.

use std::cmp::Reverse;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::net::{IpAddr, Shutdown, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustls::{Connection, Stream};
use tilewire_channel::driver::now;
use tilewire_channel::{AddressGroup, ListenOptions};

use super::files::FileRequest;
use crate::tls::Tls;

const MAX_DOWNLOADS: usize = 128;
/// A browser fetches six files at once, so an address may have more downloads than connections.
const DOWNLOADS_PER_CONNECTION: usize = 2;
/// A download ends when it has stood still this long, or is this far behind the slowest pace.
const PATIENCE: Duration = Duration::from_secs(30);
const MIN_BYTES_PER_SECOND: u64 = 4000;
const BUFFER_BYTES: usize = 16 * 1024;

/// The downloads that are under way, the oldest first.
#[derive(Debug)]
pub(super) struct Downloads {
    caps: ListenOptions,
    running: Mutex<Vec<(AddressGroup, Arc<TcpStream>)>>,
}

/// Room for one download, which is free again when this is dropped.
pub(super) struct Slot {
    downloads: Arc<Downloads>,
    socket: Arc<TcpStream>,
}

impl Downloads {
    pub(super) fn new(caps: ListenOptions) -> Self {
        Self {
            caps,
            running: Mutex::default(),
        }
    }

    /// When all the room is taken, the address that has the most gives way. So a few that read
    /// slowly cannot keep the page from everyone else.
    pub(super) fn reserve(self: &Arc<Self>, visitor: IpAddr, socket: TcpStream) -> Option<Slot> {
        let (visitor, mut running) = (AddressGroup::of(visitor), self.running());
        let count = |address| running.iter().filter(|it| it.0 == address).count();
        let own = count(visitor);
        if (self.caps.cap_for(visitor)).is_some_and(|cap| own / DOWNLOADS_PER_CONNECTION >= cap) {
            return None;
        }
        if running.len() >= MAX_DOWNLOADS {
            let counts = running.iter().map(|it| count(it.0)).enumerate();
            let (oldest, _) = (counts.filter(|&(_, count)| count > own + 1))
                .min_by_key(|&(_, count)| Reverse(count))?;
            running.remove(oldest).1.shutdown(Shutdown::Both).ok();
        }
        let socket = Arc::new(socket);
        running.push((visitor, Arc::clone(&socket)));
        Some(Slot {
            downloads: Arc::clone(self),
            socket,
        })
    }

    fn running(&self) -> MutexGuard<'_, Vec<(AddressGroup, Arc<TcpStream>)>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    /// From now on, any other handle of the socket must only be dropped.
    pub(super) fn serve(
        self,
        folder: PathBuf,
        request: FileRequest,
        tls: Option<Box<Tls>>,
    ) -> io::Result<()> {
        let send = move || -> io::Result<()> {
            let slot = self;
            let socket = &*slot.socket;
            socket.set_nonblocking(false)?;
            socket.set_write_timeout(Some(PATIENCE))?;
            let mut socket = Paced {
                socket,
                due: now() + PATIENCE,
            };
            let reply = request.reply(&folder);
            let write = |out: &mut dyn Write| {
                let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
                let written = reply.write(request.wants_body, &mut out);
                // Dropping it would try again to write what has just timed out.
                drop(out.into_parts());
                written
            };
            let Some(Connection::Server(mut tls)) = tls.map(|tls| tls.into_connection()) else {
                return write(&mut socket);
            };
            write(&mut Stream::new(&mut tls, &mut socket))?;
            tls.send_close_notify();
            tls.complete_io(&mut socket).map(drop)
        };
        let thread = thread::Builder::new().name("tilewire-download".into());
        thread.spawn(send).map(drop)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        (self.downloads.running()).retain(|(_, other)| !Arc::ptr_eq(other, &self.socket));
    }
}

/// A socket that fails once its reader has fallen behind the slowest pace.
struct Paced<'a> {
    socket: &'a TcpStream,
    due: Instant,
}

impl Write for Paced<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if now() > self.due {
            return Err(ErrorKind::TimedOut.into());
        }
        let count = self.socket.write(bytes).map_err(|error| {
            if error.kind() == ErrorKind::WouldBlock {
                self.due = now();
                return ErrorKind::TimedOut.into();
            }
            error
        })?;
        self.due += Duration::from_micros(count as u64 * 1_000_000 / MIN_BYTES_PER_SECOND);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// rustls asks for a reader too, and the request has been read.
impl io::Read for Paced<'_> {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[test]
fn a_few_addresses_cannot_take_all_downloads_and_room_comes_back() {
    use socket2::{Domain, Socket, Type};

    let downloads = Arc::new(Downloads::new(ListenOptions::new()));
    let socket = || {
        Socket::new(Domain::IPV4, Type::STREAM, None)
            .unwrap()
            .into()
    };
    let take_all = |host| {
        let reserve = || downloads.reserve([192, 0, 2, host].into(), socket());
        Vec::from_iter(std::iter::from_fn(reserve))
    };
    let slots = [1, 2, 3, 4, 5].map(take_all);
    assert_eq!(slots.each_ref().map(Vec::len), [32, 32, 32, 32, 25]);
    assert_eq!(downloads.running().len(), MAX_DOWNLOADS);
    drop(slots);
    assert!(downloads.running().is_empty());
}
