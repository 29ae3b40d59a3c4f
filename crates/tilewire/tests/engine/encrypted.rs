//! A match over the encrypted link, as someone on the path sees it.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use tilewire::channel::{Channel, Conditioned, Conditions, Listener, TcpChannel, local_pair};
use tilewire::net::{ConnectOptions, SecureChannel, SecureListener, ServerKey};
use tilewire::testing::Harness;
use tilewire::{Client, ClientEvent, Host, Identity, Settings};

use crate::game::{Input, Mine};
use crate::host::{play_until, with_key};
use crate::support::*;

const NAME: &str = "Annabella";
const PASSWORD: &str = "open sesame";
const CHAT: &str = "meet me at the lift";

type Tap = Arc<Mutex<Vec<u8>>>;

fn serve(settings: Settings) -> (Host<Mine>, SocketAddr) {
    let host = server().with_settings(with_key(settings)).spawn();
    let address = host.bind("127.0.0.1:0").unwrap();
    (host, address)
}

/// Passes one client's datagrams to the server and back, until both have been silent for a while.
fn udp_relay(server: SocketAddr, tap: Tap) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(ms(20_000))).unwrap();
    let address = socket.local_addr().unwrap();
    thread::spawn(move || {
        let (mut buffer, mut client) = ([0; 65_536], server);
        while let Ok((length, from)) = socket.recv_from(&mut buffer) {
            tap.lock().unwrap().extend(&buffer[..length]);
            let to = if from == server { client } else { server };
            client = if from == server { client } else { from };
            socket.send_to(&buffer[..length], to).ok();
        }
    });
    address
}

/// The same for one TCP connection.
fn tcp_relay(server: SocketAddr, tap: Tap) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let pump = |mut from: TcpStream, mut to: TcpStream, tap: Tap| {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            tap.lock().unwrap().extend(&buffer[..length]);
            to.write_all(&buffer[..length]).ok();
        }
    };
    thread::spawn(move || {
        let (client, server) = (
            listener.accept().unwrap().0,
            TcpStream::connect(server).unwrap(),
        );
        let back = (
            server.try_clone().unwrap(),
            client.try_clone().unwrap(),
            tap.clone(),
        );
        thread::spawn(move || pump(back.0, back.1, back.2));
        pump(client, server, tap);
    });
    address
}

/// Plays until the client has heard a line of chat. Returns which of the three texts were tapped.
fn overheard(host: &Host<Mine>, mut client: Client<Mine>, tap: &Tap) -> [bool; 3] {
    play_until(&mut [&mut client], |client| {
        assert_eq!(client.disconnect_reason(), None);
        client.me().is_some()
    });
    host.command(&format!("say {CHAT}")).unwrap();
    wait_until(|| {
        let events = client.update(ms(5), Input::default());
        events
            .iter()
            .any(|it| matches!(it, ClientEvent::Said(text) if text == CHAT))
    });
    let bytes = tap.lock().unwrap();
    assert!(bytes.len() > 500);
    [NAME, PASSWORD, CHAT].map(|text| bytes.windows(text.len()).any(|it| it == text.as_bytes()))
}

#[test]
fn a_relay_that_records_every_byte_learns_no_name_password_or_chat() {
    let (host, server) = serve(Settings::new().password(PASSWORD));
    let fingerprint = host.fingerprint().unwrap();
    for (relay, uses_udp) in [(udp_relay as fn(_, _) -> _, true), (tcp_relay, false)] {
        let tap = Tap::default();
        let address = format!("{}#{fingerprint}", relay(server, tap.clone()));
        let (ann, options) = (
            claim(NAME, 1).with_password(PASSWORD),
            ConnectOptions::new().udp(uses_udp),
        );
        let client = Client::connect_with(Mine::default(), address, ann, options);
        assert_eq!(overheard(&host, client, &tap), [false; 3]);
    }

    // The same tap does hear a guest on plain TCP.
    let ((host, server), tap) = (serve(Settings::new()), Tap::default());
    let plain = TcpChannel::connect(tcp_relay(server, tap.clone()));
    let guest = Client::over(Mine::default(), plain, NAME);
    assert_eq!(overheard(&host, guest, &tap), [true, false, true]);
}

#[test]
fn a_mock_server_that_passes_a_login_on_over_real_links_does_not_get_in() {
    let (_host, real) = serve(Settings::new());
    let mut mock = SecureListener::bind("127.0.0.1:0", &ServerKey::generate()).unwrap();
    let mut client = Client::connect(Mine::default(), mock.local_addr(), claim(NAME, 1));
    let (mut front, mut back, mut refusal) = (None, SecureChannel::connect(real), None);
    let pass_on = |from: &mut dyn Channel, to: &mut dyn Channel| loop {
        match from.receive() {
            Ok(Some(message)) => to.send(message).map(|()| to.flush()).ok(),
            other => break other.err(),
        };
    };
    wait_until(|| {
        client.update(ms(5), Input::default());
        assert_eq!(client.player(), None);
        front = front.take().or_else(|| mock.accept());
        if let Some(front) = &mut front {
            pass_on(front, &mut back);
            refusal = pass_on(&mut back, front);
        }
        refusal.is_some()
    });
    let reason = refusal.unwrap().to_string();
    assert!(reason.ends_with("not signed for this server"), "{reason}");
}

#[test]
fn a_plain_client_is_told_why_a_server_with_a_password_refuses_it() {
    let (_host, address) = serve(Settings::new().password(PASSWORD));
    let identity = Identity::new(NAME).with_password(PASSWORD);
    let mut client = Client::over(Mine::default(), TcpChannel::connect(address), identity);
    play_until(&mut [&mut client], |it| it.disconnect_reason().is_some());
    let reason = client.disconnect_reason().unwrap().to_string();
    assert!(
        reason.contains("only encrypted links and not plain TCP"),
        "{reason}"
    );
}

#[test]
fn list_shows_the_loss_of_a_link_that_has_datagrams() {
    let mut server = server();
    let mut clients = [("ann", 0.2), ("bob", 0.0)].map(|(name, loss)| {
        let (near, far) = local_pair();
        server.add_channel(Conditioned::new(
            near.with_datagrams(),
            Conditions::new().loss(loss),
        ));
        Client::over(Mine::default(), far.with_datagrams(), name)
    });
    let mut harness = Harness::new(server).with_datagrams(false);
    harness.join("cat");
    for _ in 0..600 {
        harness.frame();
        for client in &mut clients {
            client.update(ms(1000) / 60, Input::default());
        }
    }
    let list = harness.server_mut().command("list").unwrap();
    let percent_lost = |name| {
        let line = list.lines().find(|line| line.starts_with(name)).unwrap();
        let (_, percent) = line.strip_suffix("% lost)")?.rsplit_once(' ')?;
        percent.parse::<f64>().ok()
    };
    assert!(
        percent_lost("ann").is_some_and(|it| (10.0..30.0).contains(&it)),
        "{list}"
    );
    assert_eq!(
        [percent_lost("bob"), percent_lost("cat")],
        [Some(0.0), None],
        "{list}"
    );
}

const SERVER: &str = "TILEWIRE_TEST_SERVER";

/// Joins with a bare name, and prints where it stands or why it cannot.
#[test]
#[ignore = "started by the test below"]
fn user() {
    let Ok(address) = std::env::var(SERVER) else {
        return;
    };
    let mut client = Client::connect(Mine::default(), address, "me");
    play_until(&mut [&mut client], |it| {
        it.me().is_some() || it.disconnect_reason().is_some()
    });
    match client.disconnect_reason() {
        Some(reason) => println!("\n{reason}"),
        None => println!("\nat {}", client.me().unwrap().position[0]),
    }
}

#[test]
fn a_bare_name_is_claimed_with_the_secret_in_the_users_data_folder() {
    let ((host, address), folder) = (serve(Settings::new()), tempfile::tempdir().unwrap());
    let join_as = |user: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["encrypted::user", "--exact", "--ignored", "--nocapture"]);
        command.env(SERVER, address.to_string());
        let output = command
            .env("TILEWIRE_DATA", folder.path().join(user))
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert!(join_as("ann").contains("\nat 100\n"));
    assert!(join_as("ann").contains("\nat 100\n"));
    assert!(join_as("bob").contains("that name is taken"));
    assert!(join_as("ann/secret").contains("there is no secret to claim the name with"));
    assert!(!host.is_stopped());
}
