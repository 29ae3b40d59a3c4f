//! The loopback round trip of a 32-byte message between two threads that sleep while they wait:
//! through hubs at both ends, and through bare blocking sockets.
//!
//! `cargo bench -p tilewire-benches --bench round_trip`
#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use tilewire_channel::{Event, Frame, Hub, PacketId, TcpChannel};

const MESSAGE: Frame<'_> = Frame::new(PacketId::new(300), &[7; 32]);
const FRAME_BYTES: usize = Frame::HEADER_BYTES + MESSAGE.payload.len();
const BATCHES: usize = 40;
const TRIPS_PER_BATCH: usize = 500;

fn main() {
    let mut links = [
        (
            "tilewire",
            Box::new(tilewire()) as Box<dyn FnMut()>,
            Vec::new(),
        ),
        ("bare socket", Box::new(bare_socket()), Vec::new()),
    ];
    // They take turns, so that both meet the same noise.
    for _ in 0..BATCHES {
        for (_, round_trip, times) in &mut links {
            times.extend((0..TRIPS_PER_BATCH).map(|_| {
                let start = Instant::now();
                round_trip();
                start.elapsed()
            }));
        }
    }
    let [ours, bare] = links.map(|(name, _, mut times)| {
        times.sort();
        let [median, worst] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!("{name:12} median {median:8.1?}   99th percentile {worst:8.1?}");
        median
    });
    println!("ratio of medians: {:.2}", ours.div_duration_f64(bare));
}

fn tilewire() -> impl FnMut() {
    let (mut server, mut client) = (Hub::new(), Hub::new());
    client.add_channel(TcpChannel::connect(server.bind("127.0.0.1:0").unwrap()));
    thread::spawn(move || {
        let mut buffer = Vec::new();
        while await_message(&mut server, &mut buffer) {
            send_message(&mut server);
        }
    });
    let mut buffer = Vec::new();
    move || {
        send_message(&mut client);
        assert!(await_message(&mut client, &mut buffer));
    }
}

fn send_message(hub: &mut Hub) {
    hub.broadcast(MESSAGE).unwrap();
    hub.flush();
}

/// Returns `false` if the peer has left instead.
fn await_message(hub: &mut Hub, buffer: &mut Vec<u8>) -> bool {
    loop {
        hub.wait(Duration::MAX);
        hub.poll(Duration::ZERO);
        let mut has_arrived = false;
        while let Some(event) = hub.receive(buffer) {
            match event {
                Event::Message(_, message) => has_arrived = message == MESSAGE,
                Event::Disconnected(..) => return false,
                _ => {}
            }
        }
        if has_arrived {
            return true;
        }
    }
}

fn bare_socket() -> impl FnMut() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut server, _) = listener.accept().unwrap();
    client.set_nodelay(true).unwrap();
    server.set_nodelay(true).unwrap();
    let mut frame = [7; FRAME_BYTES];
    thread::spawn(move || {
        while server.read_exact(&mut frame).is_ok() {
            server.write_all(&frame).unwrap();
        }
    });
    move || {
        client.write_all(&frame).unwrap();
        client.read_exact(&mut frame).unwrap();
    }
}
