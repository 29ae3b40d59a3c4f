use tilewire_channel::{Disconnect, ListenOptions, Privacy};
use tilewire_net::{SecureListener, ServerKey, WebOptions};

use crate::page::Page;
use crate::server::{Server, stated};
use crate::websocket::{guest, tcp, upgrade, ws};

const URL: &str = "ws://game.test/tilewire?name=game.test";

fn behind(proxy: [u8; 4]) -> Server {
    let web = WebOptions::new().address("game.test").unwrap();
    let options = ListenOptions::new()
        .max_per_address(1)
        .exempt_loopback(false);
    Server::with(
        &ServerKey::generate(),
        options,
        &web.trust_proxy(proxy.into()),
    )
}

fn forwarded(addresses: &str) -> [(&str, &str); 2] {
    [
        ("X-Forwarded-For", addresses),
        ("X-Forwarded-Proto", "https"),
    ]
}

#[test]
fn the_address_that_the_proxy_added_is_the_one_that_counts() {
    let mut server = behind([127, 0, 0, 1]);
    let address = server.address;
    let from = |addresses| ws(address, URL, &forwarded(addresses)).unwrap();
    let (_page, channel) = Page::join(from("127.0.0.1, 192.0.2.1"), &mut server);
    assert_eq!(channel.peer_addr().unwrap().ip().to_string(), "192.0.2.1");
    assert_eq!(channel.privacy(), stated("name", "game.test"));
    let _other = Page::join(from("192.0.2.1, 2001:db8::1"), &mut server);
    let cause = "too many connections from 192.0.2.1: the limit is 1";
    let refusal = Page::new(from("192.0.2.9, 192.0.2.1:50000")).receive();
    assert_eq!(refusal, Err(Disconnect::Refused(cause.into())));

    let (_, direct) = Page::join(guest(&server), &mut server);
    assert_eq!(direct.privacy(), Privacy::Open);
}

#[test]
fn a_link_is_private_only_if_the_proxy_says_so_and_the_name_is_the_configured_one() {
    let server = behind([127, 0, 0, 1]);
    let [address, https] = forwarded("192.0.2.1");
    for (url, headers) in [
        (URL, &[address][..]),
        (URL, &[https]),
        (URL, &[address, ("X-Forwarded-Proto", "http")]),
        (
            "ws://other.test/tilewire?name=other.test",
            &[address, https],
        ),
    ] {
        assert_eq!(ws(server.address, url, headers).err(), Some(403));
    }
}

#[test]
fn a_crowd_that_comes_through_the_proxy_at_once_gets_in() {
    let server = behind([127, 0, 0, 1]);
    let crowd = Vec::from_iter((0..100).map(|_| tcp(server.address)));
    for (index, stream) in crowd.into_iter().enumerate().rev() {
        assert!(upgrade(stream, URL, &forwarded(&format!("192.0.2.{index}"))).is_ok());
    }
}

#[test]
fn nobody_else_is_believed() {
    let mut server = behind([127, 0, 0, 2]);
    let headers = forwarded("192.0.2.1");
    assert_eq!(ws(server.address, URL, &headers).err(), Some(403));
    let socket = ws(server.address, "ws://game.test/tilewire", &headers).unwrap();
    let (_, channel) = Page::join(socket, &mut server);
    assert_eq!(channel.peer_addr().unwrap().ip().to_string(), "127.0.0.1");
    assert_eq!(channel.privacy(), Privacy::Open);
}

#[test]
fn a_proxy_needs_a_name() {
    let web = WebOptions::new().trust_proxy([127, 0, 0, 1].into());
    let key = ServerKey::generate();
    let refusal = SecureListener::bind_web("127.0.0.1:0", &key, ListenOptions::new(), &web);
    assert!(refusal.unwrap_err().to_string().contains("web address"));
}
