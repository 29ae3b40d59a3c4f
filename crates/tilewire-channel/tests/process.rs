//! Checks that change or measure the whole process. They share one test, so that they run alone.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Read;
use std::net::{SocketAddr, TcpStream};
use std::process::{self, Command};
use std::thread;
use std::time::Duration;

use rlimit::Resource;
use tilewire_channel::{Listener, TcpListener};

const PATIENCE: Duration = Duration::from_secs(60);
const A_WHILE: Duration = Duration::from_millis(300);

#[test]
fn a_listener_in_a_troubled_process() {
    let mut listener = TcpListener::bind("127.0.0.1:0").unwrap();
    it_sleeps_while_idle();
    it_survives_an_interrupted_poll(listener.local_addr());
    it_accepts_again_after_running_out_of_descriptors(listener.local_addr());
    while listener.accept().is_some() {}
    drop(listener);
    eventually(|| network_thread_status().is_none());
}

fn it_sleeps_while_idle() {
    let is_asleep = |status: String| status.contains("(sleeping)");
    eventually(|| network_thread_status().is_some_and(is_asleep));
    let switches = || {
        let status = network_thread_status().unwrap();
        let lines = status.lines().filter(|line| line.contains("ctxt_switches"));
        lines.collect::<String>()
    };
    thread::sleep(A_WHILE);
    let before = switches();
    thread::sleep(A_WHILE);
    assert_eq!(switches(), before, "the thread woke up");
}

/// On Linux, stopping and continuing a process makes its `epoll_wait` fail with `EINTR`.
fn it_survives_an_interrupted_poll(address: SocketAddr) {
    let script = format!("kill -STOP {0}; sleep 0.1; kill -CONT {0}", process::id());
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
    let mut client = TcpStream::connect(address).unwrap();
    assert!(gets_a_ping(&mut client, PATIENCE));
    // Leave no socket behind whose end could free a descriptor later.
    let open = open_descriptors();
    drop(client);
    eventually(|| open_descriptors() == open - 2);
}

fn it_accepts_again_after_running_out_of_descriptors(address: SocketAddr) {
    let (_, hard_limit) = Resource::NOFILE.get().unwrap();
    Resource::NOFILE
        .set(open_descriptors() + 16, hard_limit)
        .unwrap();
    let mut hoard: Vec<_> = std::iter::from_fn(|| File::open("/dev/null").ok()).collect();
    hoard.pop();
    let mut client = TcpStream::connect(address).unwrap();

    let cpu = cpu_time::ProcessTime::now();
    assert!(!gets_a_ping(&mut client, A_WHILE));
    assert!(cpu.elapsed() < A_WHILE / 10, "the listener spins");
    drop(hoard);
    assert!(gets_a_ping(&mut client, PATIENCE));
}

fn gets_a_ping(client: &mut TcpStream, timeout: Duration) -> bool {
    client.set_read_timeout(Some(timeout)).unwrap();
    client.read_exact(&mut [0; 13]).is_ok()
}

fn open_descriptors() -> u64 {
    fs::read_dir("/proc/self/fd").unwrap().count() as u64
}

fn network_thread_status() -> Option<String> {
    let tasks = fs::read_dir("/proc/self/task").unwrap();
    tasks
        .filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok())
        .find(|status| status.contains("tilewire-listen"))
}

fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..PATIENCE.as_millis() {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(1));
    }
    panic!("gave up waiting");
}
