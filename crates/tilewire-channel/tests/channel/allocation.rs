use allocation_counter::measure;
use tilewire_channel::{
    Channel, Conditioned, Conditions, Hub, Limits, ListenOptions, Protocol, TcpChannel, local_pair,
};
use tilewire_codec::TileSet;

use crate::harness::{
    bound_hub, eventually, fragment, message, ms, next_connection, next_event, receive,
};

const TILE: TileSet = TileSet { x: 1, y: 2, id: 3 };

#[test]
fn a_steady_tick_allocates_nothing() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let mut remote = TcpChannel::connect(address);
    next_connection(&mut hub);
    // However late the network threads run, both ends have received before the count starts.
    remote.send_packet(&TILE).unwrap();
    remote.flush();
    next_event(&mut hub);
    hub.broadcast_packet(&TILE).unwrap();
    hub.flush();
    receive(&mut remote).unwrap();
    let (_, mut local) = hub.local_channel();
    let (server, delayed) = local_pair();
    hub.add_channel(server);
    let mut delayed = Conditioned::new(delayed, Conditions::new().latency(ms(30)));

    let mut buffer = Vec::new();
    let mut tick = |number: u64| {
        hub.poll(ms(number * 10));
        while hub.receive(&mut buffer).is_some() {}
        (0..20).for_each(|_| hub.broadcast_packet(&TILE).unwrap());
        hub.flush();
        for client in [&mut remote as &mut dyn Channel, &mut local, &mut delayed] {
            client.poll(ms(number * 10));
            while client.receive().unwrap().is_some() {}
            client.send_packet(&TILE).unwrap();
            client.flush();
        }
        // A network thread that falls far behind would make a backlog, which is no steady state.
        if number % 20 == 19 {
            let sent = 1 + (number + 1) * 20;
            eventually(|| (remote.stats().messages_received == sent).then_some(()));
        }
    };
    (0..500).for_each(&mut tick);
    assert_eq!(measure(|| (500..800).for_each(tick)).count_total, 0);
}

#[test]
fn a_declared_size_allocates_nothing() {
    let mut protocol = Protocol::new(Limits::server());
    let first = fragment(9, 16 << 20, b"x");
    assert!(measure(|| protocol.feed(&first)).bytes_total < 1000);
    assert!(!protocol.is_closed());
}

#[test]
fn the_memory_of_a_large_message_is_given_back() {
    let mut hub = Hub::new();
    let (id, mut client) = hub.local_channel();
    let world = vec![0; 8 << 20];
    let kept = measure(|| {
        hub.send(id, message(9, &world)).unwrap();
        hub.flush();
        assert!(client.receive() == Ok(Some(message(9, &world))));
        (0..2).for_each(|_| assert_eq!(client.receive(), Ok(None)));
    });
    assert!(kept.bytes_current < 1 << 20, "{kept:?}");
}
