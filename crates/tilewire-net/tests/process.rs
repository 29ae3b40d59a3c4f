//! What strangers and idleness cost a server's process. The test runs itself as that server.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::process::{self, Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, thread};

use tilewire_channel::driver::now;
use tilewire_channel::{Channel, Event, Frame, Hub, Limits, ListenOptions, PacketId};
use tilewire_net::{ConnectOptions, SecureChannel, SecureListener, ServerKey};

const PATIENCE: Duration = Duration::from_secs(120);
const LOGIN: Frame<'static> = Frame::new(PacketId::new(1), b"let me in");
const AS_SERVER: &str = "TILEWIRE_TEST_AS_SERVER";

#[test]
fn a_server_sleeps_when_idle_and_strangers_cost_it_little() {
    if env::var_os(AS_SERVER).is_some() {
        serve();
    }
    rlimit::increase_nofile_limit(4096).unwrap();
    let server = Server::spawn();
    let mut player = server.connect(true);
    echo(&mut player);
    server.is_idle();
    let (memory_kib, descriptors) = (server.status("VmHWM:"), server.descriptors());

    let noise = vec![7; 60_000];
    let mut encrypted: Vec<_> = (0..450)
        .map(|index| server.connect(index % 3 == 0))
        .collect();
    for stranger in &mut encrypted {
        stranger.send(Frame::new(PacketId::new(9), &noise)).ok();
        stranger.flush();
    }
    let pings = [&[3, 0xeb, 0, 0, 1][..], &noise[..1000]]
        .concat()
        .repeat(60);
    let plain: Vec<_> = (0..300)
        .map(|_| {
            let mut stranger = TcpStream::connect(server.address).unwrap();
            stranger.set_nonblocking(true).unwrap();
            stranger.write_all(&pings).ok();
            stranger
        })
        .collect();

    let (flooder, first_packet) = first_packet();
    let mut most_descriptors = 0;
    eventually(|| {
        (0..100).for_each(|_| drop(flooder.send_to(&first_packet, server.address)));
        echo(&mut player);
        most_descriptors = server.descriptors().max(most_descriptors);
        encrypted
            .iter_mut()
            .all(|it| it.stats().bytes_received > 0 || it.receive().is_err())
    });
    echo(&mut server.connect(true));

    let growth_kib = server.status("VmHWM:") - memory_kib;
    println!(
        "the server grew by {growth_kib} KiB, and by {} descriptors",
        most_descriptors - descriptors
    );
    assert!(growth_kib < 24 * 1024);
    assert!((200..=257).contains(&(most_descriptors - descriptors)));
    drop(plain);
}

/// Admits and answers those who log in, and lets the others stay.
fn serve() -> ! {
    thread::spawn(|| {
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
        process::exit(0)
    });
    let options = ListenOptions::new()
        .probation(true)
        .limits(quiet(Limits::server()));
    let listener =
        SecureListener::bind_with("127.0.0.1:0", &ServerKey::generate(), options).unwrap();
    eprintln!("{}", listener.local_addr());
    let (mut hub, mut buffer) = (Hub::new(), Vec::new());
    hub.attach(listener);
    loop {
        hub.poll(Duration::ZERO);
        while let Some(event) = hub.receive(&mut buffer) {
            if let Event::Message(id, LOGIN) = event {
                hub.admit(id);
                hub.send(id, LOGIN).unwrap();
            }
        }
        hub.flush();
        hub.wait(Duration::MAX);
    }
}

/// With no pings, an idle connection has nothing to wake a thread for.
fn quiet(limits: Limits) -> Limits {
    limits
        .ping_interval(Duration::MAX)
        .timeout(Duration::MAX)
        .connect_timeout(PATIENCE)
}

struct Server {
    process: Child,
    address: SocketAddr,
}

impl Server {
    fn spawn() -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command
            .env(AS_SERVER, "1")
            .arg("--nocapture")
            .stdout(Stdio::null());
        let mut process = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stderr.as_mut().unwrap())
            .lines()
            .next();
        let address = line.unwrap().unwrap().parse().unwrap();
        Self { process, address }
    }

    fn connect(&self, udp: bool) -> SecureChannel {
        SecureChannel::connect_with(
            self.address,
            ConnectOptions::new()
                .limits(quiet(Limits::client()))
                .udp(udp),
        )
    }

    fn status(&self, field: &str) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(field));
        value
            .unwrap()
            .trim_end_matches("kB")
            .trim()
            .parse()
            .unwrap()
    }

    fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.process.id()))
            .unwrap()
            .count()
    }

    /// Waits until every thread has slept through half a second.
    fn is_idle(&self) {
        let activity = || -> String {
            let tasks = fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
            tasks
                .map(|task| fs::read_to_string(task.unwrap().path().join("status")).unwrap())
                .collect()
        };
        let switches = |activity: &str| {
            activity
                .lines()
                .filter(|line| line.contains("ctxt_switches"))
                .collect::<String>()
        };
        eventually(|| {
            let before = activity();
            thread::sleep(Duration::from_millis(500));
            switches(&activity()) == switches(&before) && !before.contains("(running)")
        });
    }
}

impl Drop for Server {
    /// Waiting closes the server's standard input, which ends it.
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

/// A socket, and the first packet of a real handshake that was sent to it.
fn first_packet() -> (UdpSocket, Vec<u8>) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let _client = SecureChannel::connect(socket.local_addr().unwrap());
    let mut packet = vec![0; 1500];
    let count = socket.recv(&mut packet).unwrap();
    packet.truncate(count);
    (socket, packet)
}

fn echo(player: &mut SecureChannel) {
    player.send(LOGIN).unwrap();
    player.flush();
    eventually(|| player.receive().unwrap() == Some(LOGIN));
}

fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = now() + PATIENCE;
    while !holds() {
        assert!(now() < deadline, "gave up waiting");
        thread::sleep(Duration::from_millis(5));
    }
}
