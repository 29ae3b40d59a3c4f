use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use qpack::HeaderField;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, Connection, DatagramEvent, Dir, Endpoint, StreamId};
use rustls::pki_types::CertificateDer;
use tilewire_channel::driver::now;
use tilewire_channel::{Channel, Disconnect, LinkKind, ListenOptions, Protocol, SendOptions};
use tilewire_net::{ServerKey, WebOptions};

use crate::harness::{eventually, message, receive};
use crate::page::{Carrier, Page, tls_config};
use crate::server::{Server, certified, issue, sha256, stated};

struct Session {
    socket: UdpSocket,
    endpoint: Endpoint,
    connection: Connection,
    /// The request's, and then the frames'.
    streams: Vec<StreamId>,
}

impl Session {
    /// The error is the status.
    fn open(server: SocketAddr, query: &str, origin: &str) -> Result<Self, String> {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let tls = QuicClientConfig::try_from(tls_config(&["h3"])).unwrap();
        let config = ClientConfig::new(Arc::new(tls));
        let mut endpoint = Endpoint::new(Arc::default(), None, false, None);
        let (_, connection) = endpoint.connect(now(), config, server, "any").unwrap();
        let mut session = Self {
            socket,
            endpoint,
            connection,
            streams: Vec::new(),
        };
        let control = session.until(|it| it.connection.streams().accept(Dir::Uni));
        assert_eq!(session.read(control)[..2], [0x00, 0x04]);
        session.start_stream(Dir::Uni, &[0x00, 0x04, 0x02, 0x33, 0x01]);

        let fields = [
            (":method", "CONNECT"),
            (":protocol", "webtransport"),
            (":authority", &server.to_string()),
            (":path", &format!("/tilewire?{query}")),
            ("origin", origin),
        ];
        let fields = fields.map(|(name, value)| HeaderField::new(name, value));
        let mut block = Vec::new();
        qpack::encode_stateless(&mut block, fields).unwrap();
        let length = (0x4000 | block.len() as u16).to_be_bytes();
        let request = session.start_stream(Dir::Bi, &[&[0x01], &length[..], &block].concat());
        let response = session.until(|it| Some(it.read(request)).filter(|it| !it.is_empty()));
        let fields = qpack::decode_stateless(&mut &response[2..], 1000)
            .unwrap()
            .fields;
        if *fields[0].value != *b"200" {
            return Err(String::from_utf8_lossy(&fields[0].value).into());
        }
        session.streams = vec![request, session.start_stream(Dir::Bi, &[0x40, 0x41, 0x00])];
        Ok(session)
    }

    fn by_link(server: &Server) -> Self {
        let query = format!("hashes={}", server.hashes());
        Self::open(server.address, &query, "http://127.0.0.1").unwrap()
    }

    fn shown(&self) -> CertificateDer<'static> {
        let chain = self.connection.crypto_session().peer_identity().unwrap();
        chain.downcast::<Vec<_>>().unwrap().remove(0)
    }

    fn start_stream(&mut self, direction: Dir, bytes: &[u8]) -> StreamId {
        let id = self.until(|it| it.connection.streams().open(direction));
        assert_eq!(
            self.connection.send_stream(id).write(bytes),
            Ok(bytes.len())
        );
        id
    }

    fn read(&mut self, id: StreamId) -> Vec<u8> {
        let (mut bytes, mut stream) = (Vec::new(), self.connection.recv_stream(id));
        if let Ok(mut chunks) = stream.read(true) {
            while let Ok(Some(chunk)) = chunks.next(usize::MAX) {
                bytes.extend(chunk.bytes);
            }
        }
        bytes
    }

    fn until<T>(&mut self, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        eventually(|| {
            self.move_packets();
            look(self)
        })
    }

    fn move_packets(&mut self) {
        let (mut packet, mut out) = ([0; 2048], Vec::new());
        while let Ok((count, from)) = self.socket.recv_from(&mut packet) {
            let packet = packet[..count].into();
            let event = (self.endpoint).handle(now(), from, None, None, packet, &mut out);
            if let Some(DatagramEvent::ConnectionEvent(_, event)) = event {
                self.connection.handle_event(event);
            }
        }
        self.connection.handle_timeout(now());
        while let Some(transmit) = self.connection.poll_transmit(now(), 1, &mut out) {
            self.socket.send_to(&out, transmit.destination).unwrap();
            out.clear();
        }
    }
}

impl Carrier for Session {
    fn exchange(&mut self, protocol: &mut Protocol) {
        let mut stream = self.connection.send_stream(self.streams[1]);
        protocol.consume_outgoing(stream.write(protocol.outgoing()).unwrap_or(0));
        self.move_packets();
        protocol.feed(&self.read(self.streams[1]));
    }
}

#[test]
fn a_link_from_before_a_restart_carries_frames_and_datagrams() {
    let (key, options, web) = (
        ServerKey::generate(),
        ListenOptions::new(),
        WebOptions::new(),
    );
    let hashes = Server::with(&key, options, &web).hashes().to_owned();
    let mut server = Server::with(&key, options, &web);
    let session = Session::open(
        server.address,
        &format!("hashes={hashes}"),
        "http://localhost",
    );
    let (mut page, mut channel) = Page::join(session.unwrap(), &mut server);
    assert!(hashes.contains(&sha256(page.carrier.shown()).to_string()));
    assert_eq!(channel.privacy(), stated("hashes", &hashes));
    assert_eq!(channel.stats().link, LinkKind::WebTransport);

    let mut datagrams = page.carrier.connection.datagrams();
    for datagram in [&b"\x01\x00\x09of another session"[..], b"", b"\0\0\x09up"] {
        datagrams.send(datagram.into(), false).unwrap();
    }
    assert!(page.until(|_| Some(channel.receive().unwrap()?.payload == b"up")));
    let down = page.carrier.until(|session| {
        (channel.send_with(message(&[7; 1100]), SendOptions::UNRELIABLE)).unwrap();
        channel.flush();
        session.connection.datagrams().recv()
    });
    assert_eq!(down, [&[0, 0, 9][..], &[7; 1100]].concat());
    page.check(&mut channel);
}

/// Another server could put this one's hash in its link, beside its own, and pass the login on.
#[test]
fn a_page_that_trusts_another_server_too_is_refused_and_so_is_one_from_elsewhere() {
    let [server, other] = [(); 2].map(|()| Server::start(&WebOptions::new()));
    let (own, foreign) = (server.hashes(), other.hashes());
    for (query, origin) in [
        (format!("hashes={own},{foreign}"), "http://localhost"),
        (format!("hashes={foreign}"), "http://localhost"),
        ("hashes=".into(), "http://localhost"),
        ("name=other.test".into(), "http://localhost"),
        (format!("hashes={own}"), "https://other.test"),
    ] {
        let refusal = Session::open(server.address, &query, origin).err();
        assert_eq!(refusal.as_deref(), Some("403"), "{query} from {origin}");
    }
}

#[test]
fn an_authority_s_certificate_is_used_and_renewed() {
    let folder = tempfile::tempdir().unwrap();
    let old = issue(folder.path(), &["game.test"]);
    let mut server = Server::start(&certified(folder.path()));
    let address = server.address;
    let open = || Session::open(address, "name=game.test", "https://game.test").unwrap();
    let (mut page, mut channel) = Page::join(open(), &mut server);
    assert_eq!(page.carrier.shown(), old);
    assert_eq!(channel.privacy(), stated("name", "game.test"));
    let new = issue(folder.path(), &["game.test"]);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert_eq!(open().shown(), new);
    page.check(&mut channel);
}

#[test]
fn the_caps_hold_and_a_session_that_ends_makes_room() {
    let options = ListenOptions::new().max_connections(1).probation(true);
    let mut server = Server::with(&ServerKey::generate(), options, &WebOptions::new());
    let (mut page, mut channel) = Page::join(Session::by_link(&server), &mut server);
    channel.admit();
    let refusal = Page::new(Session::by_link(&server)).receive();
    assert_eq!(refusal, Err(Disconnect::ServerFull));

    let session = &mut page.carrier;
    let mut request = session.connection.send_stream(session.streams[0]);
    request.finish().unwrap();
    session.until(|it| it.connection.is_closed().then_some(()));
    let reason = receive(&mut channel).unwrap_err().to_string();
    assert!(reason.contains("closed its session"), "{reason}");
    Page::join(Session::by_link(&server), &mut server);
}
