use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tilewire_channel::{
    Channel, Conditioned, Conditions, Disconnect, Hub, Limits, ListenOptions, LocalListener,
    SendError, TcpChannel, UnknownConnection, local_pair, local_pair_with,
};
use tilewire_codec::{Login, TileSet};

use crate::harness::Seen::{Connected, Disconnected, Message};
use crate::harness::{
    PATIENCE, RawClient, bound_hub, frame, message, ms, next_connection, next_event, receive, round,
};

fn say(channel: &mut dyn Channel, packets: impl IntoIterator<Item = u16>) {
    for id in packets {
        channel.send(message(id, b"")).unwrap();
    }
    channel.flush();
}

/// Runs `wait` with no timeout on another thread, and fails unless `wake` ends it.
fn assert_wakes<T>(mut hub: Hub, wake: impl FnOnce() -> T) -> Hub {
    hub.wait(Duration::ZERO);
    let (sender, woken) = mpsc::channel();
    thread::spawn(move || {
        hub.wait(Duration::MAX);
        sender.send(hub).unwrap();
    });
    let _kept = wake();
    woken.recv_timeout(PATIENCE).expect("the hub sleeps on")
}

#[test]
fn events_come_in_the_order_of_ids_and_not_of_arrival() {
    let mut hub = Hub::new();
    let ((a, mut first), (b, mut second)) = (hub.local_channel(), hub.local_channel());
    say(&mut second, [3]);
    say(&mut first, [1, 2]);
    drop(first);
    let expected = [
        Connected(a),
        Connected(b),
        Message(a, 1, vec![]),
        Message(a, 2, vec![]),
        Disconnected(a, Disconnect::Quit),
        Message(b, 3, vec![]),
    ];
    assert_eq!(round(&mut hub), expected);
    assert_eq!(round(&mut hub), []);
    let (c, _third) = hub.local_channel();
    assert_eq!(hub.connections().collect::<Vec<_>>(), [b, c]);
    assert_eq!([a, b, c].map(|id| id.get()), [1, 2, 3]);
}

#[test]
fn a_kick_silences_the_connection_at_once_and_makes_its_id_stale() {
    let mut hub = Hub::new();
    let ((a, mut first), (b, mut second)) = (hub.local_channel(), hub.local_channel());
    round(&mut hub);
    say(&mut first, [1, 2]);
    say(&mut second, [3]);
    assert_eq!(next_event(&mut hub), Message(a, 1, vec![]));

    let kick = Disconnect::Kicked("rude".into());
    hub.close(a, kick.clone()).unwrap();
    assert_eq!(hub.close(a, Disconnect::Quit), Err(UnknownConnection(a)));
    assert_eq!(hub.send(a, message(9, b"")), Err(SendError::Closed));
    assert!(hub.channel(a).is_none());
    assert_eq!(
        round(&mut hub),
        [Disconnected(a, kick.clone()), Message(b, 3, vec![])]
    );
    assert_eq!(first.receive(), Err(kick));
}

#[test]
fn closing_an_earlier_connection_skips_nobody() {
    let mut hub = Hub::new();
    let ((a, _first), (b, mut second)) = (hub.local_channel(), hub.local_channel());
    round(&mut hub);
    say(&mut second, [1, 2]);
    assert_eq!(next_event(&mut hub), Message(b, 1, vec![]));
    hub.close(a, Disconnect::Quit).unwrap();
    assert_eq!(
        round(&mut hub),
        [Disconnected(a, Disconnect::Quit), Message(b, 2, vec![])]
    );
}

#[test]
fn a_chatty_connection_cannot_keep_a_round_from_ending() {
    let mut hub = Hub::new().with_messages_per_round(2);
    let ((a, mut chatty), (b, mut quiet)) = (hub.local_channel(), hub.local_channel());
    round(&mut hub);
    say(&mut chatty, 1..=3);
    say(&mut quiet, [9]);
    let empty = |id, packet| Message(id, packet, vec![]);
    assert_eq!(round(&mut hub), [empty(a, 1), empty(a, 2), empty(b, 9)]);
    assert_eq!(round(&mut hub), [empty(a, 3)]);
}

#[test]
fn a_broadcast_passes_over_a_slow_client_and_a_multicast_over_the_rest() {
    let mut hub = Hub::new();
    let limits = Limits::client().max_queued_bytes(20).max_received_bytes(0);
    let (server, _stalled) = local_pair_with(limits);
    let slow = hub.add_channel(server);
    let ((a, mut first), (_, mut second)) = (hub.local_channel(), hub.local_channel());
    round(&mut hub);

    let tile = |x| TileSet { x, y: 0, id: 1 };
    (0..2).for_each(|x| hub.broadcast_packet(&tile(x)).unwrap());
    hub.multicast_packet([slow, a], &tile(2)).unwrap();
    assert_eq!(hub.broadcast(message(0, b"")), Err(SendError::ReservedId));
    hub.flush();
    assert_eq!(round(&mut hub), [Disconnected(slow, Disconnect::TooSlow)]);
    for (client, count) in [(&mut first, 3), (&mut second, 2)] {
        for x in 0..count {
            assert_eq!(client.receive().unwrap().unwrap().decode(), Ok(tile(x)));
        }
        assert_eq!(client.receive(), Ok(None));
    }
}

#[test]
fn a_packet_that_cannot_be_encoded_leaves_nothing_behind() {
    let mut hub = Hub::new();
    let (id, mut client) = hub.local_channel();
    let username = &"x".repeat(70_000);
    let refused = hub.send_packet(
        id,
        &Login {
            protocol: 1,
            username,
        },
    );
    assert!(matches!(refused, Err(SendError::Encode(_))));
    hub.send(id, message(9, b"next")).unwrap();
    hub.flush();
    assert_eq!(client.receive(), Ok(Some(message(9, b"next"))));
}

#[test]
fn a_wait_ends_on_the_waker_a_connection_and_data() {
    let (hub, address) = bound_hub(ListenOptions::new());
    let waker = hub.waker();
    let hub = assert_wakes(hub, || waker.wake());
    let mut client = None;
    let mut hub = assert_wakes(hub, || client = Some(RawClient::connect(address)));
    let id = next_connection(&mut hub);
    // A wait does not sleep in the middle of a round, and may end early.
    assert_eq!(round(&mut hub), []);
    let mut hub = assert_wakes(hub, || client.as_mut().unwrap().write(&frame(9, b"")));
    assert_eq!(next_event(&mut hub), Message(id, 9, vec![]));
}

#[test]
fn a_wait_ends_when_a_delayed_message_is_due() {
    let mut hub = Hub::new();
    let (server, _client) = local_pair_with(Limits::client().ping_interval(Duration::MAX));
    hub.add_channel(Conditioned::new(server, Conditions::new().latency(ms(5))));
    round(&mut hub);
    assert_wakes(hub, || ());
}

#[test]
fn a_wait_does_not_sleep_on_an_unfinished_round() {
    let mut hub = Hub::new();
    let (server, mut client) = local_pair_with(Limits::client().ping_interval(Duration::MAX));
    hub.add_channel(server);
    round(&mut hub);
    say(&mut client, [1, 2]);
    hub.wait(Duration::ZERO);
    next_event(&mut hub);
    assert_wakes(hub, || ());
}

#[test]
fn a_wait_does_not_sleep_on_what_follows_a_connect_or_a_disconnect() {
    let mut hub = Hub::new();
    let limits = Limits::client().ping_interval(Duration::MAX);
    let [(first, leaving), (second, mut talking)] = [(); 2].map(|()| local_pair_with(limits));
    drop(leaving);
    say(&mut talking, [1]);
    let (a, b) = (hub.add_channel(first), hub.add_channel(second));
    for event in [
        Connected(a),
        Connected(b),
        Disconnected(a, Disconnect::Quit),
    ] {
        assert_eq!(next_event(&mut hub), event);
        hub = assert_wakes(hub, || ());
    }
    assert_eq!(round(&mut hub), [Message(b, 1, vec![])]);
}

#[test]
fn stopping_gives_an_event_for_each_connection() {
    let mut hub = Hub::new();
    let ((a, _first), (b, _second)) = (hub.local_channel(), hub.local_channel());
    round(&mut hub);
    hub.stop();
    let stopped = [a, b].map(|id| Disconnected(id, Disconnect::ServerStopped));
    assert_eq!(round(&mut hub), stopped);
}

#[test]
#[expect(clippy::disallowed_methods, reason = "a wait runs on real time")]
fn a_wait_with_nothing_to_do_lasts_to_its_timeout() {
    let start = std::time::Instant::now();
    Hub::new().wait(ms(20));
    assert!(start.elapsed() >= ms(20));
}

#[test]
fn shutting_down_tells_local_delayed_and_remote_clients_alike() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let remote = TcpChannel::connect(address);
    next_connection(&mut hub);
    let (_, local) = hub.local_channel();
    let (server, delayed) = local_pair();
    hub.add_channel(Conditioned::new(server, Conditions::new().latency(ms(10))));
    let world = vec![7; 4_000_000];
    hub.broadcast(message(9, &world)).unwrap();

    let clients: [Box<dyn Channel + Send>; 3] =
        [Box::new(remote), Box::new(local), Box::new(delayed)];
    thread::scope(|scope| {
        for mut client in clients {
            let world = &world;
            scope.spawn(move || {
                assert!(receive(&mut client).unwrap() == *world);
                assert_eq!(receive(&mut client), Err(Disconnect::ServerStopped));
            });
        }
        assert!(hub.shut_down(PATIENCE));
    });
}

#[test]
fn shutting_down_gives_up_on_a_peer_that_never_leaves() {
    let limits = Limits::server().close_timeout(Duration::MAX);
    let (mut hub, address) = bound_hub(ListenOptions::new().limits(limits));
    let mut client = RawClient::connect(address);
    next_connection(&mut hub);
    assert!(!hub.shut_down(ms(20)));
    assert_eq!(client.read_to_close(), (0, 1, "server stopped".into()));
}

#[test]
fn unbinding_keeps_local_listeners_and_detaching_drops_them() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let listener = LocalListener::new();
    let connector = listener.connector();
    let id = hub.attach(listener);
    assert_eq!(hub.local_addrs().collect::<Vec<_>>(), [address]);
    hub.unbind();
    assert_eq!(hub.local_addrs().count(), 0);

    let mut early = connector.connect();
    assert!(hub.detach(id) && !hub.detach(id));
    next_connection(&mut hub);
    assert_eq!(early.receive(), Ok(None));
    assert_eq!(
        connector.connect().receive(),
        Err(Disconnect::ServerStopped)
    );
}
