use std::thread;
use std::time::Duration;

use tilewire_channel::{
    Channel, Disconnect, Hub, Limits, LocalListener, local_pair, local_pair_with,
};

use crate::harness::{PATIENCE, Seen, message, receive, round};

#[test]
fn a_message_arrives_with_the_flush_and_not_before() {
    let (mut server, mut client) = local_pair();
    client.send(message(9, b"hi")).unwrap();
    client.poll(Duration::ZERO);
    assert_eq!(server.receive(), Ok(None));
    client.flush();
    assert_eq!(server.receive(), Ok(Some(message(9, b"hi"))));
}

#[test]
fn a_backlog_past_the_receive_cap_needs_no_poll_and_outlives_its_sender() {
    let (mut server, mut client) = local_pair_with(Limits::client().max_received_bytes(10));
    (0..20).for_each(|n| server.send(message(9, &[n; 100_000])).unwrap());
    drop(server);
    (0..20).for_each(|n| assert!(client.receive() == Ok(Some(message(9, &[n; 100_000])))));
    assert_eq!(client.receive(), Err(Disconnect::Quit));
}

#[test]
fn a_local_channel_never_times_out() {
    let (mut server, mut paused) = local_pair();
    paused.relay_pings();
    (0..1000).for_each(|hour| server.poll(Duration::from_secs(hour * 3600)));
    assert_eq!(server.receive(), Ok(None));
}

#[test]
fn the_round_trip_is_zero() {
    let (mut server, _client) = local_pair();
    server.poll(Duration::from_secs(5));
    assert_eq!(server.stats().round_trip, Some(Duration::ZERO));
}

#[test]
fn a_client_joins_a_hub_that_sleeps_on_another_thread() {
    let listener = LocalListener::new();
    let connector = listener.connector();
    let mut hub = Hub::new();
    hub.attach(listener);
    let server = thread::spawn(move || {
        loop {
            hub.wait(2 * PATIENCE);
            for event in round(&mut hub) {
                if let Seen::Message(id, packet, payload) = event {
                    return hub.send(id, message(packet, &payload)).unwrap();
                }
            }
        }
    });
    let mut client = connector.connect();
    client.send(message(9, b"echo")).unwrap();
    client.flush();
    assert_eq!(receive(&mut client).unwrap(), b"echo");
    assert_eq!(receive(&mut client), Err(Disconnect::ServerStopped));
    server.join().unwrap();
    assert_eq!(
        connector.connect().receive(),
        Err(Disconnect::ServerStopped)
    );
}

#[test]
fn a_client_that_was_never_accepted_learns_that_the_server_stopped() {
    let listener = LocalListener::new();
    let mut client = listener.connector().connect();
    drop(listener);
    assert_eq!(client.receive(), Err(Disconnect::ServerStopped));
}
