//! The sprites that are drawn texel by texel, with a letter for each colour.

use macroquad::prelude::*;
use tilewire_sandbox::{CRACK_STAGES, Pickaxe};

use super::{Sprite, shade};

/// Sprites side by side, with a space between them.
type Sheet = [&'static str; 8];

const MINER: Sheet = [
    "........ ........ ........ ........ ........",
    "..yyyy.. ........ ........ ........ ........",
    ".yyyyyyw ........ ........ ........ ........",
    ".oooooo. ..wwww.. ........ ........ ........",
    ".Bsssss. .llwwww. ..nnnn.. ..nnnn.. ..nnnn..",
    ".Bssksk. .llwwww. ..nNnn.. .nnN.nn. ...nnN..",
    ".Bsssss. .lllwww. ..nNnn.. Bnn..nn. ..BnnN..",
    "..sssS.. ..BByB.. ..BBBBB. BB...BBB ...BBB..",
];
const CREATURES: Sheet = [
    "........ ........ ........ ........ ..gggg..",
    "........ P......P ........ .ww..ww. .glllgg.",
    "..cccc.. pP....Pp ........ wwwwwwww .glGlgG.",
    ".cwcccC. ppP..Ppp ..P..P.. wwwwwwww .gGGGgG.",
    "cwcccccC .pppppp. .pppppp. wwwwwwwl .glGlgG.",
    "cckcckcC ..rppr.. pprpprpp .wwwwwl. .glGlgG.",
    "cckcckCC ...pp... pP.pp.Pp ..wwll.. .gllggG.",
    ".CCCCCC. ........ P......P ...wl... GGGGGGGG",
];
const PLANTS: Sheet = [
    "........ ........ ........",
    "........ ........ ........",
    "........ ........ ..r.....",
    "........ .....w.. .ryr....",
    "...v.... ....wyw. ..r.....",
    ".v.v..v. .v...w.. ..V...v.",
    ".V.Vv.V. .V...V.. ..Vv..V.",
    ".VVVV.V. .VV.VV.. ..V..VV.",
];
const ITEMS: Sheet = [
    "....o... tttttttt ........ ........ ........ ...ww...",
    "...oyo.. bbbBbbbb ........ ..GGG... ........ ..wmmM..",
    "..oywo.. BBBBBBBB .bbbbtt. .GgGGkk. ..wwwll. .wmmmMM.",
    "...yy... .B....B. bBbbtbbt GGGGkkk. .wllllgg .wmmmMM.",
    "...tb... ........ bbBBtbbt GGkkkkkk llllllgg .mmmmMM.",
    "...bB... ........ .BBBBtt. .kkkkkk. gggggggG .mmmMMM.",
    "...bB... ........ ........ ..kkk... ........ ..mMMM..",
    "...bB... ........ ........ ........ ........ ...MM...",
];
/// Its head takes the colour of its material.
const PICKAXE: Sheet = [
    ".11111..", "1222211.", "....b211", "...bB.21", "..bB..21", ".bB...21", "bB....21", "B......1",
];
/// Each digit is the stage at which that texel cracks.
const CRACKS: Sheet = [
    "5.3...4.", ".42..23.", "..1.1..5", "32.00.4.", "..10012.", ".52..1.3", ".3.4.2..", "4..5..34",
];

pub(super) fn paint(atlas: &mut Image) {
    let sheets = [MINER, CREATURES, PLANTS, ITEMS].into_iter();
    let pictures = sheets.flat_map(|sheet| (0..=sheet[0].len() / 9).map(move |n| (sheet, n)));
    for ((sheet, column), index) in pictures.zip(0..) {
        Sprite::picture(index).paint(atlas, |at| color(letter(sheet, column, at)));
    }
    let materials = [
        (Pickaxe::Wooden, b't'),
        (Pickaxe::Stone, b'g'),
        (Pickaxe::Iron, b'w'),
        (Pickaxe::Crystal, b'm'),
    ];
    for (pickaxe, head) in materials {
        Sprite::pickaxe(pickaxe).paint(atlas, |at| match letter(PICKAXE, 0, at) {
            b'1' => color(head),
            b'2' => shade(color(head), 0.7),
            other => color(other),
        });
    }
    for stage in 0..CRACK_STAGES {
        let is_cracked = |at| (b'0'..=b'0' + stage).contains(&letter(CRACKS, 0, at));
        Sprite::cracks(stage).paint(atlas, |at| {
            BLACK.with_alpha(0.8 * f32::from(is_cracked(at)))
        });
    }
}

fn letter(sheet: Sheet, column: usize, at: IVec2) -> u8 {
    sheet[at.y as usize].as_bytes()[9 * column + at.x as usize]
}

fn color(letter: u8) -> Color {
    Color::from_hex(match letter {
        b'w' => 0xffffff,
        b'l' => 0xc8ccd4,
        b'g' => 0x9298a4,
        b'G' => 0x555a68,
        b'k' => 0x20202c,
        b't' => 0xd8a868,
        b'b' => 0x9a6838,
        b'B' => 0x5c3a22,
        b's' => 0xf4c49c,
        b'S' => 0xd49c78,
        b'y' => 0xffd84a,
        b'o' => 0xf09028,
        b'r' => 0xf04848,
        b'n' => 0x3c5088,
        b'N' => 0x283460,
        b'c' => 0x58b8f8,
        b'C' => 0x3078d0,
        b'p' => 0x8a62b0,
        b'P' => 0x5a3c80,
        b'm' => 0xe88cff,
        b'M' => 0xa850e0,
        b'v' => 0x7cd050,
        b'V' => 0x48a038,
        _ => return BLANK,
    })
}
