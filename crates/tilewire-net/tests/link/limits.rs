//! What one peer may cost a listener and its other players, over QUIC and over TLS.

use std::net::UdpSocket;
use std::thread;

use tilewire_channel::{
    Channel, Disconnect, Frame, Limits, LinkKind, ListenOptions, PacketId, SendOptions,
};
use tilewire_net::{SecureChannel, SecureListener};

use crate::harness::{
    Accepted, PATIENCE, accept, connect, eventually, listen, message, receive, send, talk,
};
use crate::relay::{Relay, UDP_ONLY, bind_both, is_retry};

const LINKS: [LinkKind; 2] = [LinkKind::Quic, LinkKind::Tls];
const FLOODS: [(LinkKind, SendOptions); 3] = [
    (LinkKind::Quic, SendOptions::RELIABLE),
    (LinkKind::Quic, SendOptions::UNRELIABLE),
    (LinkKind::Tls, SendOptions::RELIABLE),
];

/// A client and the server's end. A busy machine that falls back to TLS gets more tries.
fn join(listener: &mut SecureListener, link: LinkKind) -> (SecureChannel, Accepted) {
    eventually(|| {
        let client = connect(listener.local_addr(), link == LinkKind::Quic);
        let server = accept(listener);
        (server.stats().link == link).then_some((client, server))
    })
}

/// Sends `count` messages, unless many are still waiting or the link has ended.
fn burst(client: &mut SecureChannel, message: Frame<'_>, options: SendOptions, count: usize) {
    if client.queued_bytes() < 100_000 {
        (0..count).for_each(|_| drop(client.send_with(message, options)));
        client.flush();
    }
}

/// Receives all that has come, and gives the reason if the link has ended.
fn drain(channel: &mut dyn Channel) -> Option<Disconnect> {
    loop {
        match channel.receive() {
            Ok(Some(_)) => {}
            other => return other.err(),
        }
    }
}

#[test]
fn a_quiet_player_is_served_all_through_a_flood() {
    for (link, options) in FLOODS {
        let mut listener = listen(ListenOptions::new().limits(Limits::server().no_packet_rate()));
        let (mut flooder, mut flooded) = join(&mut listener, link);
        let (mut client, mut server) = join(&mut listener, link);
        let mut flood = || {
            burst(&mut flooder, message(&[0; 20]), options, 1000);
            assert_eq!(drain(&mut flooded), None);
            flooded.stats().messages_received
        };
        eventually(|| (flood() > 1000).then_some(()));
        let before = flood();
        let player = thread::spawn(move || (0..10).for_each(|_| talk(&mut client, &mut server)));
        while !player.is_finished() {
            flood();
        }
        player.join().unwrap();
        eventually(|| (flood() > before).then_some(()));
    }
}

#[test]
fn a_flood_is_closed_with_its_reason_and_its_neighbour_stays() {
    let reason = Disconnect::ProtocolError("more than 10 packets a second".into());
    for (link, options) in FLOODS {
        let limits = Limits::server().packet_rate(10, 100);
        let mut listener = listen(ListenOptions::new().limits(limits));
        let (mut flooder, mut flooded) = join(&mut listener, link);
        let (mut client, mut server) = join(&mut listener, link);
        let told = eventually(|| {
            burst(&mut flooder, message(b""), options, 200);
            drain(&mut flooder)
        });
        assert_eq!(told, reason);
        assert_eq!(drain(&mut flooded), Some(reason.clone()));
        talk(&mut client, &mut server);
    }
}

fn with_a_budget_of_a_megabyte() -> ListenOptions {
    ListenOptions::new()
        .limits(Limits::server().max_incoming_message_bytes(500_000))
        .max_total_incoming_bytes(1_000_000)
}

#[test]
fn past_the_budget_the_connection_that_holds_the_most_is_dropped() {
    let cause = "the server has no memory left for what this connection sent";
    for link in LINKS {
        let mut listener = listen(with_a_budget_of_a_megabyte());
        let (mut client, mut server) = join(&mut listener, link);
        let (mut hoarder, mut hoarded) = join(&mut listener, link);
        // It pings, and never reads the pongs.
        hoarder.relay_pings();
        let ping = Frame::new(PacketId::CONTROL, &[1; 60_000]);
        let reason = eventually(|| {
            burst(&mut hoarder, ping, SendOptions::RELIABLE, 2);
            drain(&mut hoarded)
        });
        assert_eq!(reason, Disconnect::ProtocolError(cause.into()), "{link}");
        talk(&mut client, &mut server);
    }
}

#[test]
fn those_who_outpace_the_game_are_paused_and_not_dropped() {
    for link in LINKS {
        let mut listener = listen(with_a_budget_of_a_megabyte());
        let mut pairs = [(); 4].map(|()| join(&mut listener, link));
        for (client, _) in &mut pairs {
            (0..30).for_each(|_| send(client, &[0; 10_000]));
        }
        for (_, server) in &pairs {
            eventually(|| (server.stats().bytes_received > 45_000).then_some(()));
        }
        for (_, server) in &mut pairs {
            assert!(server.stats().bytes_received < 250_000, "{link}");
            (0..30).for_each(|_| assert_eq!(receive(server).unwrap().len(), 10_000));
        }
    }
}

#[test]
fn past_the_budget_for_sending_the_longest_queue_is_dropped() {
    for link in LINKS {
        let limits = Limits::server().max_queued_bytes(20_000);
        let mut listener = listen(
            ListenOptions::new()
                .limits(limits)
                .max_total_queued_bytes(0),
        );
        let mut pairs = [(); 3].map(|()| join(&mut listener, link));
        // What is not flushed stays in the queue, whatever the system's buffers would take.
        for ((client, server), bytes) in pairs.iter_mut().zip([15_000, 19_000, 15_000]) {
            server.send(message(&vec![0; bytes])).unwrap();
            send(client, b"a turn");
        }
        let [first, (_, longest), last] = &mut pairs;
        assert_eq!(eventually(|| drain(longest)), Disconnect::TooSlow);
        for (client, server) in [first, last] {
            server.flush();
            assert_eq!(receive(client).unwrap().len(), 15_000);
        }
    }
}

#[test]
fn first_packets_whose_retry_is_never_answered_leave_the_cap_unspent() {
    let (_tcp, decoy) = bind_both();
    let _dialling = connect(decoy.local_addr().unwrap(), true);
    let (mut initial, mut answer) = ([0; 1500], [0; 1500]);
    decoy.set_read_timeout(Some(PATIENCE)).unwrap();
    let length = decoy.recv(&mut initial).unwrap();

    let options = ListenOptions::new().max_per_address(1);
    let mut listener = listen(options.exempt_loopback(false));
    let address = listener.local_addr();
    let _unproved = [(); 20].map(|()| {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.send_to(&initial[..length], address).unwrap();
        socket.recv(&mut answer).unwrap();
        assert!(is_retry(&answer));
        socket
    });

    let relays = [(); 2].map(|()| Relay::start(address, UDP_ONLY));
    let mut inside = (connect(relays[0].address, true), accept(&mut listener));
    talk(&mut inside.0, &mut inside.1);
    let full = Disconnect::Refused("too many connections from 127.0.0.1: the limit is 1".into());
    assert_eq!(receive(&mut connect(relays[1].address, true)), Err(full));
}
