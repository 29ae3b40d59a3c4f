use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};

use rustls::pki_types::CertificateDer;
use rustls::{ClientConnection, StreamOwned};
use tilewire_channel::{
    Channel, Disconnect, LinkKind, ListenOptions, Privacy, Protocol, TcpChannel,
};
use tilewire_net::{ServerKey, WebOptions};
use tungstenite::client::ClientRequestBuilder;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use crate::harness::{PATIENCE, accept, connect, eventually, message, receive, talk};
use crate::page::{Carrier, Page, tls_config};
use crate::server::{Server, certified, issue, stated};

pub(crate) type Tls = StreamOwned<ClientConnection, TcpStream>;

impl<S: Read + Write> Carrier for WebSocket<S> {
    fn exchange(&mut self, protocol: &mut Protocol) {
        let bytes = protocol.outgoing().to_vec();
        protocol.consume_outgoing(bytes.len());
        if !bytes.is_empty() {
            // What does not fit the socket stays in the library's buffer.
            self.write(Message::binary(bytes)).ok();
        }
        self.flush().ok();
        loop {
            match self.read() {
                Ok(Message::Binary(bytes)) => protocol.feed(&bytes),
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) => return protocol.feed_end(),
            }
        }
    }
}

pub(crate) fn tcp(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

pub(crate) fn tls(address: SocketAddr, protocols: &[&str]) -> Tls {
    let connection = ClientConnection::new(tls_config(protocols), address.ip().into());
    StreamOwned::new(connection.unwrap(), tcp(address))
}

/// The error is the status.
pub(crate) fn upgrade<S: Read + Write>(
    stream: S,
    url: &str,
    headers: &[(&str, &str)],
) -> Result<WebSocket<S>, u16> {
    let request = ClientRequestBuilder::new(url.parse().unwrap());
    let request = (headers.iter()).fold(request, |it, (name, value)| it.with_header(*name, *value));
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Ok(socket),
        Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().into()),
        Err(error) => panic!("{error}"),
    }
}

/// Only `address` is dialled. The URL is what the request says.
pub(crate) fn ws(
    address: SocketAddr,
    url: &str,
    headers: &[(&str, &str)],
) -> Result<WebSocket<TcpStream>, u16> {
    let socket = upgrade(tcp(address), url, headers)?;
    socket.get_ref().set_nonblocking(true).unwrap();
    Ok(socket)
}

fn wss(address: SocketAddr, name: &str) -> Result<WebSocket<Tls>, u16> {
    let url = format!("wss://{name}/tilewire?name={name}");
    let socket = upgrade(tls(address, &["h2", "http/1.1"]), &url, &[])?;
    socket.get_ref().sock.set_nonblocking(true).unwrap();
    Ok(socket)
}

fn shown(socket: &WebSocket<Tls>) -> CertificateDer<'static> {
    socket.get_ref().conn.peer_certificates().unwrap()[0].clone()
}

pub(crate) fn guest(server: &Server) -> WebSocket<TcpStream> {
    ws(server.address, "ws://localhost/tilewire", &[]).unwrap()
}

#[test]
fn a_plain_websocket_carries_frames_and_is_not_private() {
    let mut server = Server::start(&WebOptions::new());
    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    assert_eq!(channel.stats().link, LinkKind::WebSocket);
    assert_eq!(channel.privacy(), Privacy::Open);
    page.carrier.send(Message::Ping("there?".into())).unwrap();
    eventually(|| (page.carrier.read().ok()).filter(|it| *it == Message::Pong("there?".into())));
    page.check(&mut channel);
}

#[test]
fn a_page_that_closes_is_lost_and_one_that_says_why_is_heard() {
    let mut server = Server::start(&WebOptions::new());
    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    page.carrier.close(None).unwrap();
    let reason = receive(&mut channel).unwrap_err();
    assert!(matches!(reason, Disconnect::ConnectionLost(_)), "{reason}");

    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    page.protocol.close(Disconnect::Quit);
    assert_eq!(page.until(|_| channel.receive().err()), Disconnect::Quit);
}

#[test]
fn native_clients_share_the_port_and_keep_the_lasting_key() {
    let (folder, key) = (tempfile::tempdir().unwrap(), ServerKey::generate());
    issue(folder.path(), &["game.test"]);
    for web in [WebOptions::new(), certified(folder.path())] {
        let mut server = Server::with(&key, ListenOptions::new(), &web);
        for udp in [true, false] {
            let mut client = connect(server.address, udp);
            let mut channel = accept(&mut server.listener);
            talk(&mut client, &mut channel);
            let native = Privacy::Certified(key.fingerprint());
            assert_eq!([client.privacy(), channel.privacy()], [native; 2]);
        }
        let mut client = TcpChannel::connect(server.address);
        talk(&mut client, &mut accept(&mut server.listener));
    }
}

#[test]
fn wss_binds_the_login_to_a_name_that_the_certificate_spells_out() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["*.wild.test", "game.test", "127.0.0.1"];
    let certificate = issue(folder.path(), &names);
    let mut server = Server::start(&certified(folder.path()));
    for name in ["game.test", "127.0.0.1"] {
        let socket = wss(server.address, name).unwrap();
        assert_eq!(shown(&socket), certificate);
        let (mut page, mut channel) = Page::join(socket, &mut server);
        assert_eq!(channel.privacy(), stated("name", name));
        page.check(&mut channel);
    }
    for name in ["other.test", "other.wild.test", "127.0.0.2", "localhost"] {
        assert_eq!(wss(server.address, name).err(), Some(403), "{name}");
    }
    let unencrypted = ws(
        server.address,
        "ws://game.test/tilewire?name=game.test",
        &[],
    );
    assert_eq!(unencrypted.err(), Some(403));
}

#[test]
fn a_renewal_is_picked_up_once_both_files_are_there_and_players_stay() {
    let [folder, renewed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let old = issue(folder.path(), &["game.test"]);
    let new = issue(renewed.path(), &["game.test", "new.test"]);
    let install = |file| fs::copy(renewed.path().join(file), folder.path().join(file)).unwrap();
    let mut server = Server::start(&certified(folder.path()));
    let (mut page, mut channel) =
        Page::join(wss(server.address, "game.test").unwrap(), &mut server);

    install("cert.pem");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert_eq!(shown(&wss(server.address, "game.test").unwrap()), old);
    install("key.pem");
    eventually(|| wss(server.address, "new.test").ok());
    assert_eq!(shown(&wss(server.address, "game.test").unwrap()), new);
    page.check(&mut channel);
}

#[test]
fn a_page_from_elsewhere_is_refused_unless_its_origin_is_allowed() {
    let web = WebOptions::new().address("game.test").unwrap();
    let server = Server::start(&web.allow_origin("https://me.test/game/").unwrap());
    let open = Server::start(&WebOptions::new().allow_origin("*").unwrap());
    for (origin, dialled, is_allowed) in [
        ("http://localhost:8000", "127.0.0.1:7777", true),
        ("http://[::1]", "game.test", true),
        ("http://192.0.2.1:7777", "192.0.2.1:7777", true),
        ("https://game.test", "192.0.2.1:7777", true),
        ("https://me.test", "127.0.0.1:7777", true),
        ("http://me.test", "127.0.0.1:7777", false),
        ("https://me.test.other.test", "127.0.0.1:7777", false),
        ("https://other.test", "127.0.0.1:7777", false),
        ("http://localhost.other.test", "localhost:7777", false),
        ("http://192.0.2.2:7777", "192.0.2.1:7777", false),
        ("null", "127.0.0.1:7777", false),
        // A name that its owner has pointed at this machine.
        ("http://rebound.test:7777", "rebound.test:7777", false),
    ] {
        let (url, headers) = (format!("ws://{dialled}/tilewire"), [("Origin", origin)]);
        let refusal = ws(server.address, &url, &headers).err();
        assert_eq!(refusal, (!is_allowed).then_some(403), "{origin}");
        assert!(ws(open.address, &url, &headers).is_ok());
    }
}

#[test]
fn the_caps_and_limits_hold() {
    let options = ListenOptions::new().max_connections(1);
    let mut server = Server::with(&ServerKey::generate(), options, &WebOptions::new());
    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    let refusal = Page::new(guest(&server)).receive();
    assert_eq!(refusal, Err(Disconnect::ServerFull));

    (0..50_000).for_each(|_| page.protocol.send(message(b"")).unwrap());
    let reason = page.until(|_| (0..10_000).find_map(|_| channel.receive().err()));
    assert!(matches!(reason, Disconnect::ProtocolError(_)), "{reason}");
}

#[test]
fn frames_that_carry_nothing_are_limited_too() {
    let mut server = Server::start(&WebOptions::new());
    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    for _ in 0..10_000 {
        page.carrier.write(Message::binary(Vec::new())).ok();
    }
    let reason = page.until(|_| channel.receive().err()).to_string();
    assert!(reason.contains("carry nothing"), "{reason}");
}
