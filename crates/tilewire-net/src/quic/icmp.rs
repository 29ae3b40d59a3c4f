//! ICMP "port unreachable", which is all that a killed client leaves behind on UDP.
//!
//! Only Linux tells an unconnected socket which destination a report is about. Elsewhere the wire
//! protocol's timeout ends such a connection.

use std::io;
use std::net::{SocketAddr, UdpSocket};

/// Takes the oldest report from the socket's error queue, and gives the destination if the report
/// says that its port is closed. `WouldBlock` if the queue is empty.
#[cfg(target_os = "linux")]
pub(super) fn next_closed_port(socket: &UdpSocket) -> io::Result<Option<SocketAddr>> {
    use std::os::fd::AsRawFd;

    use nix::errno::Errno;
    use nix::sys::socket::ControlMessageOwned::{Ipv4RecvErr, Ipv6RecvErr};
    use nix::sys::socket::{MsgFlags, SockaddrStorage, recvmsg};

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

#[cfg(not(target_os = "linux"))]
pub(super) fn next_closed_port(_: &UdpSocket) -> io::Result<Option<SocketAddr>> {
    Err(io::ErrorKind::WouldBlock.into())
}
