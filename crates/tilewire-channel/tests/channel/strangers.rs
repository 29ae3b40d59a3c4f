//! What peers can make a listener hold: on probation, and under its budget.

use std::io::Write;
use std::time::Duration;

use tilewire_channel::{
    Channel, Disconnect, Limits, ListenOptions, Listener, TcpChannel, TcpListener,
};

use crate::harness::Seen::{Connected, Disconnected, Message};
use crate::harness::{
    RawClient, bound_hub, eventually, fragment, frame, message, next_connection, next_event,
    receive, round,
};

fn on_probation() -> ListenOptions {
    ListenOptions::new().probation(true)
}

#[test]
fn what_follows_the_first_bytes_waits_for_the_admission_and_nothing_is_lost() {
    let (mut hub, address) = bound_hub(on_probation());
    let mut client = RawClient::connect(address);
    let id = next_connection(&mut hub);
    client.write(&[frame(1, b"login"), frame(9, &[7; 20_000])].concat());
    assert_eq!(next_event(&mut hub), Message(id, 1, b"login".into()));
    eventually(|| (hub.channel(id)?.stats().bytes_received == 8192).then_some(()));
    assert_eq!(round(&mut hub), []);
    hub.admit(id);
    assert_eq!(next_event(&mut hub), Message(id, 9, vec![7; 20_000]));
}

#[test]
fn silent_strangers_hold_few_sockets_and_make_room_for_a_newcomer() {
    let (mut hub, address) = bound_hub(on_probation());
    let mut silent: Vec<_> = (0..300).map(|_| RawClient::connect(address)).collect();
    let mut newcomer = TcpChannel::connect(address);
    newcomer.send(message(1, b"login")).unwrap();
    newcomer.flush();
    let id = eventually(|| {
        round(&mut hub).into_iter().find_map(|event| match event {
            Message(id, ..) => Some(id),
            _ => None,
        })
    });
    round(&mut hub);
    assert_eq!(hub.connections().len(), 256);
    hub.admit(id);
    hub.send(id, message(3, b"welcome")).unwrap();
    hub.flush();
    assert_eq!(receive(&mut newcomer).unwrap(), b"welcome");
    assert_eq!(silent[0].read_to_close().1, 6);
}

#[test]
fn a_crowd_larger_than_the_probation_all_gets_in() {
    let (mut hub, address) = bound_hub(on_probation());
    let _clients: Vec<_> = (0..300)
        .map(|_| {
            let mut client = RawClient::connect(address);
            client.write(&frame(1, b"login"));
            client
        })
        .collect();
    for _ in 0..300 {
        loop {
            match next_event(&mut hub) {
                Connected(_) => {}
                Message(id, ..) => break hub.admit(id),
                ended => panic!("{ended:?}"),
            }
        }
    }
}

#[test]
fn strangers_who_came_and_went_do_not_pile_up_while_nobody_accepts() {
    let mut listener = TcpListener::bind_with("127.0.0.1:0", on_probation()).unwrap();
    for _ in 0..400 {
        let mut client = RawClient::connect(listener.local_addr());
        client.write(&frame(9, &[0; 8000]));
        client.0.shutdown(std::net::Shutdown::Write).unwrap();
        client.read_to_close();
    }
    assert_eq!(std::iter::from_fn(|| listener.accept()).count(), 256);
}

fn with_a_budget_of_a_megabyte() -> ListenOptions {
    let limits = Limits::server().max_incoming_message_bytes(500_000);
    let limits = limits.frame_deadline(Duration::MAX, 1);
    ListenOptions::new()
        .limits(limits)
        .max_total_incoming_bytes(1_000_000)
}

#[test]
fn past_the_budget_the_connection_that_holds_the_most_is_dropped() {
    let (mut hub, address) = bound_hub(with_a_budget_of_a_megabyte());
    let clients = [6, 8, 5, 2].map(|fragments| {
        let mut client = RawClient::connect(address);
        let id = next_connection(&mut hub);
        let bytes = fragment(9, 500_000, &[0; 50_000]).repeat(fragments);
        client.write(&bytes);
        eventually(|| {
            (hub.channel(id)?.stats().bytes_received == bytes.len() as u64).then_some(())
        });
        (id, client)
    });
    let cause = "the server has no memory left for what this connection sent";
    assert_eq!(
        next_event(&mut hub),
        Disconnected(clients[1].0, Disconnect::ProtocolError(cause.into()))
    );
    assert_eq!((round(&mut hub), hub.connections().len()), (vec![], 3));
}

#[test]
fn pongs_that_are_never_read_count_against_the_budget() {
    let (mut hub, address) = bound_hub(with_a_budget_of_a_megabyte());
    let mut client = RawClient::connect(address);
    let id = next_connection(&mut hub);
    let ping = frame(0, &[1; 60_000]);
    assert!((0..1000).any(|_| client.0.write_all(&ping).is_err()));
    assert!(
        matches!(next_event(&mut hub), Disconnected(ended, Disconnect::ProtocolError(_)) if ended == id)
    );
}

#[test]
fn those_who_outpace_the_game_are_paused_and_not_dropped() {
    let (mut hub, address) = bound_hub(with_a_budget_of_a_megabyte());
    let mut clients = [(); 4].map(|()| (TcpChannel::connect(address), next_connection(&mut hub)));
    for (client, _) in &mut clients {
        (0..100).for_each(|_| client.send(message(9, &[0; 10_000])).unwrap());
        client.flush();
    }
    for (_, id) in &clients {
        eventually(|| (hub.channel(*id)?.stats().bytes_received > 60_000).then_some(()));
    }
    (0..400).for_each(|_| assert!(matches!(next_event(&mut hub), Message(..))));
}

#[test]
fn past_the_budget_for_sending_the_longest_queue_is_dropped() {
    let limits = Limits::server().max_queued_bytes(20 << 20);
    let (mut hub, address) = bound_hub(
        ListenOptions::new()
            .limits(limits)
            .max_total_queued_bytes(0),
    );
    let clients = [(); 3].map(|()| (RawClient::connect(address), next_connection(&mut hub)));
    let megabyte = vec![0; 1 << 20];
    for ((_, id), megabytes) in clients.iter().zip([15, 19, 15]) {
        (0..megabytes).for_each(|_| hub.send(*id, message(9, &megabyte)).unwrap());
    }
    hub.flush();
    assert_eq!(
        next_event(&mut hub),
        Disconnected(clients[1].1, Disconnect::TooSlow)
    );
}
