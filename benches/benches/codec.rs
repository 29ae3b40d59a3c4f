//! Encoding and decoding a Login, a TileSet and an update of 100 entities.
//!
//! Each library writes into a buffer that it reuses, borrows the name, and allocates the list of
//! entities. Tilewire also frames each packet and dispatches on its id; the peers do neither, and
//! speedy keeps the machine's byte order.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use tilewire_codec::{Decode, Encode, Frame, Packet, PacketSet, encode_frame};

const BUFFER_BYTES: usize = 4096;

/// Declares structs that every library in the run can encode.
macro_rules! shared {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Encode, Decode)]
        #[cfg_attr(feature = "peers", derive(speedy::Readable, speedy::Writable))]
        #[cfg_attr(feature = "peers", derive(serde::Serialize, serde::Deserialize))]
        $item
    )*};
}

shared! {
    #[derive(Packet)]
    #[wire(id = 1)]
    struct Login<'a> {
        protocol: i32,
        username: &'a str,
    }

    #[derive(Packet)]
    #[wire(id = 33)]
    struct TileSet {
        x: i32,
        y: i32,
        id: i32,
    }

    #[derive(Packet)]
    #[wire(id = 300)]
    struct Update {
        entities: Vec<Entity>,
    }

    struct Entity {
        id: u32,
        x: f32,
        y: f32,
        velocity_x: f32,
        velocity_y: f32,
        flags: u8,
    }
}

#[derive(PacketSet)]
enum Received<'a> {
    Login(Login<'a>),
    TileSet(TileSet),
    Update(Update),
}

type Packets<'a> = (Login<'a>, TileSet, Update);

/// Encodes the packets into the buffer, and decodes them from it.
type RoundTrip = for<'a> fn(&Packets<'_>, &'a mut Vec<u8>) -> Packets<'a>;

fn packets() -> Packets<'static> {
    let mut rng = fastrand::Rng::with_seed(1);
    let entity = |_| Entity {
        id: rng.u32(..100_000),
        x: rng.f32() * 1024.0,
        y: rng.f32() * 256.0,
        velocity_x: rng.f32() - 0.5,
        velocity_y: rng.f32() - 0.5,
        flags: rng.u8(..),
    };
    (
        Login {
            protocol: 1,
            username: "player one",
        },
        TileSet {
            x: 812,
            y: 140,
            id: 7,
        },
        Update {
            entities: (0..100).map(entity).collect(),
        },
    )
}

fn with_tilewire<'a>((login, tile, update): &Packets<'_>, buffer: &'a mut Vec<u8>) -> Packets<'a> {
    buffer.clear();
    encode_frame(login, buffer).unwrap();
    encode_frame(tile, buffer).unwrap();
    encode_frame(update, buffer).unwrap();

    let mut bytes = black_box(buffer.as_slice());
    let mut next = || Frame::take(&mut bytes).unwrap().unwrap().decode().unwrap();
    match (next(), next(), next()) {
        (Received::Login(login), Received::TileSet(tile), Received::Update(update)) => {
            (login, tile, update)
        }
        _ => panic!("the packets changed their order"),
    }
}

#[cfg(feature = "peers")]
#[expect(clippy::ptr_arg, reason = "the signature is that of a RoundTrip")]
fn with_speedy<'a>(packets: &Packets<'_>, buffer: &'a mut Vec<u8>) -> Packets<'a> {
    speedy::Writable::write_to_buffer(packets, buffer).unwrap();
    speedy::Readable::read_from_buffer(black_box(buffer)).unwrap()
}

#[cfg(feature = "peers")]
#[expect(clippy::ptr_arg, reason = "the signature is that of a RoundTrip")]
fn with_postcard<'a>(packets: &Packets<'_>, buffer: &'a mut Vec<u8>) -> Packets<'a> {
    let bytes = postcard::to_slice(packets, buffer).unwrap();
    postcard::from_bytes(black_box(bytes)).unwrap()
}

fn codec(criterion: &mut Criterion) {
    let libraries: &[(&str, RoundTrip)] = &[
        ("tilewire", with_tilewire),
        #[cfg(feature = "peers")]
        ("speedy", with_speedy),
        #[cfg(feature = "peers")]
        ("postcard", with_postcard),
    ];
    let packets = packets();
    let mut group = criterion.benchmark_group("codec");
    for (name, round_trip) in libraries {
        let mut buffer = vec![0; BUFFER_BYTES];
        assert_eq!(round_trip(&packets, &mut buffer), packets);
        group.bench_function(*name, |bencher| {
            bencher.iter(|| drop(black_box(round_trip(black_box(&packets), &mut buffer))));
        });
    }
    group.finish();
}

criterion_group!(benches, codec);
criterion_main!(benches);
