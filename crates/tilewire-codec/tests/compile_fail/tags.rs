use tilewire_codec::Encode;

#[derive(Encode)]
enum Duplicate {
    First,
    #[wire(tag = 0)]
    Second,
}

#[derive(Encode)]
enum Negative {
    Left = -1,
}

fn main() {}
