//! What only Linux offers a UDP socket: many sends in one call, and ICMP reports by destination.

use std::io::{self, IoSlice};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;

use nix::errno::Errno;
use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
use nix::sys::socket::ControlMessageOwned::{Ipv4RecvErr, Ipv6RecvErr};
use nix::sys::socket::{
    ControlMessage, MsgFlags, MultiHeaders, SockaddrStorage, recvmsg, sendmmsg,
};
use quinn_udp::Transmit;

/// Sends packets that share a source address, and says how many left before the first failure.
pub(super) fn send_many(socket: &UdpSocket, packets: &[Transmit<'_>]) -> usize {
    let (v4, v6);
    let (source, space) = match packets.first().and_then(|packet| packet.src_ip) {
        None => (None, None),
        Some(IpAddr::V4(ip)) => {
            let s_addr = u32::from_ne_bytes(ip.octets());
            v4 = in_pktinfo {
                ipi_ifindex: 0,
                ipi_spec_dst: in_addr { s_addr },
                ipi_addr: in_addr { s_addr: 0 },
            };
            let space = nix::cmsg_space!(in_pktinfo);
            (Some(ControlMessage::Ipv4PacketInfo(&v4)), Some(space))
        }
        Some(IpAddr::V6(ip)) => {
            let s6_addr = ip.octets();
            v6 = in6_pktinfo {
                ipi6_ifindex: 0,
                ipi6_addr: in6_addr { s6_addr },
            };
            let space = nix::cmsg_space!(in6_pktinfo);
            (Some(ControlMessage::Ipv6PacketInfo(&v6)), Some(space))
        }
    };
    let (contents, destinations): (Vec<_>, Vec<Option<SockaddrStorage>>) = packets
        .iter()
        .map(|it| ([IoSlice::new(it.contents)], Some(it.destination.into())))
        .unzip();
    let mut headers = MultiHeaders::preallocate(packets.len(), space);
    let sent = sendmmsg(
        socket.as_raw_fd(),
        &mut headers,
        &contents,
        &destinations,
        source.as_slice(),
        MsgFlags::empty(),
    );
    sent.map_or(0, Iterator::count)
}

/// Takes the oldest report from the socket's error queue, and gives the destination if the report
/// says that its port is closed. `WouldBlock` if the queue is empty.
pub(super) fn next_closed_port(socket: &UdpSocket) -> io::Result<Option<SocketAddr>> {
    #[repr(align(8))]
    struct Control([u8; 256]);

    let (mut control, mut payload) = (Control([0; 256]), []);
    let report = recvmsg::<SockaddrStorage>(
        socket.as_raw_fd(),
        &mut payload,
        Some(&mut control.0),
        MsgFlags::MSG_ERRQUEUE | MsgFlags::MSG_DONTWAIT,
    )?;
    // The other reports, such as "host unreachable", also come in an outage that will pass.
    let is_closed = report.cmsgs().into_iter().flatten().any(|message| {
        matches!(message, Ipv4RecvErr(error, _) | Ipv6RecvErr(error, _)
            if error.ee_errno == Errno::ECONNREFUSED as u32)
    });
    Ok(report.address.filter(|_| is_closed).and_then(|address| {
        let v4 = address.as_sockaddr_in().map(|&v4| v4.into());
        v4.or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
    }))
}
