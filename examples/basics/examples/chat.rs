//! A chat. The host is a local client of its own server, and the others join by TCP.
//!
//! `cargo run -p tilewire-basics --example chat -- host 127.0.0.1:7777 Ann`, and then the same
//! with `join 127.0.0.1:7777 Bob`. End the input (Ctrl-D) to leave.
#![expect(clippy::disallowed_methods, reason = "a chat runs on real time")]

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, error::Error, io, process::ExitCode, thread};

use tilewire_channel::{Channel, ConnectionId, Disconnect, Event, Hub, SendError, TcpChannel};
use tilewire_codec::{Decode, Encode, Login, Packet};

#[derive(Encode, Decode, Packet)]
#[wire(id = 256)]
struct Line<'a>(&'a str);

fn main() -> ExitCode {
    let result = chat(&env::args().skip(1).collect::<Vec<_>>());
    let result = result.inspect_err(|error| eprintln!("{error}"));
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn chat(args: &[String]) -> Result<(), Box<dyn Error>> {
    let mut hub = Hub::new();
    let (mut me, username): (Box<dyn Channel>, _) = match args {
        [role, address, name] if role == "host" => {
            println!("hosting on {}", hub.bind(address)?);
            (Box::new(hub.local_channel().1), name)
        }
        [role, address, name] if role == "join" => (Box::new(TcpChannel::connect(address)), name),
        _ => return Err("usage: chat host|join ADDRESS NAME".into()),
    };
    let protocol = 1;
    // If the connect has failed already, `receive` gives the cause.
    if let Err(SendError::Encode(error)) = me.send_packet(&Login { protocol, username }) {
        return Err(error.into());
    }

    let (sender, typed) = mpsc::channel();
    thread::spawn(move || io::stdin().lines().try_for_each(|line| sender.send(line)));
    let (start, mut names) = (Instant::now(), BTreeMap::new());
    loop {
        me.flush();
        hub.poll(start.elapsed());
        serve(&mut hub, &mut names);
        me.poll(start.elapsed());
        while let Some(message) = me.receive()? {
            let Line(text) = message.decode()?;
            println!("{}", text.replace(char::is_control, "?"));
        }
        match typed.recv_timeout(Duration::from_millis(20)) {
            Ok(line) => (me.send_packet(&Line(&line?))).unwrap_or_else(|e| eprintln!("{e}")),
            Err(RecvTimeoutError::Disconnected) if me.stats().round_trip.is_some() => break,
            Err(_) => thread::sleep(Duration::from_millis(1)), // Stay until the host has answered.
        }
    }
    hub.shut_down(Duration::from_secs(1));
    me.close(Disconnect::Quit);
    while !me.is_finished() {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// The server, which cannot tell the host from the guests. A guest's own hub stays empty.
fn serve(hub: &mut Hub, names: &mut BTreeMap<ConnectionId, String>) {
    let mut buffer = Vec::new();
    while let Some(event) = hub.receive(&mut buffer) {
        let (id, news) = match event {
            Event::Message(id, message) => match (names.get(&id), message.decode::<Login>()) {
                (Some(name), _) => (id, message.decode().map(|Line(s)| format!("<{name}> {s}"))),
                (None, Ok(login)) if login.protocol != 1 => {
                    let (server, client) = (1, login.protocol);
                    let _ = hub.close(id, Disconnect::VersionMismatch { server, client });
                    continue;
                }
                (None, login) => {
                    let name = login.map(|login| names.entry(id).or_insert(login.username.into()));
                    (id, name.map(|name| format!("* {name} joined")))
                }
            },
            Event::Disconnected(id, reason) => match names.remove(&id) {
                Some(name) => (id, Ok(format!("* {name} left: {reason}"))),
                None => continue,
            },
            _ => continue,
        };
        let to = names.keys().copied();
        let refusal = match news.map(|text| hub.multicast_packet(to, &Line(&text))) {
            Ok(Ok(())) => continue,
            Ok(Err(too_long)) => Disconnect::Kicked(too_long.to_string()),
            Err(malformed) => malformed.into(),
        };
        hub.close(id, refusal).ok();
    }
    hub.flush();
}
