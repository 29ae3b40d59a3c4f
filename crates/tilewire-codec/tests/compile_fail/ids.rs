use tilewire_codec::{Login, Packet, PacketSet};

#[derive(PacketSet)]
enum Duplicates<'a> {
    #[wire(id = 1)]
    Hello,
    #[wire(id = 300)]
    Chat,
    #[wire(id = 300)]
    Emote,
    Login(Login<'a>),
}

#[derive(PacketSet)]
enum OutOfRange {
    #[wire(id = 0)]
    Reserved,
    #[wire(id = 65_537)]
    TooLarge,
}

#[derive(Packet)]
#[wire(id = 0)]
struct Reserved;

fn main() {}
