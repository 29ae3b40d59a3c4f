//! Each file is sent by a thread of its own, so that no player waits for a disk, and a slow
//! download takes no newcomer's place.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::net::{IpAddr, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustls::{Connection, Stream};
use socket2::SockRef;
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

/// The downloads that are under way.
#[derive(Debug)]
pub(super) struct Downloads {
    caps: ListenOptions,
    visitors: Mutex<Vec<AddressGroup>>,
}

/// Room for one download, which is free again when this is dropped.
pub(super) struct Slot {
    downloads: Arc<Downloads>,
    visitor: AddressGroup,
}

impl Downloads {
    pub(super) fn new(caps: ListenOptions) -> Self {
        Self {
            caps,
            visitors: Mutex::default(),
        }
    }

    pub(super) fn reserve(self: &Arc<Self>, visitor: IpAddr) -> Option<Slot> {
        let (visitor, mut visitors) = (AddressGroup::of(visitor), self.visitors());
        let own = visitors.iter().filter(|other| **other == visitor).count();
        let cap = self.caps.cap_for(visitor);
        if visitors.len() >= MAX_DOWNLOADS
            || cap.is_some_and(|cap| own / DOWNLOADS_PER_CONNECTION >= cap)
        {
            return None;
        }
        visitors.push(visitor);
        Some(Slot {
            downloads: Arc::clone(self),
            visitor,
        })
    }

    fn visitors(&self) -> MutexGuard<'_, Vec<AddressGroup>> {
        self.visitors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    /// Answers on a second handle of `socket`. The caller must only drop its own.
    pub(super) fn serve(
        self,
        folder: PathBuf,
        request: FileRequest,
        socket: &mio::net::TcpStream,
        tls: Option<Box<Tls>>,
    ) -> io::Result<()> {
        let socket = TcpStream::from(SockRef::from(socket).try_clone()?);
        let send = move || -> io::Result<()> {
            let _slot = self;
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
        let mut visitors = self.downloads.visitors();
        if let Some(index) = visitors.iter().position(|other| *other == self.visitor) {
            visitors.swap_remove(index);
        }
    }
}

/// A socket that fails once its reader has fallen behind the slowest pace.
struct Paced {
    socket: TcpStream,
    due: Instant,
}

impl Write for Paced {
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
impl io::Read for Paced {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[test]
fn one_address_cannot_take_all_downloads_and_a_slot_comes_back() {
    let downloads = Arc::new(Downloads::new(ListenOptions::new()));
    let take_all =
        |ip: [u8; 4]| Vec::from_iter(std::iter::from_fn(|| downloads.reserve(ip.into())));
    let first = take_all([192, 0, 2, 1]);
    let local = take_all([127, 0, 0, 1]);
    assert_eq!((first.len(), local.len()), (32, 96));
    assert!(take_all([192, 0, 2, 2]).is_empty());
    drop(first);
    assert_eq!(take_all([192, 0, 2, 2]).len(), 32);
}
