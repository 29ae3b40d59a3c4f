use std::io::ErrorKind;
use std::net::{TcpStream, UdpSocket};

use tilewire_channel::{
    Channel, Disconnect, Limits, LinkKind, ListenOptions, Listener, TcpChannel,
};
use tilewire_net::{SecureChannel, SecureListener, ServerKey};

use crate::harness::{PATIENCE, accept, connect, eventually, listen, patient, receive, send, talk};

#[test]
fn the_caps_hold_across_all_three_kinds_of_link() {
    let per_address =
        Disconnect::Refused("too many connections from 127.0.0.1: the limit is 3".into());
    for (options, reason) in [
        (
            ListenOptions::new().max_connections(3),
            Disconnect::ServerFull,
        ),
        (
            ListenOptions::new()
                .max_per_address(3)
                .exempt_loopback(false),
            per_address,
        ),
    ] {
        let mut listener = listen(options);
        let address = listener.local_addr();
        let one_of_each = || -> [Box<dyn Channel>; 3] {
            [
                Box::new(connect(address, true)),
                Box::new(connect(address, false)),
                Box::new(TcpChannel::connect(address)),
            ]
        };
        let _inside = (one_of_each(), [(); 3].map(|()| accept(&mut listener)));
        for mut client in one_of_each() {
            assert_eq!(receive(&mut client), Err(reason.clone()));
        }
        assert!(listener.accept().is_none());
    }
}

#[test]
fn on_probation_the_rest_waits_for_the_admission() {
    let mut listener = listen(ListenOptions::new().probation(true));
    for udp in [true, false] {
        let mut client = connect(listener.local_addr(), udp);
        send(&mut client, b"login");
        send(&mut client, &[7; 200_000]);
        let mut server = accept(&mut listener);
        assert_eq!(receive(&mut server).unwrap(), b"login");
        eventually(|| (server.stats().bytes_received == 8192).then_some(()));
        send(&mut server, b"challenge");
        assert_eq!(receive(&mut client).unwrap(), b"challenge");
        assert_eq!(server.stats().bytes_received, 8192);
        server.admit();
        assert_eq!(receive(&mut server).unwrap(), [7; 200_000]);
    }
}

#[test]
fn silent_strangers_keep_nobody_out() {
    let mut listener = listen(ListenOptions::new().max_connections(2));
    let _silent: Vec<_> = (0..280)
        .map(|_| TcpStream::connect(listener.local_addr()).unwrap())
        .collect();
    for udp in [true, false] {
        talk(
            &mut connect(listener.local_addr(), udp),
            &mut accept(&mut listener),
        );
    }
}

#[test]
fn a_crowd_that_joins_at_once_all_gets_in() {
    let limits = Limits::server().connect_timeout(PATIENCE);
    let mut listener = listen(ListenOptions::new().probation(true).limits(limits));
    let mut clients: Vec<_> = (0..300)
        .map(|_| connect(listener.local_addr(), true))
        .collect();
    let mut servers = [(); 300].map(|()| {
        let mut server = accept(&mut listener);
        server.admit();
        server
    });
    servers
        .iter_mut()
        .for_each(|server| send(server, b"welcome"));
    for client in &mut clients {
        assert_eq!(receive(client).unwrap(), b"welcome");
    }
}

#[test]
fn players_stay_when_the_listener_goes_and_a_new_one_takes_the_port_over() {
    let key = ServerKey::generate();
    let mut listener = SecureListener::bind("127.0.0.1:0", &key).unwrap();
    let address = listener.local_addr();
    assert_eq!(
        SecureListener::bind(address, &key).unwrap_err().kind(),
        ErrorKind::AddrInUse
    );
    let mut pairs = Vec::new();
    for _ in 0..5 {
        pairs.push((connect(address, true), accept(&mut listener)));
        drop(listener);
        pairs
            .iter_mut()
            .for_each(|(client, server)| talk(client, server));
        assert!(matches!(
            receive(&mut connect(address, true)),
            Err(Disconnect::Refused(_))
        ));
        listener = SecureListener::bind(address, &key).unwrap();
        pairs
            .iter_mut()
            .for_each(|(client, server)| talk(client, server));
    }
    drop((listener, pairs));
    eventually(|| UdpSocket::bind(address).ok());
}

#[test]
fn a_host_that_stops_can_host_again_at_once() {
    let key = ServerKey::generate();
    let mut listener = SecureListener::bind("127.0.0.1:0", &key).unwrap();
    let address = listener.local_addr();
    for round in 0..100 {
        let mut client = connect(address, true);
        accept(&mut listener).close(Disconnect::ServerStopped);
        drop(listener);
        std::thread::sleep(std::time::Duration::from_micros(round * 10));
        listener = SecureListener::bind(address, &key).unwrap();
        assert_eq!(receive(&mut client), Err(Disconnect::ServerStopped));
    }
    drop(listener);
    eventually(|| UdpSocket::bind(address).ok());
}

#[test]
fn a_port_that_is_taken_for_udp_is_an_error_that_says_so() {
    let error = eventually(|| {
        let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
        let error =
            SecureListener::bind(taken.local_addr().unwrap(), &ServerKey::generate()).unwrap_err();
        error.to_string().contains("UDP").then_some(error)
    });
    assert_eq!(error.kind(), ErrorKind::AddrInUse);
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_on_every_address_answers_from_the_one_that_was_asked() {
    for any in ["0.0.0.0:0", "[::]:0"] {
        let Ok(mut listener) = SecureListener::bind(any, &ServerKey::generate()) else {
            assert_eq!(any, "[::]:0", "only IPv6 may be missing");
            continue;
        };
        // Only QUIC would fail, so a busy machine that falls back to TLS gets more tries.
        eventually(|| {
            let mut client = SecureChannel::connect_with(
                format!("127.0.0.2:{}", listener.local_addr().port()),
                patient(),
            );
            let mut server = accept(&mut listener);
            talk(&mut client, &mut server);
            assert!(server.peer_addr().unwrap().is_ipv4());
            (client.stats().link == LinkKind::Quic).then_some(())
        });
    }
}
