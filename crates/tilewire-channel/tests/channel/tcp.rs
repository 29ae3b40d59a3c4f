//! What a connection does when its peer, on a bare socket, misbehaves.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::thread;
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, Type};
use tilewire_channel::{
    Channel, ConnectionId, Disconnect, Hub, Limits, ListenOptions, SendError, TcpChannel,
};
use tilewire_codec::{Decode, Login, Packet};

use crate::harness::Seen::{Disconnected, Message};
use crate::harness::{
    RawClient, bound_hub, eventually, frame, message, ms, next_connection, next_event, receive,
    round,
};

fn raw_connection(limits: Limits) -> (Hub, ConnectionId, RawClient) {
    let (mut hub, address) = bound_hub(ListenOptions::new().limits(limits));
    let client = RawClient::connect(address);
    let id = next_connection(&mut hub);
    (hub, id, client)
}

/// Ends a connection as the death of its process does when input is unread: with a reset.
fn kill(client: RawClient) {
    SockRef::from(&client.0)
        .set_linger(Some(Duration::ZERO))
        .unwrap();
}

#[test]
fn sends_queue_until_the_connect_is_done_and_nothing_is_lost() {
    let mut hub = Hub::new();
    let address = hub.bind("localhost:0").unwrap();
    let mut client = TcpChannel::connect(format!("localhost:{}", address.port()));
    client.send(message(1, b"handshake")).unwrap();
    client.send(message(2, b"same read")).unwrap();
    client.close(Disconnect::Quit);

    let id = next_connection(&mut hub);
    assert_eq!(
        hub.channel(id).unwrap().peer_addr().unwrap().ip(),
        address.ip()
    );
    assert_eq!(next_event(&mut hub), Message(id, 1, b"handshake".into()));
    assert_eq!(next_event(&mut hub), Message(id, 2, b"same read".into()));
    assert_eq!(next_event(&mut hub), Disconnected(id, Disconnect::Quit));
    assert_eq!(client.peer_addr(), Some(address));
}

/// A port that is ours, and on which nobody listens.
fn bound_socket() -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket
        .bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into())
        .unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

#[test]
fn a_failed_connect_names_the_address_and_the_cause() {
    let (_socket, closed) = bound_socket();
    for (address, cause) in [
        (closed.to_string(), "no server is running"),
        ("no port".into(), "not a host and a port"),
    ] {
        let mut client = TcpChannel::connect(&address);
        let Err(Disconnect::Refused(text)) = receive(&mut client) else {
            panic!("{address} was not refused");
        };
        assert!(text.contains(&address) && text.contains(cause), "{text}");
        assert!(client.is_finished());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_connect_that_gets_no_answer_blocks_nobody_and_times_out() {
    // Linux ignores a connect once the backlog is full.
    let (socket, silent) = bound_socket();
    socket.listen(0).unwrap();
    let _filler = RawClient::connect(silent);
    let connect =
        |timeout| TcpChannel::connect_with(silent, Limits::client().connect_timeout(timeout));

    let mut patient = connect(ms(20_000));
    patient.send(message(9, b"")).unwrap();
    patient.flush();
    assert_eq!((patient.queued_bytes(), patient.receive()), (4, Ok(None)));
    assert_eq!(receive(&mut connect(ms(30))), Err(Disconnect::TimedOut));
}

#[test]
fn a_flush_is_one_write_and_is_done_when_it_returns() {
    let (mut hub, id, mut client) = raw_connection(Limits::server().ping_interval(Duration::MAX));
    client.read_frame();
    for _ in 0..20 {
        thread::scope(|scope| {
            let reader = scope.spawn(|| client.0.read(&mut [0; 4096]).unwrap());
            (0..100).for_each(|_| hub.send(id, message(9, b"packet")).unwrap());
            assert_eq!(hub.channel(id).unwrap().queued_bytes(), 1000);
            hub.flush();
            assert_eq!(hub.channel(id).unwrap().queued_bytes(), 0);
            assert_eq!(reader.join().unwrap(), 1000);
        });
    }
}

#[test]
fn a_kick_arrives_behind_a_backlog_despite_unread_input() {
    let limits = Limits::server()
        .max_received_bytes(0)
        .read_budget_bytes(100);
    for _ in 0..20 {
        let (mut hub, id, mut client) = raw_connection(limits);
        client.write(&frame(9, &[0; 96]).repeat(200));
        (0..16).for_each(|_| hub.send(id, message(9, &[0; 32 * 1024])).unwrap());
        hub.close(id, Disconnect::Kicked("bye".into())).unwrap();
        // The client goes on talking as it reads, which a closed socket would answer with a reset.
        for _ in 0..16 {
            client.write(&frame(9, b"unread"));
            while client.read_frame().0 == 0 {}
        }
        assert_eq!(client.read_to_close(), (0, 2, "bye".into()));
    }
}

#[test]
fn a_client_that_stops_reading_is_the_only_one_closed() {
    let max = 512 * 1024;
    let (mut hub, stalled, _client) = raw_connection(Limits::server().max_queued_bytes(max));
    let mut healthy = TcpChannel::connect(hub.local_addrs().next().unwrap());
    let id = next_connection(&mut hub);
    let update = [7; 50_000];
    let error = eventually(|| {
        let sent = hub.send(stalled, message(9, &update));
        hub.send(id, message(9, &update)).unwrap();
        hub.flush();
        assert!(receive(&mut healthy).unwrap() == update);
        sent.err()
    });
    assert_eq!(error, SendError::QueueFull { max });
    assert_eq!(
        round(&mut hub),
        [Disconnected(stalled, Disconnect::TooSlow)]
    );
}

#[test]
fn a_large_world_waits_in_sight_for_a_client_that_is_briefly_busy() {
    let (mut hub, id, mut client) = raw_connection(Limits::server());
    (0..400).for_each(|_| hub.send(id, message(9, &[0; 60_000])).unwrap());
    hub.flush();
    assert!(hub.channel(id).unwrap().queued_bytes() > 1_000_000);
    for _ in 0..400 {
        while client.read_frame().0 == 0 {}
    }
    assert_eq!(round(&mut hub), []);
}

#[test]
fn a_server_that_does_not_receive_holds_no_more_than_its_cap_and_loses_nothing() {
    let (mut hub, id, mut client) = raw_connection(Limits::server().max_received_bytes(100_000));
    let arrived = |hub: &Hub| hub.channel(id).unwrap().stats().bytes_received;
    thread::scope(|scope| {
        scope.spawn(|| (0..200).for_each(|n| client.write(&frame(9, &[n; 10_000]))));
        eventually(|| (arrived(&hub) > 100_000).then_some(()));
        thread::sleep(ms(50));
        assert!(arrived(&hub) < 110_000 + 65_536);
        (0..200).for_each(|n| assert!(next_event(&mut hub) == Message(id, 9, vec![n; 10_000])));
    });
}

#[test]
fn a_frame_that_is_never_finished_times_out() {
    let limits = Limits::server()
        .timeout(Duration::MAX)
        .frame_deadline(ms(30), 500);
    let (mut hub, id, mut client) = raw_connection(limits.ping_interval(Duration::MAX));
    client.write(&[0, 100, 0, 9, 1]);
    assert_eq!(next_event(&mut hub), Disconnected(id, Disconnect::TimedOut));
    assert_eq!(client.read_to_close(), (0, 6, "timed out".into()));
}

#[test]
fn a_silent_client_times_out() {
    let (mut hub, id, mut client) = raw_connection(Limits::server().timeout(ms(30)));
    assert_eq!(next_event(&mut hub), Disconnected(id, Disconnect::TimedOut));
    assert_eq!(client.read_to_close().1, 6);
}

#[test]
fn pings_go_on_while_neither_game_polls_and_whatever_its_clock_says() {
    let limits = Limits::server().ping_interval(ms(2));
    let (mut hub, address) = bound_hub(ListenOptions::new().limits(limits));
    let mut client = TcpChannel::connect(address);
    let id = next_connection(&mut hub);
    eventually(|| (hub.channel(id)?.stats().bytes_received > 20 * 13).then_some(()));
    hub.poll(Duration::from_secs(1_000_000));
    client.poll(Duration::from_secs(1_000_000));
    assert_eq!((round(&mut hub), client.receive()), (vec![], Ok(None)));
}

#[test]
fn a_stream_that_ends_inside_a_frame_is_truncated() {
    for end in [1, 2, 4, 5] {
        let (mut hub, id, mut client) = raw_connection(Limits::server());
        client.write(&frame(9, b"payload")[..end]);
        client.0.shutdown(Shutdown::Write).unwrap();
        let text = format!("truncated: the stream ended {end} bytes into a frame");
        assert_eq!(client.read_to_close(), (0, 8, text.clone()));
        assert_eq!(
            next_event(&mut hub),
            Disconnected(id, Disconnect::ProtocolError(text))
        );
    }
}

#[test]
fn a_flood_is_closed_with_its_reason() {
    let (mut hub, id, mut client) = raw_connection(Limits::server().packet_rate(10, 100));
    client.write(&frame(0, b"\xff").repeat(10_000));
    let text = String::from("more than 10 packets a second");
    assert_eq!(client.read_to_close(), (0, 8, text.clone()));
    assert_eq!(
        next_event(&mut hub),
        Disconnected(id, Disconnect::ProtocolError(text))
    );
}

#[test]
fn a_packet_that_does_not_decode_is_explained_to_its_sender() {
    #[derive(Debug, Decode, Packet)]
    #[wire(id = 300)]
    struct Scores(#[expect(dead_code, reason = "it never decodes")] Vec<u64>);

    let (mut hub, id, mut client) = raw_connection(Limits::server());
    let left_over = message(1, b"\0\0\0\x01\0\x02meXYZ")
        .decode::<Login>()
        .unwrap_err();
    hub.close(id, left_over.into()).unwrap();
    assert_eq!(
        client.read_to_close(),
        (0, 8, "Login: bytes left over: 3".into())
    );

    let (mut hub, id, mut client) = raw_connection(Limits::server());
    client.write(&frame(300, &[0xff, 0xff, 0xff, 0x7f]));
    let Message(_, packet, payload) = next_event(&mut hub) else {
        panic!("the frame is well-formed");
    };
    let huge = message(packet, &payload).decode::<Scores>().unwrap_err();
    hub.close(id, huge.into()).unwrap();
    let (_, code, text) = client.read_to_close();
    assert!(
        code == 8 && text.starts_with("Scores") && text.contains("cannot fit"),
        "{text}"
    );
}

#[test]
fn a_killed_client_gives_one_event_and_a_stale_id() {
    let (mut hub, id, client) = raw_connection(Limits::server());
    kill(client);
    let event = next_event(&mut hub);
    assert!(matches!(event, Disconnected(lost, Disconnect::ConnectionLost(_)) if lost == id));
    assert_eq!(hub.send(id, message(9, b"")), Err(SendError::Closed));
    assert_eq!(round(&mut hub), []);
    eventually(|| hub.is_finished().then_some(()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_reason_that_arrived_before_a_reset_survives_a_failed_write() {
    let limits = Limits::server().max_received_bytes(0).read_budget_bytes(4);
    let (mut hub, id, mut client) = raw_connection(limits);
    client.write(&[frame(9, b""), frame(0, &[0; 5])].concat());
    kill(client);
    eventually(|| {
        let sent = hub.send(id, message(9, b""));
        hub.flush();
        sent.err()
    });
    assert_eq!(
        round(&mut hub),
        [Message(id, 9, vec![]), Disconnected(id, Disconnect::Quit)]
    );
}

#[test]
fn a_client_that_ignores_its_kick_is_not_heard_and_is_cut_off() {
    let (mut hub, id, mut client) = raw_connection(Limits::server().close_timeout(ms(30)));
    let kick = Disconnect::Kicked("go".into());
    hub.close(id, kick.clone()).unwrap();
    eventually(|| client.0.write_all(&frame(9, b"still here")).err());
    assert_eq!(round(&mut hub), [Disconnected(id, kick)]);
    assert!(hub.is_finished());
}
