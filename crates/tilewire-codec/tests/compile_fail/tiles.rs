use tilewire_derive::Tile;

#[derive(Tile)]
struct Id(u8);

#[derive(Tile)]
enum Painted {
    Wall(u8),
}

#[derive(Tile)]
#[repr(i64)]
enum Wide {
    Far = 1 << 31,
}

#[derive(Clone, Copy, PartialEq, Eq, Tile)]
enum Block {
    Air,
}

fn takes_tile(_: impl tilewire_world::Tile) {}

fn main() {
    takes_tile(Block::Air);
}
