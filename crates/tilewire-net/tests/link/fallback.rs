//! Which link a client gets, and what the path sees of it.

use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

use tilewire_channel::{
    Channel, Disconnect, Limits, LinkKind, ListenOptions, Listener, Privacy, TcpChannel,
};
use tilewire_net::{ConnectOptions, SecureChannel, SecureListener, ServerKey};

use crate::harness::{accept, connect, eventually, listen, message, patient, receive, send, talk};
use crate::relay::{Relay, TCP_ONLY, UDP_ONLY};

#[test]
fn a_client_takes_the_link_that_gets_through_and_nothing_on_it_can_be_read() {
    let key = ServerKey::generate();
    let mut listener = SecureListener::bind("127.0.0.1:0", &key).unwrap();
    for (route, kind, max) in [
        (UDP_ONLY, LinkKind::Quic, Some(1100)),
        (TCP_ONLY, LinkKind::Tls, None),
    ] {
        let relay = Relay::start(listener.local_addr(), route);
        let mut client = connect(relay.address, true);
        let mut server = accept(&mut listener);
        talk(&mut client, &mut server);
        eventually(|| {
            client.send_unreliable(message(b"a datagram")).unwrap();
            client.flush();
            server.receive().unwrap().map(drop)
        });
        for end in [&client as &dyn Channel, &server] {
            assert_eq!(end.privacy(), Privacy::Certified(key.fingerprint()));
            assert_eq!((end.stats().link, end.max_unreliable_bytes()), (kind, max));
        }
        assert!(!relay.has_seen(b"and back") && !relay.has_seen(b"a datagram"));
        assert!(listener.accept().is_none());
    }

    let relay = Relay::start(listener.local_addr(), TCP_ONLY);
    let mut client = TcpChannel::connect(relay.address);
    let mut server = accept(&mut listener);
    talk(&mut client, &mut server);
    assert_eq!(
        (server.privacy(), server.stats().link),
        (Privacy::Open, LinkKind::Tcp)
    );
    assert!(relay.has_seen(b"and back"));
}

#[test]
fn a_client_that_gets_only_the_retry_back_plays_over_tls() {
    let mut listener = listen(ListenOptions::new());
    let relay = Relay::start(listener.local_addr(), TCP_ONLY);
    relay.return_only_retries();
    relay.set_udp_loss(0.0);
    let mut client = connect(relay.address, true);
    talk(&mut client, &mut accept(&mut listener));
    assert_eq!(client.stats().link, LinkKind::Tls);
}

#[test]
fn a_client_never_falls_back_to_plain_frames() {
    let mut plain = tilewire_channel::TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = Relay::start(plain.local_addr(), TCP_ONLY);
    let mut client = connect(relay.address, true);
    assert_eq!(client.privacy(), Privacy::Pending);
    send(&mut client, b"a password");
    let reason = receive(&mut client).unwrap_err().to_string();
    assert!(reason.contains("the server does not encrypt"), "{reason}");
    assert!(receive(&mut eventually(|| plain.accept())).is_err());
    assert!(!relay.has_seen(b"a password"));
}

#[test]
fn a_player_behind_a_nat_that_rebinds_plays_on() {
    let mut listener = listen(ListenOptions::new());
    let relay = Relay::start(listener.local_addr(), UDP_ONLY);
    let mut client = connect(relay.address, true);
    let mut server = accept(&mut listener);
    let proved = server.peer_addr();
    for _ in 0..3 {
        talk(&mut client, &mut server);
        relay.rebind();
    }
    talk(&mut client, &mut server);
    assert_eq!(server.peer_addr(), proved);
}

#[test]
fn a_port_that_closes_ends_the_link_before_its_timeout() {
    let mut listener = listen(ListenOptions::new());
    let relay = Relay::start(listener.local_addr(), UDP_ONLY);
    let mut client = connect(relay.address, true);
    let mut server = accept(&mut listener);
    talk(&mut client, &mut server);
    drop(relay);
    assert_eq!(
        receive(&mut client),
        Err(Disconnect::ConnectionLost(
            "the server's port has closed".into()
        ))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_client_is_noticed_by_its_closed_port_and_its_neighbours_are_not_touched() {
    let options = ListenOptions::new().limits(Limits::server().timeout(Duration::MAX));
    let check = |any: &str| {
        let Ok(mut listener) = SecureListener::bind_with(any, &ServerKey::generate(), options)
        else {
            return assert_eq!(any, "[::]:0", "only IPv6 may be missing");
        };
        let address = ([127, 0, 0, 1], listener.local_addr().port()).into();
        let [mut killed, mut cut_off, mut moved] = [(); 3].map(|()| {
            let relay = Relay::start(address, UDP_ONLY);
            (connect(relay.address, true), accept(&mut listener), relay)
        });
        cut_off.2.set_udp_loss(1.0);
        moved.2.rebind();
        talk(&mut killed.0, &mut killed.1);
        drop(killed.2);
        let lost = Disconnect::ConnectionLost("the client's port has closed".into());
        assert_eq!(receive(&mut killed.1), Err(lost));
        cut_off.2.set_udp_loss(0.0);
        talk(&mut cut_off.0, &mut cut_off.1);
        talk(&mut moved.0, &mut moved.1);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| check("[::]:0"));
        check("127.0.0.1:0");
    });
}

#[test]
fn each_address_of_a_name_is_tried() {
    let mut listener = listen(ListenOptions::new());
    for host in ["localhost", "0.0.0.0", "[::ffff:127.0.0.1]"] {
        let mut client = SecureChannel::connect_with(
            format!("{host}:{}", listener.local_addr().port()),
            patient(),
        );
        talk(&mut client, &mut accept(&mut listener));
    }
}

#[test]
fn a_failure_says_why() {
    let listener = listen(ListenOptions::new());
    let closed = listener.local_addr();
    drop(listener);
    for (address, cause) in [
        (closed.to_string(), "no server is running"),
        ("127.0.0.1".into(), "not a host and a port"),
        (
            format!("{closed}#abc"),
            "a fingerprint is 64 hexadecimal digits",
        ),
    ] {
        let Err(Disconnect::Refused(text)) =
            receive(&mut SecureChannel::connect_with(&address, patient()))
        else {
            panic!("{address} was not refused");
        };
        assert!(text.contains(&address) && text.contains(cause), "{text}");
    }
}

#[test]
fn a_server_that_says_nothing_times_out() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let _udp = UdpSocket::bind(tcp.local_addr().unwrap());
    let options =
        ConnectOptions::new().limits(Limits::client().connect_timeout(Duration::from_millis(600)));
    let mut client = SecureChannel::connect_with(tcp.local_addr().unwrap(), options);
    assert_eq!(receive(&mut client), Err(Disconnect::TimedOut));
}
