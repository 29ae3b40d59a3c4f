//! What a server reads from a browser: HTTP/1 and HTTP/3 requests, WebSocket frames and paths.
#![no_main]

use std::path::Component;

use libfuzzer_sys::fuzz_target;
use tilewire_channel::Privacy;
use tilewire_net::fuzzing::{
    admit_plain_request, decode_websocket, has_http3_request, served_path,
};

const UPGRADE: &str = "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a\r\n";

fuzz_target!(|input: (&[u8], u8, [&str; 3])| {
    let (bytes, cut, [target, origin, headers]) = input;
    let whole = decode_websocket([bytes].into_iter());
    let in_pieces = decode_websocket(bytes.chunks(usize::from(cut) + 1));
    assert_eq!(whole.ok(), in_pieces.ok());

    has_http3_request(bytes).ok();
    let head =
        format!("GET /tilewire{target} HTTP/1.1\r\n{UPGRADE}Origin: {origin}\r\n{headers}\r\n");
    for head in [head.as_bytes(), bytes] {
        assert!(admit_plain_request(head).is_none_or(|it| it == Privacy::Open));
    }

    if let Some(path) = served_path(target) {
        let mut components = path.components();
        assert!(components.all(|it| matches!(it, Component::Normal(_))));
    }
});
