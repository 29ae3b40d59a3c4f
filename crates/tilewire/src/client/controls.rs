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
    /// The same for the first frame since the last tick in which a key went down.
    at_press: Option<(G::Input, Drawn)>,
    pub(super) actions: Vec<(G::Action, Drawn)>,
    bytes: Vec<u8>,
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
            at_press: None,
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
        self.latch.on_frame(keys);
        // The keys of an input with a NaN still count.
        if !matches!(as_sent(&input, &mut self.bytes), Err(ActError::Encode(_))) {
            self.held.0 = input;
        }
        self.held.1 = drawn;
        if keys & !std::mem::replace(&mut self.keys, keys) != 0 {
            // A shot goes where it was aimed when its key went down, however long the tick takes.
            self.at_press.get_or_insert_with(|| self.held.clone());
        }
    }

    /// `is_last` says that no other tick follows in this frame.
    pub(super) fn for_tick(&mut self, is_last: bool) -> Result<Latched<'_, G>, EncodeError> {
        let (mut input, drawn) = self.at_press.take().unwrap_or_else(|| self.held.clone());
        let keys = self.latch.for_tick(is_last);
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
