//! The state machine on literal bytes and virtual time.

use std::time::Duration;

use tilewire_channel::{Disconnect, Limits, Protocol, SendError};

use crate::harness::{fragment, frame, message, ms, take_outgoing};

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn server() -> Protocol {
    Protocol::new(Limits::server())
}

fn protocol_error(text: &str) -> Disconnect {
    Disconnect::ProtocolError(text.into())
}

/// Answers the ping that is outgoing.
fn pong(protocol: &mut Protocol) {
    let mut bytes = take_outgoing(protocol);
    assert_eq!((&bytes[..5], bytes.len()), (&[0, 11, 0, 0, 1][..], 13));
    bytes[4] = 2;
    protocol.feed(&bytes);
}

#[test]
fn each_reason_has_its_documented_code_and_text() {
    let text = || String::from("why");
    let (server_version, client) = (2, -1);
    let cases = [
        (Disconnect::Quit, "quit"),
        (Disconnect::ServerStopped, "server stopped"),
        (Disconnect::Kicked(text()), "why"),
        (
            Disconnect::VersionMismatch {
                server: server_version,
                client,
            },
            "server 2, client -1",
        ),
        (Disconnect::ServerFull, "server full"),
        (Disconnect::Refused(text()), "why"),
        (Disconnect::TimedOut, "timed out"),
        (Disconnect::TooSlow, "too slow"),
        (Disconnect::ProtocolError(text()), "why"),
        (Disconnect::ConnectionLost(text()), "why"),
        (
            Disconnect::Other {
                code: 10,
                text: text(),
            },
            "why",
        ),
    ];
    for (code, (reason, text)) in (0..).zip(cases) {
        let bytes = frame(
            0,
            &[&[0, 0, code, 0, text.len() as u8], text.as_bytes()].concat(),
        );
        let (mut closing, mut peer) = (server(), server());
        closing.close(reason.clone());
        assert_eq!(closing.outgoing(), bytes);
        peer.feed(&bytes);
        assert_eq!(peer.receive(), Err(reason));
        assert!(peer.is_finished());
    }
}

#[test]
fn a_close_text_is_cut_to_fit_between_characters() {
    let (mut closing, mut peer) = (server(), server());
    closing.close(Disconnect::Kicked("€".repeat(30_000)));
    peer.feed(closing.outgoing());
    let cut = Err(Disconnect::Kicked("€".repeat(1024 / 3)));
    assert_eq!(peer.receive(), cut);

    let mut peer = server();
    let text = "€".repeat(20_000);
    peer.feed(&frame(
        0,
        &[&[0, 0, 2], &60_000_u16.to_be_bytes()[..], text.as_bytes()].concat(),
    ));
    assert_eq!(peer.receive(), cut);
}

#[test]
fn what_comes_in_is_limited_apart_from_what_goes_out() {
    let mut protocol = Protocol::new(Limits::server().max_incoming_message_bytes(10));
    assert_eq!(protocol.send(message(9, &[0; 100_000])), Ok(()));
    protocol.feed(&[frame(9, &[0; 10]), frame(9, &[0; 11])].concat());
    assert_eq!(protocol.receive(), Ok(Some(message(9, &[0; 10]))));
    let cause = "a message of 11 bytes is too large: the limit is 10";
    assert_eq!(
        protocol.receive(),
        Err(Disconnect::ProtocolError(cause.into()))
    );
}

#[test]
fn one_byte_past_a_frame_is_fragmented() {
    let payload = [7; 65_534];
    let mut protocol = server();
    protocol.send(message(9, &payload[1..])).unwrap();
    protocol.send(message(9, &payload)).unwrap();
    assert_eq!(protocol.outgoing(), [0; 0]);
    protocol.flush();
    let expected = [
        frame(9, &payload[1..]),
        fragment(9, 65_534, &payload[..65_526]),
        fragment(9, 65_534, &payload[..8]),
    ];
    assert!(protocol.outgoing() == expected.concat());
}

#[test]
fn the_default_message_limit_is_16_mib() {
    let payload = vec![1; (16 << 20) + 1];
    let (mut sender, mut receiver) = (server(), server());
    let (bytes, max) = (payload.len(), 16 << 20);
    assert_eq!(
        sender.send(message(9, &payload)),
        Err(SendError::TooLarge { bytes, max })
    );
    sender.send(message(9, &payload[1..])).unwrap();
    sender.flush();
    receiver.feed(sender.outgoing());
    assert!(receiver.receive() == Ok(Some(message(9, &payload[1..]))));
}

#[test]
fn a_message_that_could_never_be_queued_is_not_the_peers_fault() {
    let mut protocol = Protocol::new(Limits::server().max_queued_bytes(100));
    let refused = protocol.send(message(9, &[0; 97]));
    assert_eq!(
        refused,
        Err(SendError::TooLarge {
            bytes: 101,
            max: 100
        })
    );
    assert_eq!(protocol.send(message(9, &[0; 96])), Ok(()));
}

#[test]
fn pings_are_echoed_and_unknown_kinds_skipped_even_between_fragments() {
    let mut protocol = server();
    protocol.feed(&fragment(9, 4, b"ab"));
    protocol.feed(&frame(0, b"\x01token"));
    protocol.feed(&frame(0, b"\xc8from the future"));
    protocol.feed(&frame(0, b"\x02nobody asked"));
    protocol.feed(&fragment(9, 4, b"cd"));
    assert_eq!(protocol.outgoing(), frame(0, b"\x02token"));
    assert_eq!(protocol.receive(), Ok(Some(message(9, b"abcd"))));
    assert_eq!(protocol.receive(), Ok(None));
}

#[test]
fn a_malformed_frame_closes_at_once_and_tells_the_peer_why() {
    let begun = |next: Vec<u8>| [fragment(9, 4, b"ab"), next].concat();
    let between = "packet 8 came between the fragments of another message";
    let cases = [
        (vec![0, 0], "frame length 0 leaves no room for a packet id"),
        (vec![0, 1], "frame length 1 leaves no room for a packet id"),
        (frame(0, b""), "malformed control frame"),
        (frame(0, b"\0\0\0"), "malformed close frame"),
        (frame(0, b"\0\0\0\0\0extra"), "malformed close frame"),
        (frame(0, b"\0\0\0\0\x01\xff"), "malformed close frame"),
        (frame(0, b"\x03\0\x09"), "malformed fragment frame"),
        (fragment(0, 1, b"a"), "malformed fragment frame"),
        (fragment(9, 1, b""), "malformed fragment frame"),
        (begun(frame(8, b"")), between),
        (begun(fragment(8, 4, b"cd")), between),
        (
            begun(fragment(9, 4, b"cde")),
            "fragments hold more than the 4 bytes that they declare",
        ),
        (
            fragment(9, u32::MAX, b"a"),
            "a message of 4294967295 bytes is too large: the limit is 16777216",
        ),
    ];
    for (bytes, text) in cases {
        let (mut protocol, mut peer) = (server(), server());
        protocol.feed(&[frame(5, b"before"), bytes, frame(6, b"after")].concat());
        assert_eq!(protocol.receive(), Ok(Some(message(5, b"before"))));
        assert_eq!(protocol.receive(), Err(protocol_error(text)));
        peer.feed(protocol.outgoing());
        assert_eq!(peer.receive(), Err(protocol_error(text)));
    }
}

#[test]
fn a_small_message_limit_holds_for_whole_frames_too() {
    let mut protocol = Protocol::new(Limits::server().max_message_bytes(3));
    protocol.feed(&frame(9, b"four"));
    let text = "a message of 4 bytes is too large: the limit is 3";
    assert_eq!(protocol.receive(), Err(protocol_error(text)));
}

#[test]
fn a_stream_that_ends_anywhere_inside_a_message_is_truncated() {
    let bytes = [fragment(9, 4, b"ab"), fragment(9, 4, b"cd")].concat();
    for end in 0..bytes.len() {
        let mut protocol = server();
        protocol.feed(&bytes[..end]);
        protocol.feed_end();
        match protocol.receive() {
            Err(Disconnect::ConnectionLost(_)) => assert_eq!(end, 0),
            Err(Disconnect::ProtocolError(text)) => assert!(text.starts_with("truncated")),
            other => panic!("{other:?} after {end} bytes"),
        }
    }
}

#[test]
fn a_close_may_cut_a_fragmented_message_short() {
    let mut protocol = server();
    protocol.feed(
        &[
            fragment(9, 4, b"ab"),
            frame(0, &[0, 0, 7, 0, 0]),
            vec![0, 9],
        ]
        .concat(),
    );
    assert_eq!(protocol.receive(), Err(Disconnect::TooSlow));
}

#[test]
fn silence_times_out_after_30_seconds_from_any_origin() {
    let origin = seconds(1_000_000);
    let mut protocol = server();
    protocol.poll(origin);
    protocol.poll(origin + ms(29_999));
    assert!(!protocol.is_closed());
    assert_eq!(protocol.next_deadline(), Some(origin + seconds(30)));
    protocol.poll(origin + seconds(30));
    assert_eq!(protocol.receive(), Err(Disconnect::TimedOut));
}

#[test]
fn a_peer_that_only_answers_pings_stays_for_an_hour() {
    let mut protocol = server();
    for second in 0..3600 {
        assert_eq!(protocol.next_deadline(), Some(seconds(second)));
        protocol.poll(seconds(second));
        pong(&mut protocol);
        protocol.poll(seconds(second) + ms(40));
    }
    assert_eq!(protocol.receive(), Ok(None));
    let stats = protocol.stats();
    assert_eq!((stats.round_trip, stats.jitter), (Some(ms(40)), ms(0)));
    assert_eq!(
        (stats.bytes_sent, stats.bytes_received),
        (3600 * 13, 3600 * 13)
    );
}

#[test]
fn a_silent_peer_stays_while_it_takes_a_backlog_and_not_while_it_takes_pings() {
    for (stops_reading_at, times_out_at) in [(50, 50 + 30), (1000, 98 + 30)] {
        let mut protocol = server();
        (0..100).for_each(|_| protocol.send(message(9, &[0; 9_996])).unwrap());
        protocol.flush();
        let timed_out = (0..1000).find(|&second| {
            protocol.poll(seconds(second));
            if second < stops_reading_at {
                protocol.consume_outgoing(protocol.outgoing().len().min(10_200));
            }
            protocol.is_closed()
        });
        assert_eq!(timed_out, Some(times_out_at));
        assert_eq!(protocol.receive(), Err(Disconnect::TimedOut));
    }
}

#[test]
fn one_slow_pong_counts_only_as_jitter_and_a_false_one_is_ignored() {
    let mut protocol = server();
    for (second, delay) in [(0, 80), (1, 160)] {
        protocol.poll(seconds(second));
        protocol.feed(&frame(0, b"\x02a guess!"));
        protocol.poll(seconds(second) + ms(1));
        pong(&mut protocol);
        protocol.poll(seconds(second) + ms(delay));
    }
    let stats = protocol.stats();
    assert_eq!((stats.round_trip, stats.jitter), (Some(ms(80)), ms(20)));
}

/// Feeds a piece each second, and returns the second in which the link timed out.
fn trickle<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Option<u64> {
    let mut protocol = server();
    (0..).zip(pieces).find_map(|(second, piece)| {
        protocol.feed(piece);
        protocol.poll(seconds(second));
        let reason = protocol.receive().err()?;
        assert_eq!(reason, Disconnect::TimedOut);
        Some(second)
    })
}

#[test]
fn a_dripping_frame_runs_out_of_time_and_a_slow_honest_one_does_not() {
    let bytes = frame(9, &[0; 65_533]);
    assert_eq!(trickle(bytes.chunks(1)), Some(16));
    assert_eq!(trickle(bytes.repeat(3).chunks(500)), None);
}

#[test]
fn neither_pings_nor_a_fast_start_keep_an_abandoned_message_alive() {
    let (start, ping) = (fragment(9, 1 << 20, &[0; 60_000]), frame(0, &[1; 1000]));
    let pieces = [&start[..]; 10].into_iter().chain([&ping[..]; 100]);
    assert_eq!(trickle(pieces), Some(9 + 15));
}

#[test]
fn a_full_inbox_pauses_input_and_the_peers_deadlines() {
    let mut protocol = Protocol::new(Limits::server().max_received_bytes(100));
    protocol.poll(seconds(0));
    protocol.feed(&[frame(9, &[0; 200]), vec![0, 9]].concat());
    assert!(!protocol.wants_input());
    protocol.poll(seconds(100));
    assert_eq!(protocol.receive(), Ok(Some(message(9, &[0; 200]))));
    assert!(protocol.wants_input());
    protocol.poll(seconds(200));
    assert_eq!(protocol.receive(), Ok(None));
    protocol.poll(seconds(215));
    assert_eq!(protocol.receive(), Err(Disconnect::TimedOut));
}

#[test]
fn the_packet_rate_allows_its_burst_and_its_rate_and_no_more() {
    for flood in [frame(9, b""), frame(0, b"\x01"), frame(0, b"\xff")] {
        let mut protocol = Protocol::new(Limits::server().packet_rate(10, 50));
        protocol.poll(seconds(0));
        protocol.poll(seconds(20));
        protocol.feed(&flood.repeat(50));
        for second in 21..100 {
            protocol.poll(seconds(second));
            protocol.feed(&flood.repeat(10));
        }
        assert!(!protocol.is_closed());
        protocol.feed(&flood);
        let reason = (0..1000).find_map(|_| protocol.receive().err());
        assert_eq!(
            reason,
            Some(protocol_error("more than 10 packets a second"))
        );
    }
}

#[test]
fn the_packet_rate_can_be_turned_off() {
    let flood = frame(0, b"\xff").repeat(20_001);
    for (limits, is_closed) in [
        (Limits::server(), true),
        (Limits::server().no_packet_rate(), false),
    ] {
        let mut protocol = Protocol::new(limits);
        protocol.feed(&flood);
        assert_eq!(protocol.is_closed(), is_closed);
    }
}

#[test]
fn a_peer_that_pings_and_never_reads_is_too_slow() {
    let mut protocol = Protocol::new(Limits::server().max_queued_bytes(10_000));
    protocol.feed(&frame(0, &[1; 1000]).repeat(20));
    assert_eq!(protocol.receive(), Err(Disconnect::TooSlow));
    assert!(protocol.queued_bytes() < 100);
}

#[test]
fn too_slow_finishes_the_begun_frame_and_drops_the_rest() {
    for written in 0..=30 {
        let mut sender = Protocol::new(Limits::server().max_queued_bytes(100));
        (0..5).for_each(|_| sender.send(message(9, b"sixsix")).unwrap());
        sender.flush();
        let mut receiver = server();
        for count in [written / 2, written - written / 2] {
            receiver.feed(&sender.outgoing()[..count]);
            sender.consume_outgoing(count);
        }
        assert_eq!(
            sender.send(message(9, &[0; 90])),
            Err(SendError::QueueFull { max: 100 })
        );
        receiver.feed(sender.outgoing());
        for _ in 0..written.div_ceil(10) {
            assert_eq!(receiver.receive(), Ok(Some(message(9, b"sixsix"))));
        }
        assert_eq!(receiver.receive(), Err(Disconnect::TooSlow));
    }
}

#[test]
fn a_close_waits_for_the_peers_end_but_only_ten_seconds() {
    let closed = || {
        let mut protocol = server();
        protocol.close(Disconnect::ServerFull);
        take_outgoing(&mut protocol);
        protocol.poll(seconds(5));
        protocol.feed(&frame(9, b"ignored"));
        protocol.poll(ms(14_999));
        assert!(!protocol.is_finished());
        protocol
    };
    let (mut answered, mut ignored) = (closed(), closed());
    answered.feed_end();
    ignored.poll(seconds(15));
    for mut protocol in [answered, ignored] {
        assert!(protocol.is_finished());
        assert_eq!(protocol.next_deadline(), None);
        assert_eq!(protocol.receive(), Err(Disconnect::ServerFull));
    }
}
