//! Latches what a player does in frames, until a tick takes it.

use tilewire_codec::{EncodeError, decode_finite, encode};
use tilewire_sync::KeyLatch;

use super::event::ActError;
use super::places::Drawn;
use crate::game::{Data, Game};
use crate::keys;
use crate::protocol::limits::MAX_INPUT_BYTES;

pub(super) struct Controls<G: Game> {
    latch: KeyLatch,
    keys: u64,
    /// The latest input that could be sent, and what was on the screen for it.
    held: (G::Input, Drawn),
    /// The first frame since the last tick in which keys went down.
    press: Option<Press<G>>,
    /// A later one. A tick has one aim and one viewpoint, so these keys wait for the next.
    next_press: Option<Press<G>>,
    pub(super) actions: Vec<(G::Action, Drawn)>,
    bytes: Vec<u8>,
}

/// A shot goes where it was aimed when its key went down, however long the tick takes.
struct Press<G: Game> {
    keys: u64,
    held: (G::Input, Drawn),
}

/// What one tick gets.
pub(super) struct Latched<'a, G: Game> {
    /// As the server will decode it.
    pub(super) input: G::Input,
    pub(super) bytes: &'a [u8],
    pub(super) keys: u64,
    pub(super) drawn: Drawn,
}

impl<G: Game> Controls<G> {
    pub(super) fn new() -> Self {
        Self {
            latch: KeyLatch::default(),
            keys: 0,
            held: Default::default(),
            press: None,
            next_press: None,
            actions: Vec::new(),
            bytes: Vec::new(),
        }
    }

    pub(super) fn act(&mut self, action: &G::Action, drawn: Drawn) -> Result<(), ActError> {
        self.actions
            .push((as_sent(action, &mut self.bytes)?, drawn));
        Ok(())
    }

    pub(super) fn on_frame(&mut self, mut input: G::Input, drawn: Drawn) {
        let keys = keys::read::<G>(&mut input);
        // The keys of an input with a NaN still count.
        if !matches!(as_sent(&input, &mut self.bytes), Err(ActError::Encode(_))) {
            self.held.0 = input;
        }
        self.held.1 = drawn;
        let earlier = self.press.as_ref().map(|press| press.keys);
        let pressed = keys & !std::mem::replace(&mut self.keys, keys) & !earlier.unwrap_or(0);
        if pressed != 0 {
            let press = match earlier {
                None => &mut self.press,
                Some(_) => &mut self.next_press,
            };
            let held = self.held.clone();
            press.get_or_insert(Press { keys: 0, held }).keys |= pressed;
        }
        let waiting = self.next_press.as_ref().map_or(0, |press| press.keys);
        self.latch.on_frame(keys & !waiting);
    }

    /// `is_last` says that no other tick follows in this frame.
    pub(super) fn for_tick(&mut self, is_last: bool) -> Result<Latched<'_, G>, EncodeError> {
        let press = std::mem::replace(&mut self.press, self.next_press.take());
        let (mut input, drawn) = press.map_or_else(|| self.held.clone(), |press| press.held);
        let keys = self.latch.for_tick(is_last);
        if let Some(next) = &self.press {
            self.latch.on_frame(self.keys | next.keys);
        }
        keys::write::<G>(&mut input, keys);
        Ok(Latched {
            input: as_sent(&input, &mut self.bytes).map_err(EncodeError::invalid)?,
            bytes: &self.bytes,
            keys,
            drawn,
        })
    }
}

/// Encodes a value into `bytes`, and returns it as the server will see it: quantised, perhaps.
fn as_sent<T: Data>(value: &T, bytes: &mut Vec<u8>) -> Result<T, ActError> {
    bytes.clear();
    encode(value, bytes)?;
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(ActError::TooLarge(bytes.len()));
    }
    Ok(decode_finite(bytes).map_err(EncodeError::invalid)?)
}
