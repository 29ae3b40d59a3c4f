//! The keys in a game's input, a bit each.

use crate::game::Game;

pub(crate) fn read<G: Game>(input: &mut G::Input) -> u64 {
    let keys = G::keys(input).into_iter().zip(0..u64::BITS);
    keys.map(|(key, bit)| u64::from(*key) << bit).sum()
}

pub(crate) fn write<G: Game>(input: &mut G::Input, down: u64) {
    for (key, bit) in G::keys(input).into_iter().zip(0..u64::BITS) {
        *key = down >> bit & 1 == 1;
    }
}
