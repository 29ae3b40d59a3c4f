use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Wake;
use std::time::Duration;

use tilewire_codec::{Frame, Login, PacketId};

use super::pair::{Message, Pair};
use crate::channel::Channel;
use crate::disconnect::Disconnect;
use crate::limits::Limits;
use crate::local::local_pair;
use crate::protocol::{PING, PONG};
use crate::send::SendError;

type Connect<'a> = &'a mut dyn FnMut(Limits) -> Pair;
type Check = (&'static str, fn(Connect<'_>));

macro_rules! named {
    ($($check:ident),* $(,)?) => { &[$((stringify!($check), $check)),*] };
}

pub(super) const ALL: &[Check] = named![
    messages_of_every_size_arrive_whole_and_in_order,
    a_typed_packet_arrives,
    an_unreliable_message_arrives_if_it_is_repeated,
    an_unreliable_message_that_fits_no_datagram_goes_reliably,
    a_refused_message_leaves_the_link_usable,
    every_reason_arrives_after_all_that_was_sent,
    a_closed_end_receives_and_sends_no_more,
    a_reason_arrives_behind_a_backlog_despite_unread_input,
    dropping_a_channel_quits,
    both_ends_may_close_at_once,
    a_receiver_that_stops_is_closed_as_too_slow,
    a_sender_can_pace_itself_by_its_queued_bytes,
    stats_count_the_traffic_and_time_a_ping,
    the_waker_announces_messages_and_the_end,
    relayed_pings_are_the_callers,
];

fn messages_of_every_size_arrive_whole_and_in_order(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    let large = [65_533, 65_534, 0, 131_052, 131_053, 1, 3_000_000];
    let sizes = (0..300).chain(large);
    let mut messages: Vec<_> = (1..)
        .zip(sizes)
        .map(|(id, n)| Message::new(id, n))
        .collect();
    messages.push(Message::new(u16::MAX, 2));
    pair.send_all(&messages);
    pair.sender.flush();
    pair.expect_all(&messages);
    assert_eq!(pair.receiver.receive(), Ok(None));
}

fn a_typed_packet_arrives(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    let login = Login {
        protocol: 1,
        username: "Zoë",
    };
    assert_eq!(pair.sender.send_packet(&login), Ok(()));
    pair.sender.flush();
    let message = pair.receive().expect("the link is open");
    assert_eq!(message.frame().decode(), Ok(login));
}

fn an_unreliable_message_arrives_if_it_is_repeated(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    pair.wait_until("the link", |pair| pair.sender.stats().round_trip.is_some());
    let max = pair.sender.max_unreliable_bytes();
    for message in [Message::new(1, 0), Message::new(2, max.unwrap_or(1000))] {
        let came_as_datagram = pair.wait_for("an unreliable message", |pair| {
            assert_eq!(pair.sender.send_unreliable(message.frame()), Ok(()));
            pair.sender.flush();
            while let Some((received, options)) =
                pair.receiver.receive_with().expect("the link is open")
            {
                if received == message.frame() {
                    return Some(options.is_unreliable());
                }
            }
            None
        });
        assert_eq!(came_as_datagram, max.is_some());
    }
    let refused = pair
        .sender
        .send_unreliable(Frame::new(PacketId::CONTROL, &[PING]));
    assert_eq!(refused, Err(SendError::ReservedId));
}

fn an_unreliable_message_that_fits_no_datagram_goes_reliably(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    pair.wait_until("the link", |pair| pair.sender.stats().round_trip.is_some());
    let bytes = pair.sender.max_unreliable_bytes().map_or(0, |max| max + 1);
    let messages: Vec<_> = (1..=100).map(|id| Message::new(id, bytes)).collect();
    for message in &messages {
        assert_eq!(pair.sender.send_unreliable(message.frame()), Ok(()));
    }
    pair.sender.flush();
    pair.expect_all(&messages);
}

fn a_refused_message_leaves_the_link_usable(connect: Connect<'_>) {
    let limits = Limits::client().max_message_bytes(100_000);
    let mut pair = connect(limits);
    assert_eq!(pair.sender.limits().get_max_message_bytes(), 100_000);
    let (bytes, max) = (100_001, 100_000);
    let refused = pair.sender.send(Message::new(1, bytes).frame());
    assert_eq!(refused, Err(SendError::TooLarge { bytes, max }));
    let refused = pair.sender.send(Frame::new(PacketId::CONTROL, &[PING]));
    assert_eq!(refused, Err(SendError::ReservedId));

    let largest = [Message::new(2, max)];
    pair.send_all(&largest);
    pair.sender.flush();
    pair.expect_all(&largest);
}

fn every_reason_arrives_after_all_that_was_sent(connect: Connect<'_>) {
    let text = || String::from("für immer");
    let reasons = [
        Disconnect::Quit,
        Disconnect::ServerStopped,
        Disconnect::Kicked(text()),
        Disconnect::VersionMismatch {
            server: 2,
            client: -1,
        },
        Disconnect::ServerFull,
        Disconnect::Refused(text()),
        Disconnect::TimedOut,
        Disconnect::ProtocolError(text()),
        Disconnect::ConnectionLost(text()),
        Disconnect::Other {
            code: 1000,
            text: text(),
        },
    ];
    for reason in reasons {
        let mut pair = connect(Limits::client());
        let unflushed = [Message::new(1, 10), Message::new(2, 70_000)];
        pair.send_all(&unflushed);
        pair.sender.close(reason.clone());
        pair.expect_all(&unflushed);
        assert_eq!(pair.receive(), Err(reason.clone()));
        assert_eq!(pair.receive(), Err(reason), "the reason must not change");
        assert_eq!(
            pair.receiver.send(unflushed[0].frame()),
            Err(SendError::Closed)
        );
        pair.wait_until("both ends to finish", |pair| {
            pair.sender.is_finished() && pair.receiver.is_finished()
        });
    }
}

fn a_closed_end_receives_and_sends_no_more(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    let messages = [Message::new(1, 1), Message::new(2, 2)];
    pair.send_all(&messages);
    pair.sender.flush();
    pair.expect_all(&messages[..1]);
    assert!(!pair.receiver.is_finished());

    let kick = Disconnect::Kicked("first".into());
    pair.receiver.close(kick.clone());
    pair.receiver.close(Disconnect::Kicked("second".into()));
    assert_eq!(pair.receiver.receive(), Err(kick.clone()));
    assert_eq!(
        pair.receiver.send(messages[0].frame()),
        Err(SendError::Closed)
    );
    let seen = pair.wait_for("the kick", |pair| pair.sender.receive().err());
    assert_eq!(seen, kick);
}

fn a_reason_arrives_behind_a_backlog_despite_unread_input(connect: Connect<'_>) {
    let limits = Limits::client().max_received_bytes(1024);
    let mut pair = connect(limits.close_timeout(Duration::MAX));
    let backlog: Vec<_> = (1..=64).map(|id| Message::new(id, 32 * 1024)).collect();
    for unread in &backlog {
        assert_eq!(pair.receiver.send(unread.frame()), Ok(()));
    }
    pair.receiver.flush();
    pair.send_all(&backlog);
    let kick = Disconnect::Kicked("behind a backlog".into());
    pair.sender.close(kick.clone());
    pair.expect_all(&backlog);
    assert_eq!(pair.receive(), Err(kick));
}

fn dropping_a_channel_quits(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    let unflushed = [Message::new(1, 10)];
    pair.send_all(&unflushed);
    pair.sender = Box::new(local_pair().0);
    pair.expect_all(&unflushed);
    assert_eq!(pair.receive(), Err(Disconnect::Quit));
}

fn both_ends_may_close_at_once(connect: Connect<'_>) {
    let mut pair = connect(Limits::client().close_timeout(Duration::MAX));
    pair.sender.close(Disconnect::Quit);
    pair.receiver.close(Disconnect::Quit);
    pair.wait_until("both ends to finish", |pair| {
        pair.sender.is_finished() && pair.receiver.is_finished()
    });
}

fn a_receiver_that_stops_is_closed_as_too_slow(connect: Connect<'_>) {
    let max = 256 * 1024;
    let limits = Limits::client().max_received_bytes(1024);
    let mut pair = connect(limits.max_queued_bytes(max).close_timeout(Duration::MAX));
    let message = Message::new(1, 60_000);
    let error = pair.wait_for("the queue to fill", |pair| {
        let sent = pair.sender.send(message.frame());
        pair.sender.flush();
        sent.err()
    });
    assert_eq!(error, SendError::QueueFull { max });
    assert_eq!(pair.sender.receive(), Err(Disconnect::TooSlow));

    let reason = loop {
        match pair.receive() {
            Ok(received) => assert_eq!(received, message),
            Err(reason) => break reason,
        }
    };
    assert_eq!(reason, Disconnect::TooSlow);
}

fn a_sender_can_pace_itself_by_its_queued_bytes(connect: Connect<'_>) {
    let mut pair = connect(Limits::client().max_queued_bytes(1024 * 1024));
    let chunk = Message::new(1, 50_000);
    let (mut unsent, mut missing) = (100, 100);
    pair.wait_until("a world larger than the queue", |pair| {
        while unsent > 0 && pair.sender.queued_bytes() < 256 * 1024 {
            assert_eq!(pair.sender.send(chunk.frame()), Ok(()));
            assert!(pair.sender.queued_bytes() >= 50_000);
            unsent -= 1;
        }
        pair.sender.flush();
        while let Some(message) = pair.receiver.receive().expect("the link is open") {
            assert!(message == chunk.frame());
            missing -= 1;
        }
        missing == 0
    });
    pair.wait_until("an empty queue", |pair| pair.sender.queued_bytes() == 0);
}

fn stats_count_the_traffic_and_time_a_ping(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    let messages = [Message::new(1, 10), Message::new(2, 100_000)];
    pair.send_all(&messages);
    pair.sender.flush();
    pair.expect_all(&messages);
    pair.wait_until("a round trip at both ends", |pair| {
        pair.sender.stats().round_trip.is_some() && pair.receiver.stats().round_trip.is_some()
    });
    let (sender, receiver) = (pair.sender.stats(), pair.receiver.stats());
    assert_eq!((sender.messages_sent, sender.messages_received), (2, 0));
    assert_eq!((receiver.messages_sent, receiver.messages_received), (0, 2));
    assert!(sender.bytes_sent >= 100_010 && receiver.bytes_received >= 100_010);
    assert!(receiver.bytes_sent < 100_000 && sender.bytes_received < 100_000);
}

fn the_waker_announces_messages_and_the_end(connect: Connect<'_>) {
    #[derive(Default)]
    struct Flag(AtomicBool);

    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::SeqCst);
        }
    }

    // With the first pings out of the way, nothing else could raise the flag.
    let mut pair = connect(Limits::client().ping_interval(Duration::MAX));
    pair.wait_until("the first pings", |pair| {
        pair.sender.stats().round_trip.is_some() && pair.receiver.stats().round_trip.is_some()
    });
    let flag = Arc::new(Flag::default());
    pair.receiver.set_waker(&Arc::clone(&flag).into());
    let was_woken = |_: &mut Pair| flag.0.swap(false, Ordering::SeqCst);

    let messages = [Message::new(1, 1)];
    pair.send_all(&messages);
    pair.sender.flush();
    pair.wait_until("a wake for the message", was_woken);
    pair.expect_all(&messages);
    pair.sender.close(Disconnect::Quit);
    pair.wait_until("a wake for the end", was_woken);
}

fn relayed_pings_are_the_callers(connect: Connect<'_>) {
    let mut pair = connect(Limits::client());
    pair.receiver.relay_pings();
    let ping = Frame::new(PacketId::CONTROL, &[PING, 42]);
    assert_eq!(pair.receiver.send(ping), Ok(()));
    pair.receiver.flush();
    let pong = Frame::new(PacketId::CONTROL, &[PONG, 42]);
    pair.wait_until("the pong", |pair| pair.receiver.receive() == Ok(Some(pong)));
}
