//! What the encrypted link parses itself: datagrams, addresses and the file of known servers.
#![no_main]

use libfuzzer_sys::fuzz_target;
use tilewire_channel::{Fingerprint, Limits, Protocol, SendOptions};
use tilewire_net::fuzzing::{find_known_server, parse_datagram, server_name};

/// Just the datagrams that have an id other than 0 are delivered, whole and in order.
fn check_datagrams(datagrams: &[&[u8]]) {
    let mut protocol = Protocol::new(Limits::client());
    for datagram in datagrams {
        if let Some(message) = parse_datagram(datagram) {
            protocol.feed_datagram(message);
        }
        let received = protocol.receive_with().unwrap().map(|(message, options)| {
            assert_eq!(options, SendOptions::UNRELIABLE);
            [&message.id.get().to_be_bytes(), message.payload].concat()
        });
        let is_message = !matches!(datagram, [] | [_] | [0, 0, ..]);
        assert_eq!(received.as_deref(), is_message.then_some(*datagram));
    }
}

/// Whatever a file holds, a key that is added for a server is the one that is found for it.
fn check_known_servers(file: &str, address: &str, key: Fingerprint) {
    let Ok(name) = server_name(address) else {
        return;
    };
    find_known_server(file, &name).ok();
    let file = format!("{file}\n{name} {key}\n");
    assert_eq!(find_known_server(&file, &name).unwrap(), Some(key));
}

fuzz_target!(|input: (Vec<&[u8]>, &str, &str, [u8; 32])| {
    let (datagrams, file, address, key) = input;
    check_datagrams(&datagrams);
    check_known_servers(file, address, Fingerprint::from_bytes(key));
    if let Ok(fingerprint) = address.parse::<Fingerprint>() {
        assert_eq!(fingerprint.to_string(), address.to_ascii_lowercase());
    }
});
