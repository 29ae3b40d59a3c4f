//! The client of `tests/python`, which follows the manual, against a server. `.ci/quic-peer` runs this.

use std::process::Command;

use tilewire::{Client, Encode, Game, Packet, Settings};

use crate::game::Mine;
use crate::host::{play_until, with_key};
use crate::support::*;

#[derive(Encode, Packet)]
#[wire(id = 300)]
struct Echo([u8; 2]);

#[test]
#[ignore = "needs Python with aioquic"]
fn a_python_client_logs_in_claims_a_name_and_sends_a_datagram() {
    let host = server()
        .with_settings(with_key(Settings::new().password("sesame")))
        .with_packet_handler(|server, player, frame| {
            let echo = Echo(frame.payload.try_into().unwrap());
            server.send_packet(player, &echo).ok();
        })
        .spawn();
    let address = host.bind("127.0.0.1:0").unwrap();
    let address = format!("{address}#{}", host.fingerprint().unwrap());
    let visit = |password: &str, secret: &str| {
        let mut python = Command::new("python3");
        python.arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/python/client.py"
        ));
        python.args([&address, &Mine::PROTOCOL.to_string(), Mine::NAME]);
        let output = python.args(["Zoë", password, &secret.repeat(32)]).output();
        let output = output.expect("python3 must be on the PATH");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    assert_eq!(
        visit("sesame", "07"),
        "logged in as player 1\ngot back b'hi'\n"
    );
    wait_until(|| host.with(|it| it.player_named("Zoë")).unwrap().is_none());
    assert_eq!(
        visit("barley", "07"),
        "closed with code 5: 'the password is wrong or missing'\n"
    );
    assert_eq!(
        visit("sesame", "08"),
        "closed with code 5: 'that name is taken'\n"
    );

    // The same secret is the same player in both languages.
    let zoe = claim("Zoë", 7).with_password("sesame");
    let mut client = Client::connect(Mine::default(), address, zoe);
    play_until(&mut [&mut client], |client| {
        assert_eq!(client.disconnect_reason(), None);
        client.me().is_some()
    });
}
