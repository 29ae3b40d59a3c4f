//! Where the hotbar, the bag and the recipes are, for drawing them and for clicking on them.

use macroquad::prelude::*;
use tilewire_sandbox::{HOTBAR_SLOTS, RECIPES, SLOTS};

const SLOT_SIDE: f32 = 40.0;
const PITCH: f32 = SLOT_SIDE + 4.0;
const PADDING: f32 = 8.0;
/// Room for a line of text.
const HEADING: f32 = 22.0;

/// Something to click on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Button {
    Slot(u8),
    Recipe(u8),
}

impl Button {
    pub(super) fn all(is_bag_open: bool) -> impl Iterator<Item = Self> {
        let (slots, recipes) = match is_bag_open {
            true => (SLOTS, RECIPES.len() as u8),
            false => (HOTBAR_SLOTS, 0),
        };
        ((0..slots).map(Self::Slot)).chain((0..recipes).map(Self::Recipe))
    }

    pub(super) fn under_mouse(is_bag_open: bool) -> Option<Self> {
        Self::all(is_bag_open).find(|button| button.area().contains(mouse_position().into()))
    }

    pub(super) fn area(self) -> Rect {
        let (column, rise) = match self {
            Self::Slot(slot @ ..HOTBAR_SLOTS) => (slot, 0.0),
            Self::Slot(slot) => (
                slot % HOTBAR_SLOTS,
                f32::from(slot / HOTBAR_SLOTS) * PITCH + PADDING,
            ),
            Self::Recipe(recipe) => (recipe, 3.0 * PITCH + PADDING + HEADING),
        };
        let left = (screen_width() - f32::from(HOTBAR_SLOTS) * PITCH + 4.0) / 2.0;
        let top = screen_height() - SLOT_SIDE - 12.0 - rise;
        Rect::new(
            left.floor() + f32::from(column) * PITCH,
            top,
            SLOT_SIDE,
            SLOT_SIDE,
        )
    }
}

/// What lies behind the buttons while the bag is open.
pub(super) fn panel() -> Rect {
    let last = Button::Slot(HOTBAR_SLOTS - 1).area();
    let Rect { x, y, w, h } = Button::Recipe(0).area().combine_with(last);
    Rect::new(
        x - PADDING,
        y - HEADING - 4.0,
        w + 2.0 * PADDING,
        h + HEADING + 4.0 + PADDING,
    )
}
