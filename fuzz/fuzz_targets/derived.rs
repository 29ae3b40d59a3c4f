//! Any payload is refused with a printable error, or decodes to a packet that can be sent on.

#![no_main]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use libfuzzer_sys::fuzz_target;
use tilewire_codec::{ConnectionApproved, Login, TileSet};
use tilewire_codec::{
    Decode, Encode, Frame, PacketId, PacketSet, Quantized, Varint, encode_payload,
};

#[derive(PacketSet)]
enum Message<'a> {
    Login(Login<'a>),
    Approved(ConnectionApproved),
    TileSet(TileSet),
    #[wire(id = 4)]
    Exact(Exact<'a>),
    #[wire(id = 5)]
    Lossy(Lossy),
}

/// Each of these values has one encoding only.
#[derive(Encode, Decode)]
enum Exact<'a> {
    Borrowed(&'a str, &'a [u8]),
    Owned(String, Vec<u8>, Arc<str>),
    Varints(
        #[wire(with = Varint)] u64,
        #[wire(with = Vec<Option<Varint>>)] Vec<Option<i16>>,
    ),
    Records(Vec<Record>),
    Empties(Vec<Vec<()>>, VecDeque<Box<[(); 2]>>),
    Sparse(Vec<Option<[u64; 128]>>),
    List(Vec<Exact<'a>>),
    Slice(Box<[Exact<'a>]>),
    #[wire(tag = 200)]
    Pair([Option<Box<Exact<'a>>>; 2]),
}

#[derive(Encode, Decode)]
struct Record {
    id: u32,
    height: f32,
    alive: bool,
    facing: Facing,
    #[wire(with = [Quantized<i16, 100>; 2])]
    velocity: [f32; 2],
}

#[derive(Encode, Decode)]
enum Facing {
    Left,
    Right = 5,
}

/// Decoding sorts or rounds these, so only their second encoding is stable.
#[derive(Encode, Decode)]
enum Lossy {
    Map(BTreeMap<i8, Lossy>),
    Set(BTreeSet<String>),
    Signed(#[wire(with = Quantized<i32, 1000>)] f32),
    Unsigned(#[wire(with = Quantized<u32, 3>)] f32),
    Wide(#[wire(with = Quantized<i32, 4096>)] f64),
}

fuzz_target!(|input: &[u8]| {
    let [id, payload @ ..] = input else { return };
    let received = Frame::new(PacketId::new((*id).into()), payload);
    let message = match received.decode::<Message>() {
        Ok(message) => message,
        Err(error) => return assert!(!error.to_string().contains(char::is_control)),
    };

    let (mut first, mut second) = (Vec::new(), Vec::new());
    let sent = encode_payload(&message, &mut first).unwrap();
    if let Message::Lossy(_) = message {
        let again: Message = sent.decode().unwrap();
        assert_eq!(encode_payload(&again, &mut second), Ok(sent));
    } else {
        assert_eq!(sent, received);
    }
});
