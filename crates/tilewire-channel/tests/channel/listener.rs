use std::io::{ErrorKind, Write};
use std::net;
use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, Hub, Limits, ListenOptions, TcpChannel, TcpListener};

use crate::harness::Seen::Disconnected;
use crate::harness::{
    RawClient, bound_hub, eventually, frame, message, next_connection, next_event, receive, round,
};

#[test]
fn a_full_server_says_so_and_has_room_as_soon_as_one_is_closed() {
    let (mut hub, address) = bound_hub(ListenOptions::new().max_connections(1));
    let mut first = RawClient::connect(address);
    let id = next_connection(&mut hub);
    assert_eq!(
        receive(&mut TcpChannel::connect(address)),
        Err(Disconnect::ServerFull)
    );
    assert_eq!(round(&mut hub), []);

    hub.close(id, Disconnect::Quit).unwrap();
    first.read_to_close();
    let _second = RawClient::connect(address);
    assert_eq!(next_event(&mut hub), Disconnected(id, Disconnect::Quit));
    next_connection(&mut hub);
}

#[test]
fn the_cap_per_address_spares_loopback_unless_told_otherwise() {
    let options = ListenOptions::new().max_per_address(1);
    let (mut hub, address) = bound_hub(options);
    let _clients = [(); 2].map(|()| (RawClient::connect(address), next_connection(&mut hub)));

    let (mut hub, address) = bound_hub(options.exempt_loopback(false));
    let _first = (RawClient::connect(address), next_connection(&mut hub));
    let text = "too many connections from 127.0.0.1: the limit is 1";
    assert_eq!(
        RawClient::connect(address).read_to_close(),
        (0, 5, text.into())
    );
}

#[test]
fn connections_that_nobody_accepts_are_bounded() {
    let listener = TcpListener::bind_with("127.0.0.1:0", ListenOptions::new().backlog(1)).unwrap();
    let mut waiting = RawClient::connect(listener.local_addr());
    waiting.read_frame();
    assert_eq!(
        RawClient::connect(listener.local_addr()).read_to_close().1,
        4
    );
    drop(listener);
    assert_eq!(waiting.read_to_close().1, 1);
}

#[test]
fn refused_clients_that_never_leave_cannot_use_up_the_sockets() {
    let limits = Limits::server().close_timeout(Duration::MAX);
    let options = ListenOptions::new().limits(limits);
    let in_total = (options.max_connections(0), 257, 4);
    let per_address = (options.max_per_address(0).exempt_loopback(false), 17, 5);
    for (options, count, code) in [in_total, per_address] {
        let (_hub, address) = bound_hub(options);
        let mut clients: Vec<_> = (0..count).map(|_| RawClient::connect(address)).collect();
        for client in &mut clients {
            assert_eq!(client.read_to_close().1, code);
        }
        eventually(|| clients[0].0.write_all(&frame(9, b"")).err());
    }
}

#[test]
fn the_port_is_free_when_unbind_returns_and_clients_stay() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let mut client = TcpChannel::connect(address);
    let id = next_connection(&mut hub);
    assert_eq!(hub.bind(address).unwrap_err().kind(), ErrorKind::AddrInUse);
    for _ in 0..50 {
        hub.unbind();
        assert_eq!(hub.bind(address).unwrap(), address);
    }
    let _late = (TcpChannel::connect(address), next_connection(&mut hub));
    hub.unbind();
    hub.send(id, message(9, b"still here")).unwrap();
    hub.flush();
    assert_eq!(receive(&mut client).unwrap(), b"still here");
}

#[test]
fn a_host_that_stops_tells_even_the_newest_client_and_can_host_again() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    for _ in 0..20 {
        let mut client = RawClient::connect(address);
        hub.stop();
        hub.bind(address).unwrap();
        assert_eq!(client.read_to_close().1, 1);
    }
}

#[test]
fn ipv6_works_and_shows_an_ipv4_peer_as_ipv4() {
    if net::TcpListener::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    for (listen, peer) in [("[::1]:0", "::1"), ("[::ffff:127.0.0.1]:0", "127.0.0.1")] {
        let mut hub = Hub::new();
        let peer: net::IpAddr = peer.parse().unwrap();
        let port = hub.bind(listen).unwrap().port();
        let mut client = TcpChannel::connect(net::SocketAddr::new(peer, port));
        let id = next_connection(&mut hub);
        assert_eq!(hub.channel(id).unwrap().peer_addr().unwrap().ip(), peer);
        drop(hub);
        assert_eq!(receive(&mut client), Err(Disconnect::ServerStopped));
        assert_eq!(client.peer_addr().unwrap().ip(), peer);
    }
}
