use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use tilewire_channel::{
    Channel, ConnectionId, Disconnect, Event, Frame, Hub, ListenOptions, PacketId, Protocol,
};

/// Far more than any wait needs, so that only a real fault runs out of it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub(crate) fn message(id: u16, payload: &[u8]) -> Frame<'_> {
    Frame::new(PacketId::new(id), payload)
}

/// A frame's bytes, written without the codec.
pub(crate) fn frame(id: u16, payload: &[u8]) -> Vec<u8> {
    let length = u16::try_from(payload.len() + 2).unwrap();
    [&length.to_be_bytes(), &id.to_be_bytes(), payload].concat()
}

pub(crate) fn fragment(id: u16, total: u32, data: &[u8]) -> Vec<u8> {
    frame(
        0,
        &[&[3][..], &id.to_be_bytes(), &total.to_be_bytes(), data].concat(),
    )
}

pub(crate) fn take_outgoing(protocol: &mut Protocol) -> Vec<u8> {
    let bytes = protocol.outgoing().to_vec();
    protocol.consume_outgoing(bytes.len());
    bytes
}

#[expect(clippy::disallowed_methods, reason = "sockets run on real time")]
pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting");
        thread::sleep(ms(1));
    }
}

/// The payload of a channel's next message, or its reason.
pub(crate) fn receive(channel: &mut dyn Channel) -> Result<Vec<u8>, Disconnect> {
    eventually(|| Some(channel.receive().transpose()?.map(|m| m.payload.to_vec())))
}

/// An event that owns its payload.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Seen {
    Connected(ConnectionId),
    Message(ConnectionId, u16, Vec<u8>),
    Disconnected(ConnectionId, Disconnect),
}

fn try_event(hub: &mut Hub) -> Option<Seen> {
    Some(match hub.receive(&mut Vec::new())? {
        Event::Connected(id) => Seen::Connected(id),
        Event::Message(id, message) => Seen::Message(id, message.id.get(), message.payload.into()),
        Event::Disconnected(id, reason) => Seen::Disconnected(id, reason),
        other => panic!("unexpected {other:?}"),
    })
}

/// The events of one round.
pub(crate) fn round(hub: &mut Hub) -> Vec<Seen> {
    hub.poll(Duration::ZERO);
    std::iter::from_fn(|| try_event(hub)).collect()
}

pub(crate) fn next_event(hub: &mut Hub) -> Seen {
    eventually(|| {
        hub.poll(Duration::ZERO);
        try_event(hub)
    })
}

pub(crate) fn next_connection(hub: &mut Hub) -> ConnectionId {
    match next_event(hub) {
        Seen::Connected(id) => id,
        other => panic!("expected a connection, and got {other:?}"),
    }
}

pub(crate) fn bound_hub(options: ListenOptions) -> (Hub, SocketAddr) {
    let mut hub = Hub::new();
    let address = hub.bind_with("127.0.0.1:0", options).unwrap();
    (hub, address)
}

/// A client on a bare socket, which does only what the test says.
pub(crate) struct RawClient(pub(crate) TcpStream);

impl RawClient {
    pub(crate) fn connect(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(stream)
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).unwrap();
    }

    pub(crate) fn read_frame(&mut self) -> (u16, Vec<u8>) {
        let mut header = [0; 4];
        self.0.read_exact(&mut header).unwrap();
        let mut payload = vec![0; usize::from(u16::from_be_bytes([header[0], header[1]])) - 2];
        self.0.read_exact(&mut payload).unwrap();
        (u16::from_be_bytes([header[2], header[3]]), payload)
    }

    /// Reads to the end, and returns the number of packets, the close code and its text.
    pub(crate) fn read_to_close(&mut self) -> (usize, u16, String) {
        let mut packets = 0;
        loop {
            let (id, payload) = self.read_frame();
            if let (0, [0, high, low, _, _, text @ ..]) = (id, &payload[..]) {
                assert_eq!(self.0.read(&mut [0]).unwrap(), 0, "nothing follows a close");
                let text = String::from_utf8(text.to_vec()).unwrap();
                return (packets, u16::from_be_bytes([*high, *low]), text);
            }
            packets += usize::from(id != 0);
        }
    }
}
