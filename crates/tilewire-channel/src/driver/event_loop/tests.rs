//! The driver's turns, taken one at a time on the test's own thread.

use std::io::{Read, Write};
use std::{mem, net};

use mio::Interest;
use mio::net::TcpStream;
use tilewire_codec::{Frame, PacketId};

use super::*;
use crate::driver::connection::{Connection, SharedConnection};
use crate::driver::turn::Next;
use crate::limits::Limits;
use crate::tcp::TcpTransport;
use crate::tcp::layer::Plain;

struct Link {
    token: Token,
    connection: SharedConnection,
    /// A second handle on the driver's own socket.
    near: net::TcpStream,
    far: net::TcpStream,
}

fn connect(driver: &mut EventLoop, limits: Limits) -> Link {
    let listener = net::TcpListener::bind("127.0.0.1:0").unwrap();
    let far = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (near, address) = listener.accept().unwrap();
    near.set_nonblocking(true).unwrap();
    let connection = Connection::new_shared(limits, Default::default());
    let stream = TcpStream::from_std(near.try_clone().unwrap());
    let transport = Box::new(TcpTransport::new(stream, address, Box::new(Plain)));
    let token = driver.peers.add(&connection, transport).unwrap();
    Link {
        token,
        connection,
        near,
        far,
    }
}

impl Link {
    /// Sends four-byte frames, and returns when the driver's socket holds them all.
    fn deliver_frames(&mut self, count: usize) {
        let mut bytes = [0, 2, 0, 9].repeat(count);
        self.far.write_all(&bytes).unwrap();
        while self.near.peek(&mut bytes).ok() != Some(4 * count) {
            std::thread::yield_now();
        }
    }

    fn received(&self) -> u64 {
        lock(&self.connection).protocol.stats().messages_received
    }
}

fn wait(driver: &mut EventLoop) -> Vec<Token> {
    driver.wait(&mut Events::with_capacity(16)).unwrap();
    mem::take(&mut driver.peers.schedule.ready)
}

#[test]
fn a_busy_connection_yields_at_its_budget_and_is_read_on_without_a_new_edge() {
    let mut driver = EventLoop::new().unwrap();
    let limits = Limits::client().read_budget_bytes(40);
    let (mut busy, mut quiet) = (connect(&mut driver, limits), connect(&mut driver, limits));
    busy.deliver_frames(95);
    quiet.deliver_frames(1);

    let mut events = Events::with_capacity(16);
    driver.turn(&mut events).unwrap();
    assert_eq!((busy.received(), quiet.received()), (10, 1));
    for _ in 0..9 {
        driver.turn(&mut events).unwrap();
    }
    assert_eq!(busy.received(), 95);
}

#[test]
#[cfg(target_os = "linux")]
fn an_end_that_comes_with_the_last_bytes_is_seen_in_the_same_turn() {
    let mut driver = EventLoop::new().unwrap();
    let mut link = connect(&mut driver, Limits::client());
    let mut events = Events::with_capacity(16);
    driver.turn(&mut events).unwrap();

    link.deliver_frames(3);
    link.far.shutdown(net::Shutdown::Write).unwrap();
    let mut watch = Poll::new().unwrap();
    let mut near = TcpStream::from_std(link.near.try_clone().unwrap());
    (watch
        .registry()
        .register(&mut near, Token(0), Interest::READABLE))
    .unwrap();
    while !events.iter().any(Event::is_read_closed) {
        watch.poll(&mut events, None).unwrap();
    }

    driver.turn(&mut events).unwrap();
    assert_eq!(link.received(), 3);
    assert!(lock(&link.connection).protocol.is_closed());
}

#[test]
fn the_packet_rate_counts_the_time_before_a_read_and_no_more() {
    let mut driver = EventLoop::new().unwrap();
    let mut link = connect(&mut driver, Limits::server().packet_rate(100, 100));
    let start = clock::now();
    let mut is_closed_after = |frames, milliseconds| {
        link.deliver_frames(frames);
        let mut connection = lock(&link.connection);
        let now = start + Duration::from_millis(milliseconds);
        connection.serve(&mut driver.peers.turn(now));
        connection.protocol.is_closed()
    };
    assert!(!is_closed_after(100, 0));
    assert!(!is_closed_after(90, 900));
    assert!(is_closed_after(1, 900));
}

#[test]
fn a_spurious_turn_changes_nothing() {
    let mut driver = EventLoop::new().unwrap();
    let mut link = connect(&mut driver, Limits::client());
    (0..3).for_each(|_| driver.serve(link.token));
    assert!(!lock(&link.connection).protocol.is_readable());
    link.deliver_frames(1);
    driver.serve(link.token);
    assert_eq!(link.received(), 1);
}

#[test]
fn an_event_for_a_removed_socket_reaches_no_other() {
    let mut driver = EventLoop::new().unwrap();
    let removed = connect(&mut driver, Limits::client()).token;
    driver.peers.abort(removed, Disconnect::Quit);
    let mut link = connect(&mut driver, Limits::client());
    link.deliver_frames(1);
    driver.serve(removed);
    assert_eq!(link.received(), 0);
}

#[test]
fn requests_share_one_wake_that_outlives_their_notifiers() {
    let mut driver = EventLoop::new().unwrap();
    (0..3).for_each(|token| driver.peers.notifier(Token(token)).notify());
    assert_eq!(wait(&mut driver), [MAILBOX, Token(0), Token(1), Token(2)]);
    driver.peers.notifier(Token(3)).notify();
    assert_eq!(wait(&mut driver), [MAILBOX, Token(3)]);
}

#[test]
fn flushes_that_are_held_wake_the_thread_once_they_are_all_made() {
    let mut driver = EventLoop::new().unwrap();
    let notifier = driver.peers.notifier(Token(0));
    let mut is_woken = || {
        let mut events = Events::with_capacity(16);
        (driver.poll.poll(&mut events, Some(Duration::ZERO))).unwrap();
        !events.is_empty()
    };
    let hold = crate::wakes::Hold::new();
    (0..3).for_each(|_| notifier.notify_to_write());
    assert!(!is_woken());
    drop(hold);
    assert!(is_woken());
}

#[test]
#[cfg(target_os = "linux")]
fn a_timer_under_a_millisecond_takes_one_sleep_and_is_never_early() {
    let mut driver = EventLoop::new().unwrap();
    let due = clock::now() + Duration::from_micros(300);
    driver
        .peers
        .schedule
        .set(Token(7), &mut None, Next::At(due), clock::now());
    assert_eq!(wait(&mut driver), [Token(7)]);
    assert!(clock::now() >= due);
}

#[test]
fn small_writes_are_not_held_back() {
    let link = connect(&mut EventLoop::new().unwrap(), Limits::client());
    assert!(link.near.nodelay().unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn writable_interest_is_held_only_while_a_write_is_blocked() {
    use std::os::fd::AsRawFd;

    fn watches_writable(driver: &EventLoop) -> bool {
        const EPOLLOUT: u32 = 4;
        let path = format!("/proc/self/fdinfo/{}", driver.poll.as_raw_fd());
        let info = std::fs::read_to_string(path).unwrap();
        let mut masks = info
            .split("events:")
            .skip(1)
            .map(|rest| u32::from_str_radix(rest.split_whitespace().next().unwrap(), 16).unwrap());
        masks.any(|mask| mask & EPOLLOUT != 0)
    }

    let mut driver = EventLoop::new().unwrap();
    let mut link = connect(&mut driver, Limits::client());
    driver.serve(link.token);
    assert!(!watches_writable(&driver));

    let mut payload = vec![0; 16 << 20];
    let message = Frame::new(PacketId::new(9), &payload);
    lock(&link.connection).protocol.send(message).unwrap();
    lock(&link.connection).protocol.flush();
    driver.serve(link.token);
    assert!(watches_writable(&driver));

    while lock(&link.connection).protocol.queued_bytes() > 0 {
        assert_ne!(link.far.read(&mut payload).unwrap(), 0);
        driver.serve(link.token);
    }
    assert!(!watches_writable(&driver));
}
