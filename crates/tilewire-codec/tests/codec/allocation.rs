//! Once its buffers have grown, the codec allocates only for values that own memory.

use std::io;

use tilewire_codec::{Decode, Encode, Login, PacketSet, Quantized, Varint};
use tilewire_codec::{FrameDecoder, FrameReader, FrameWriter, encode_frame, encode_payload};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
struct Entity {
    #[wire(with = Varint)]
    id: u32,
    #[wire(with = [Quantized<i16, 256>; 2])]
    velocity: [f32; 2],
    target: Option<u16>,
}

const ENTITY: Entity = Entity {
    id: 300,
    velocity: [1.5, 0.0],
    target: Some(2),
};
const LOGIN: Message = Message::Login(Login {
    protocol: 1,
    username: "ann",
});

#[derive(Debug, PartialEq, PacketSet)]
enum Message<'a> {
    Login(Login<'a>),
    #[wire(id = 300)]
    Near([Entity; 2], &'a [u8]),
    #[wire(id = 301)]
    All(Vec<Entity>),
}

/// The allocations in 1,000 rounds, after a few to let buffers grow.
fn steady_allocations(mut round: impl FnMut()) -> u64 {
    (0..4).for_each(|_| round());
    allocation_counter::measure(|| (0..1000).for_each(|_| round())).count_total
}

/// Sends `message` through a decoder in pieces, round after round.
fn round_trip_allocations(message: &Message<'_>) -> u64 {
    let (mut stream, mut decoder) = (Vec::new(), FrameDecoder::new());
    steady_allocations(|| {
        stream.clear();
        encode_frame(message, &mut stream).unwrap();
        stream.chunks(5).for_each(|piece| decoder.push(piece));
        let frame = decoder.next_frame().unwrap().unwrap();
        assert_eq!(frame.decode().as_ref(), Ok(message));
    })
}

#[test]
fn borrowed_packets_make_the_round_trip_without_allocating() {
    assert_eq!(round_trip_allocations(&LOGIN), 0);
    assert_eq!(
        round_trip_allocations(&Message::Near([ENTITY; 2], &[1, 2])),
        0
    );
}

#[test]
fn a_decoded_list_is_one_allocation() {
    assert_eq!(
        round_trip_allocations(&Message::All(vec![ENTITY; 20])),
        1000
    );
}

#[test]
fn one_encoding_serves_many_peers_without_allocating() {
    let update = Message::All(vec![ENTITY; 20]);
    let (mut payload, mut queues) = (Vec::new(), vec![Vec::new(); 8]);
    let allocations = steady_allocations(|| {
        payload.clear();
        let frame = encode_payload(&update, &mut payload).unwrap();
        for queue in &mut queues {
            queue.clear();
            frame.encode(queue).unwrap();
        }
    });
    assert_eq!(allocations, 0);
    let mut framed = Vec::new();
    encode_frame(&update, &mut framed).unwrap();
    assert_eq!(queues, vec![framed; 8]);
}

#[test]
fn a_decoder_that_is_never_empty_does_not_grow() {
    let mut decoder = FrameDecoder::new();
    decoder.push(&[0, 2]);
    let allocations = steady_allocations(|| {
        decoder.push(&[0, 9, 0, 2]);
        assert!(decoder.next_frame().unwrap().is_some());
    });
    assert_eq!(allocations, 0);
}

#[test]
fn the_blocking_adapters_reuse_their_buffers() {
    let mut writer = FrameWriter::new(io::sink());
    assert_eq!(
        steady_allocations(|| writer.write_packet(&LOGIN).unwrap()),
        0
    );

    let stream = [&[0x0f, 0xfe][..], &[1; 0x0ffe]].concat().repeat(1004);
    let mut reader = FrameReader::new(stream.as_slice());
    assert_eq!(
        steady_allocations(|| assert!(reader.read_frame().unwrap().is_some())),
        0
    );
}
