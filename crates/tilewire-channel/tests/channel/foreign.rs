//! tokio-util's `LengthDelimitedCodec` as the client and as the server, with none of our code.

use std::thread;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tilewire_channel::{Channel, Disconnect, ListenOptions, TcpChannel};
use tilewire_codec::{ConnectionApproved, Login, TileSet};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use crate::harness::Seen::Message;
use crate::harness::{bound_hub, eventually, message, next_connection, next_event, receive};

const LOGIN: &[u8] = b"\0\x01\0\0\0\x01\0\x05tokio";
const APPROVED: &[u8] = b"\0\x03\0\0\0\x07";
const TILE_SET: &[u8] = b"\0\x21\xff\xff\xff\xfe\0\0\x01\0\0\0\0\x05";
const KICK: &[u8] = b"\0\0\0\0\x02\0\x03bye";

const DECODED_LOGIN: Login<'_> = Login {
    protocol: 1,
    username: "tokio",
};
const DECODED_TILE_SET: TileSet = TileSet {
    x: -2,
    y: 256,
    id: 5,
};

struct Peer(Framed<TcpStream, LengthDelimitedCodec>);

impl Peer {
    fn new(stream: TcpStream) -> Self {
        Self(
            LengthDelimitedCodec::builder()
                .length_field_length(2)
                .new_framed(stream),
        )
    }

    async fn send(&mut self, body: &[u8]) {
        self.0.send(Bytes::copy_from_slice(body)).await.unwrap();
    }

    /// The next frame that is not a ping.
    async fn receive(&mut self) -> Vec<u8> {
        loop {
            match &self.0.next().await.unwrap().unwrap()[..] {
                [0, 0, 1, token @ ..] => self.send(&[&[0, 0, 2], token].concat()).await,
                body => return body.to_vec(),
            }
        }
    }
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_io().build().unwrap()
}

#[test]
fn a_tokio_client_logs_in_to_our_server() {
    let (mut hub, address) = bound_hub(ListenOptions::new());
    let client = thread::spawn(move || {
        runtime().block_on(async {
            let mut peer = Peer::new(TcpStream::connect(address).await.unwrap());
            peer.send(LOGIN).await;
            [
                peer.receive().await,
                peer.receive().await,
                peer.receive().await,
            ]
        })
    });

    let id = next_connection(&mut hub);
    let Message(_, packet, payload) = next_event(&mut hub) else {
        panic!("the client must log in");
    };
    assert_eq!(message(packet, &payload).decode(), Ok(DECODED_LOGIN));
    eventually(|| hub.channel(id).unwrap().stats().round_trip);
    hub.send_packet(id, &ConnectionApproved { player_id: 7 })
        .unwrap();
    hub.send_packet(id, &DECODED_TILE_SET).unwrap();
    hub.close(id, Disconnect::Kicked("bye".into())).unwrap();
    assert_eq!(client.join().unwrap(), [APPROVED, TILE_SET, KICK]);
}

#[test]
fn our_client_logs_in_to_a_tokio_server() {
    let runtime = runtime();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let mut client = TcpChannel::connect(listener.local_addr().unwrap());
    client.send_packet(&DECODED_LOGIN).unwrap();
    client.flush();

    let _peer = runtime.block_on(async {
        let mut peer = Peer::new(listener.accept().await.unwrap().0);
        assert_eq!(peer.receive().await, LOGIN);
        for body in [APPROVED, TILE_SET, &[1; 65_535], KICK] {
            peer.send(body).await;
        }
        peer
    });

    let approved = eventually(|| Some(client.receive().unwrap()?.decode()));
    assert_eq!(approved, Ok(ConnectionApproved { player_id: 7 }));
    let tile = eventually(|| Some(client.receive().unwrap()?.decode()));
    assert_eq!(tile, Ok(DECODED_TILE_SET));
    assert!(receive(&mut client).unwrap() == [1; 65_533]);
    assert_eq!(receive(&mut client), Err(Disconnect::Kicked("bye".into())));
}
