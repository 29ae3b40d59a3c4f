//! The system calls on a server's UDP socket.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Socket, Type};

#[cfg(target_os = "linux")]
use super::linux::{next_closed_port, send_many};

/// What the socket's buffers are asked to hold. The system may give less.
const BUFFER_BYTES: usize = 4 << 20;
/// The most packets that are held back while the socket is corked.
const BATCH_PACKETS: usize = 64;
/// An ICMP report about any client makes the socket's next call fail, so a send gets several tries.
const SEND_TRIES: usize = 8;
const REPORTS_PER_CALL: usize = 256;

#[derive(Debug)]
pub(super) struct ServerSocket {
    socket: UdpSocket,
    state: UdpSocketState,
    has_many_addresses: bool,
    /// Set when a call has failed, which is how the socket announces an ICMP report.
    may_have_reports: AtomicBool,
    batch: Mutex<Batch>,
}

#[derive(Debug, Default)]
struct Batch {
    is_corked: bool,
    bytes: Vec<u8>,
    /// Each packet's source, destination and place in `bytes`.
    packets: Vec<(Option<IpAddr>, SocketAddr, Range<usize>)>,
}

impl ServerSocket {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.set_recv_buffer_size(BUFFER_BYTES).ok();
        socket.set_send_buffer_size(BUFFER_BYTES).ok();
        socket.bind(&address.into())?;
        let state = UdpSocketState::new((&socket).into())?;
        #[cfg(target_os = "linux")]
        if let Err(error) = state.enable_transport_errors((&socket).into()) {
            log::debug!("a killed client will be noticed only by its timeout: {error}");
        }
        Ok(Self {
            socket: socket.into(),
            state,
            has_many_addresses: address.ip().is_unspecified(),
            may_have_reports: false.into(),
            batch: Mutex::default(),
        })
    }

    /// A second handle on the socket, since each network thread registers its own.
    pub(super) fn new_handle(&self) -> io::Result<mio::net::UdpSocket> {
        self.socket.try_clone().map(mio::net::UdpSocket::from_std)
    }

    pub(super) fn receive(
        &self,
        handle: &mio::net::UdpSocket,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> io::Result<usize> {
        let received = handle.try_io(|| self.state.recv(handle.into(), buffers, metas));
        self.note_failure(&received);
        received
    }

    /// A packet that cannot be sent is lost, which QUIC mends.
    pub(super) fn send(&self, transmit: &quinn_proto::Transmit, packet: &[u8]) {
        // An answer must come from the address that was asked.
        let source = transmit.src_ip.filter(|_| self.has_many_addresses);
        let mut batch = self.batch();
        if !batch.is_corked {
            drop(batch);
            return self.send_one(&addressed(source, transmit.destination, packet));
        }
        let place = batch.bytes.len()..batch.bytes.len() + packet.len();
        batch.bytes.extend_from_slice(packet);
        batch.packets.push((source, transmit.destination, place));
        if batch.packets.len() == BATCH_PACKETS {
            self.flush(&mut batch);
        }
    }

    /// While it is corked, packets leave in batches. That saves system calls, and QUIC's code and
    /// the kernel's do not push each other out of the cache for every packet.
    pub(super) fn set_corked(&self, is_corked: bool) {
        let mut batch = self.batch();
        batch.is_corked = is_corked;
        self.flush(&mut batch);
    }

    /// Whether to ask for the [closed ports](Self::take_closed_ports).
    pub(super) fn may_have_reports(&self) -> bool {
        self.may_have_reports.load(Ordering::Relaxed)
    }

    /// Some of the destinations that ICMP has reported closed, which is all that a killed client
    /// leaves behind.
    pub(super) fn take_closed_ports(&self) -> Vec<SocketAddr> {
        self.may_have_reports.store(false, Ordering::Relaxed);
        let reports = std::iter::from_fn(|| next_closed_port(&self.socket).ok());
        let reports: Vec<_> = reports.take(REPORTS_PER_CALL).collect();
        if reports.len() == REPORTS_PER_CALL {
            self.may_have_reports.store(true, Ordering::Relaxed);
        }
        reports.into_iter().flatten().collect()
    }

    fn flush(&self, batch: &mut Batch) {
        let packets = batch.packets.drain(..);
        let packets = packets.map(|(from, to, place)| addressed(from, to, &batch.bytes[place]));
        let packets: Vec<_> = packets.collect();
        for mut rest in packets.chunk_by(|a, b| a.src_ip == b.src_ip) {
            while !rest.is_empty()
                && let [failed, later @ ..] = &rest[send_many(&self.socket, rest)..]
            {
                self.may_have_reports.store(true, Ordering::Relaxed);
                self.send_one(failed);
                rest = later;
            }
        }
        batch.bytes.clear();
    }

    fn send_one(&self, packet: &Transmit<'_>) {
        for _ in 0..SEND_TRIES {
            if !self.note_failure(&self.state.try_send((&self.socket).into(), packet)) {
                return;
            }
        }
    }

    /// Says whether a call has failed, other than by a full or an empty buffer.
    fn note_failure<T>(&self, result: &io::Result<T>) -> bool {
        let has_failed = matches!(result, Err(error) if error.kind() != ErrorKind::WouldBlock);
        if has_failed {
            self.may_have_reports.store(true, Ordering::Relaxed);
        }
        has_failed
    }

    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn addressed(src_ip: Option<IpAddr>, destination: SocketAddr, contents: &[u8]) -> Transmit<'_> {
    Transmit {
        destination,
        ecn: None,
        contents,
        segment_size: None,
        src_ip,
    }
}

/// Sends none, so that they go one by one.
#[cfg(not(target_os = "linux"))]
fn send_many(_: &UdpSocket, _: &[Transmit<'_>]) -> usize {
    0
}

/// Other systems do not say which destination a report is about.
#[cfg(not(target_os = "linux"))]
fn next_closed_port(_: &UdpSocket) -> io::Result<Option<SocketAddr>> {
    Err(ErrorKind::WouldBlock.into())
}

#[test]
#[cfg(target_os = "linux")]
fn a_batch_arrives_whole_in_order_and_from_the_right_addresses_past_closed_ports() {
    for any in ["0.0.0.0:0", "[::]:0"] {
        let Ok(server) = ServerSocket::bind(any.parse().unwrap()) else {
            assert_eq!(any, "[::]:0", "only IPv6 may be missing");
            continue;
        };
        let ip = |host| match std::net::Ipv4Addr::new(127, 0, 0, host) {
            v4 if any == "[::]:0" => IpAddr::from(v4.to_ipv6_mapped()),
            v4 => v4.into(),
        };
        let [open, closed] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        // It keeps its port, and refuses all who are not its peer.
        closed.connect(open.local_addr().unwrap()).unwrap();
        let [to_open, to_closed] =
            [&open, &closed].map(|it| SocketAddr::new(ip(1), it.local_addr().unwrap().port()));
        server.set_corked(true);
        for number in 0..50 {
            for destination in [to_closed, to_open] {
                let transmit = quinn_proto::Transmit {
                    destination,
                    ecn: None,
                    size: 1,
                    segment_size: None,
                    src_ip: Some(ip(2 + number / 20)),
                };
                server.send(&transmit, &[number]);
            }
        }
        server.set_corked(false);

        let patience = std::time::Duration::from_secs(60);
        open.set_read_timeout(Some(patience)).unwrap();
        for number in 0..50 {
            let mut packet = [0];
            let (_, from) = open.recv_from(&mut packet).unwrap();
            assert_eq!(packet, [number]);
            assert_eq!(from.ip(), ip(2 + number / 20).to_canonical());
        }
        assert!(server.may_have_reports());
        let mut reported = server.take_closed_ports();
        reported.dedup();
        assert_eq!(reported, [to_closed]);
    }
}
