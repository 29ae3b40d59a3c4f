use std::marker::PhantomData;

use tilewire_codec::{Decode, Encode, Quantized, Varint, encode};

use crate::{assert_layout, refusal};

#[derive(Debug, PartialEq, Encode, Decode)]
struct Unit;

#[derive(Debug, PartialEq, Encode, Decode)]
struct Name(String);

#[derive(Debug, PartialEq, Encode, Decode)]
struct Pair(u8, bool);

#[derive(Debug, PartialEq, Encode, Decode)]
struct Player {
    r#type: u16,
    name: Name,
    hands: Vec<Pair>,
}

#[derive(Debug, PartialEq, Encode, Decode)]
enum Action {
    Idle,
    Say(String),
    #[wire(tag = 200)]
    Dig {
        x: i8,
        hard: bool,
    },
    Swap(u8, u8),
}

#[test]
fn a_struct_is_its_fields_in_order() {
    assert_layout(Unit, &[]);
    let player = Player {
        r#type: 258,
        name: Name("a".into()),
        hands: vec![Pair(7, true)],
    };
    assert_layout(player, &[1, 2, 0, 1, b'a', 1, 7, 1]);
    assert_eq!(Player::MIN_SIZE, 5);
}

#[test]
fn an_enum_is_a_varint_tag_and_the_fields() {
    assert_layout(Action::Idle, &[0]);
    assert_layout(Action::Say("a".into()), &[1, 0, 1, b'a']);
    assert_layout(Action::Dig { x: -1, hard: true }, &[0xc8, 1, 0xff, 1]);
    assert_layout(Action::Swap(3, 4), &[0xc9, 1, 3, 4]);
}

#[test]
fn tags_follow_discriminants_unless_overridden() {
    const LAVA: i8 = 9;
    #[derive(Debug, PartialEq, Encode, Decode)]
    #[repr(i8)]
    enum Tile {
        Dirt = 1 << 2,
        Stone,
        Lava = LAVA,
        #[wire(tag = 0)]
        Void = -1,
    }
    assert_layout(
        [Tile::Dirt, Tile::Stone, Tile::Lava, Tile::Void],
        &[4, 5, 9, 0],
    );
}

#[test]
fn an_empty_enum_has_no_values() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    enum Never {}
    assert_layout(None::<Never>, &[0]);
    assert_eq!(
        refusal::<Never>(&[0]).to_string(),
        "Never: unknown variant 0"
    );
}

#[test]
fn text_and_bytes_are_borrowed_from_the_input() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct File<'a, 'de> {
        name: &'a str,
        data: Option<&'de [u8]>,
    }
    let bytes = [0, 1, b'f', 1, 2, 8, 9];
    assert_layout(
        File {
            name: "f",
            data: Some(&[8, 9]),
        },
        &bytes,
    );
    let file: File = tilewire_codec::decode(&bytes).unwrap();
    assert!(std::ptr::eq(file.name.as_bytes(), &bytes[2..3]));
    assert!(std::ptr::eq(file.data.unwrap(), &bytes[5..]));
}

#[test]
fn only_what_is_sent_needs_the_traits() {
    trait Game {
        type View;
    }
    #[derive(Debug, PartialEq)]
    struct Arena;
    impl Game for Arena {
        type View = u8;
    }
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct View<G: Game>(G::View);
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Update<G, const N: usize, Tick = u32>
    where
        G: Game<View = u8>,
    {
        #[wire(with = Varint)]
        tick: Tick,
        views: [View<G>; N],
        #[wire(skip)]
        game: PhantomData<G>,
    }
    let update = Update::<Arena, 2> {
        tick: 5,
        views: [View(6), View(7)],
        game: PhantomData,
    };
    assert_layout(update, &[5, 6, 7]);
}

#[test]
fn generic_types_may_contain_themselves_and_each_other() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Tree<T>(T, Vec<Tree<T>>, Option<Box<Self>>);
    let leaf = |value| Tree(value, vec![], None);
    assert_layout(Tree(1_u8, vec![leaf(2)], None), &[1, 1, 2, 0, 0, 0]);

    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Bag<T>(T, #[wire(no_bound)] Vec<Slot<T>>);
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Slot<T>(T, Option<Bag<T>>);
    assert_layout(Bag(1_u8, vec![Slot(2, None)]), &[1, 1, 2, 0]);
}

#[test]
fn a_skipped_field_decodes_as_its_default() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Cached(#[wire(skip)] usize, u8);
    assert_eq!(crate::bytes_of(&Cached(99, 1)), [1]);
    assert_layout(Cached(0, 1), &[1]);
}

#[test]
fn formats_nest_in_options_arrays_and_vectors() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Compact {
        #[wire(with = Option<Varint>)]
        target: Option<u32>,
        #[wire(with = [Quantized<i16, 256>; 2])]
        velocity: [f32; 2],
        #[wire(with = Vec<Varint>)]
        deltas: Vec<i64>,
    }
    let value = Compact {
        target: Some(300),
        velocity: [1.5, -1.0],
        deltas: vec![-1, 1],
    };
    assert_layout(value, &[1, 0xac, 2, 1, 0x80, 0xff, 0, 2, 1, 2]);
}

#[test]
fn errors_name_the_type_and_the_path_to_the_field() {
    let messages = [
        refusal::<Player>(&[1]),
        refusal::<Player>(&[0, 0, 0, 1, 0xff]),
        refusal::<Player>(&[0, 0, 0, 0, 1, 7, 2]),
        refusal::<Action>(&[0xc8, 1, 0, 9]),
        refusal::<Action>(&[1, 0, 1, 0xff]),
        refusal::<Action>(&[2]),
    ];
    assert_eq!(
        messages.map(|error| error.to_string()),
        [
            "Player.type: truncated: needs 2 bytes, has 1",
            "Player.name: text is not UTF-8",
            "Player.hands.1: bad bool: 2 is neither 0 nor 1",
            "Action.Dig.hard: bad bool: 9 is neither 0 nor 1",
            "Action.Say: text is not UTF-8",
            "Action: unknown variant 2",
        ]
    );
    let error = encode(&Action::Say("x".repeat(65_536)), &mut Vec::new()).unwrap_err();
    assert_eq!(
        (error.packet(), error.field()),
        (Some("Action"), Some("Say"))
    );
}

#[test]
#[expect(dead_code, reason = "the names are there to be in the way")]
fn the_callers_names_do_not_reach_the_generated_code() {
    struct Result;
    struct Option;
    struct Ok;
    struct Some;
    struct Default;
    #[derive(Debug, PartialEq, tilewire_codec::Encode, tilewire_codec::Decode)]
    enum Reader {
        Error {
            reader: u8,
            writer: u8,
            #[wire(skip)]
            error: u8,
        },
    }
    impl Reader {
        fn encode(&self) {}
        fn decode() {}
    }
    assert_layout(
        Reader::Error {
            reader: 1,
            writer: 2,
            error: 0,
        },
        &[0, 1, 2],
    );
}

#[test]
fn a_macro_may_declare_the_type() {
    macro_rules! declare {
        ($Name:ident, $field:ident: $Type:ty, $tag:expr) => {
            #[derive(Debug, PartialEq, Encode, Decode)]
            enum $Name {
                #[wire(tag = $tag)]
                Only { $field: $Type },
            }
        };
    }
    declare!(Declared, value: Option<u8>, 2 + 3);
    assert_layout(Declared::Only { value: Some(4) }, &[5, 1, 4]);
}

#[test]
fn the_codec_may_be_reached_through_another_crate() {
    mod facade {
        pub(crate) use tilewire_codec as wire;
    }
    #[derive(Debug, PartialEq, Encode, Decode)]
    #[wire(crate = facade::wire)]
    struct Score(u8);
    assert_layout(Score(3), &[3]);
}

#[test]
fn a_size_is_fixed_only_if_every_value_has_it() {
    #[derive(Debug, PartialEq, Encode, Decode)]
    enum Near {
        A,
        B = 127,
    }
    #[derive(Debug, PartialEq, Encode, Decode)]
    enum Far {
        A,
        B = 128,
    }
    #[derive(Debug, PartialEq, Encode, Decode)]
    struct Record(
        Near,
        #[wire(with = [Quantized<i16, 2>; 1])] [f32; 1],
        #[wire(skip)] String,
    );

    assert_eq!(<Record as Encode>::FIXED_SIZE, Some(3));
    assert_eq!(<Record as Decode>::FIXED_SIZE, Some(3));
    let records = [Near::A, Near::B].map(|near| Record(near, [1.0], String::new()));
    assert_layout(Vec::from(records), &[2, 0, 0, 2, 127, 0, 2]);
    assert_layout(vec![Far::A, Far::B], &[2, 0, 0x80, 1]);
}
