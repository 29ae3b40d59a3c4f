//! The Java client of `tests/java` against our server. `.ci/java-peer` runs these.

use std::process::{Child, Command, Stdio};

use tilewire_channel::{ConnectionId, Disconnect, Hub, ListenOptions};
use tilewire_codec::{ConnectionApproved, Login, TileSet};

use crate::harness::Seen::Message;
use crate::harness::{PATIENCE, bound_hub, eventually, message, next_connection, next_event};

/// Starts the client, and returns when its Login has arrived.
fn log_in(protocol: i32) -> (Hub, ConnectionId, Child) {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let client = Command::new("java")
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/java/Client.java"
        ))
        .args([&address.port().to_string(), &protocol.to_string(), "Duke"])
        .stdout(Stdio::piped())
        .spawn()
        .expect("java must be on the PATH");
    let id = next_connection(&mut hub);
    let Message(_, packet, payload) = next_event(&mut hub) else {
        panic!("the client must log in");
    };
    let username = "Duke";
    assert_eq!(
        message(packet, &payload).decode(),
        Ok(Login { protocol, username })
    );
    (hub, id, client)
}

fn printed_lines(hub: Hub, client: Child) -> Vec<String> {
    assert!(hub.shut_down(PATIENCE));
    let output = client.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(Into::into)
        .collect()
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_client_logs_in_reads_a_tile_and_returns_a_large_message() {
    let (mut hub, id, client) = log_in(1);
    let world = (0..251).collect::<Vec<u8>>().repeat(1000);
    hub.send_packet(id, &ConnectionApproved { player_id: 7 })
        .unwrap();
    hub.send_packet(
        id,
        &TileSet {
            x: -2,
            y: 70_000,
            id: 5,
        },
    )
    .unwrap();
    hub.send(id, message(40_000, &world)).unwrap();
    hub.flush();
    assert!(next_event(&mut hub) == Message(id, 40_000, world));
    eventually(|| hub.channel(id).unwrap().stats().round_trip);

    let expected = [
        "approved 7",
        "tile -2 70000 5",
        "packet 40000 of 251000 bytes",
        "closed 1 server stopped",
    ];
    assert_eq!(printed_lines(hub, client), expected);
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_client_learns_both_versions() {
    let (mut hub, id, client) = log_in(9);
    hub.close(
        id,
        Disconnect::VersionMismatch {
            server: 1,
            client: 9,
        },
    )
    .unwrap();
    assert_eq!(printed_lines(hub, client), ["closed 3 server 1, client 9"]);
}
