use tilewire_codec::{Encode, Packet, PacketSet};

#[derive(Packet)]
struct NoId;

#[derive(PacketSet)]
enum NoVariantId {
    Quit,
}

#[derive(PacketSet)]
enum NoIdForAParameter<T> {
    Game(T),
}

#[derive(PacketSet)]
struct NotAnEnum;

#[derive(Encode)]
enum IdForTag {
    #[wire(id = 4)]
    Dig,
}

#[derive(Encode)]
struct UnknownKey(#[wire(varint)] u32);

#[derive(Encode)]
struct SkippedFormat(#[wire(skip, with = Varint)] u32);

#[derive(Packet)]
#[wire(id = 4)]
#[wire(id = 5)]
struct TwoIds;

#[derive(Encode)]
union Union {
    bits: u32,
}

fn main() {}
