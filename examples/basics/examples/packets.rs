//! Declares a game's packets, sends them through a stream cut into pieces, and meets a bad one.
//!
//! `cargo run -p tilewire-basics --example packets`

use std::error::Error;

use tilewire_codec::{Decode, Encode, PacketSet, Quantized, TileSet, Varint};
use tilewire_codec::{FrameDecoder, encode_frame};

#[derive(Debug, PacketSet)]
enum ToClient<'a> {
    TileSet(TileSet),
    #[wire(id = 300)]
    Chat {
        text: &'a str,
    },
    #[wire(id = 310)]
    Update {
        entities: Vec<Entity>,
    },
}

#[derive(Debug, Encode, Decode)]
struct Entity {
    #[wire(with = Varint)]
    id: u32,
    #[wire(with = [Quantized<i16, 256>; 2])]
    velocity: [f32; 2],
}

fn main() -> Result<(), Box<dyn Error>> {
    let entities = vec![Entity {
        id: 7,
        velocity: [1.5, -0.3],
    }];
    let mut stream = Vec::new();
    for packet in [
        ToClient::TileSet(TileSet { x: 4, y: 9, id: 0 }),
        ToClient::Chat { text: "hello" },
        ToClient::Update { entities },
    ] {
        let start = stream.len();
        encode_frame(&packet, &mut stream)?;
        println!("sent     {:02x?}", &stream[start..]);
    }
    // A packet from a newer game, and a Chat whose text is not UTF-8.
    stream.extend([0, 2, 3, 231]);
    stream.extend([0, 5, 1, 44, 0, 1, 0xff]);

    let mut decoder = FrameDecoder::new();
    for piece in stream.chunks(5) {
        decoder.push(piece);
        while let Some(frame) = decoder.next_frame()? {
            match frame.decode_known::<ToClient>() {
                Ok(Some(packet)) => println!("received {packet:?}"),
                Ok(None) => println!("skipped  packet {}", frame.id),
                Err(error) => println!("refused  {error}"),
            }
        }
    }
    Ok(decoder.finish()?)
}
