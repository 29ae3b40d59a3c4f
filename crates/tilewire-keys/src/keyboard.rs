//! Which keys are down, by X11's key codes.

use macroquad::input::KeyCode::{self, *};

/// The keys that a layout changes, row by row, each row with the code of its first key.
#[rustfmt::skip]
const ROWS: [(u8, &[KeyCode]); 4] = [
    (10, &[Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0, Minus, Equal]),
    (24, &[Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket]),
    (38, &[A, S, D, F, G, H, J, K, L, Semicolon, Apostrophe, GraveAccent]),
    (51, &[Backslash, Z, X, C, V, B, N, M, Comma, Period, Slash]),
];

#[derive(Clone, Copy, Default)]
pub(crate) struct KeyState {
    pub(crate) is_down: bool,
    pub(crate) is_pressed: bool,
    released_at_millis: Option<u32>,
}

pub(crate) struct Keyboard([KeyState; 256]);

impl Keyboard {
    pub(crate) fn new() -> Self {
        Self([KeyState::default(); 256])
    }

    /// `None` for a key that is the same on every layout.
    pub(crate) fn state(&self, key: KeyCode) -> Option<KeyState> {
        let mut keys = (ROWS.iter()).flat_map(|&(first, row)| row.iter().zip(first..));
        let (_, code) = keys.find(|&(&it, _)| it == key)?;
        Some(self.0[usize::from(code)])
    }

    pub(crate) fn press(&mut self, code: u8, at_millis: u32) {
        let key = &mut self.0[usize::from(code)];
        // A held key repeats as a release and a press with one timestamp.
        key.is_pressed |= key.released_at_millis != Some(at_millis);
        key.is_down = true;
    }

    pub(crate) fn release(&mut self, code: u8, at_millis: u32) {
        let key = &mut self.0[usize::from(code)];
        // X.Org sends a second listener such a release before a first press too.
        key.released_at_millis = std::mem::take(&mut key.is_down).then_some(at_millis);
    }

    /// The releases would go to another window.
    pub(crate) fn lose_focus(&mut self) {
        self.0.iter_mut().for_each(|key| key.is_down = false);
    }

    pub(crate) fn end_frame(&mut self) {
        self.0.iter_mut().for_each(|key| key.is_pressed = false);
    }
}

#[test]
fn a_tap_counts_for_one_frame_and_a_repeat_is_no_tap() {
    let mut keyboard = Keyboard::new();
    let frame = |keyboard: &mut Keyboard| {
        let state = keyboard.state(D).unwrap();
        keyboard.end_frame();
        (state.is_down, state.is_pressed)
    };
    keyboard.press(40, 1);
    keyboard.release(40, 2);
    assert_eq!(frame(&mut keyboard), (false, true));
    assert_eq!(frame(&mut keyboard), (false, false));
    keyboard.release(40, 3);
    keyboard.press(40, 3);
    assert_eq!(frame(&mut keyboard), (true, true));
    keyboard.release(40, 500);
    keyboard.press(40, 500);
    assert_eq!(frame(&mut keyboard), (true, false));
    keyboard.lose_focus();
    assert_eq!(frame(&mut keyboard), (false, false));
    assert!(keyboard.state(Space).is_none());
}
