use macroquad::prelude::*;
use tilewire::Client;
use tilewire_keys::{is_key_down, is_key_pressed};
use tilewire_kit::game::Viewport;
use tilewire_sandbox::{Action, HOTBAR_SLOTS, Input, Inventory, Item, Sandbox, can_place};

use super::layout::{self, Button};
use super::tile_under;

pub(crate) const KEYS: &[(&str, &str)] = &[
    ("A, D", "run"),
    ("Space, W", "jump"),
    ("S", "drop through a platform"),
    ("left button", "dig or fight"),
    ("right button", "place the block in hand"),
    ("1 to 9, wheel", "choose from the hotbar"),
    ("E", "bag and crafting"),
    ("Q, Shift+Q", "drop one, or the stack"),
    ("Tab", "players and pings"),
];
const DIGITS: [KeyCode; HOTBAR_SLOTS as usize] = {
    use KeyCode::*;
    [Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9]
};

/// Turns keys and mouse into input and actions.
#[derive(Default)]
pub(super) struct Controls {
    pub(super) is_bag_open: bool,
    /// The slot whose stack hangs on the pointer.
    pub(super) lifted: Option<u8>,
    /// The latest input. There is none in a replay.
    pub(super) input: Option<Input>,
    slot: u8,
    /// Whether the left button went down over the world, and not over a slot.
    is_pointing_at_world: bool,
    /// A block shows only after the next tick, and until then must not be placed again.
    just_placed: Option<[i32; 2]>,
}

impl Controls {
    pub(super) fn read(&mut self, client: &mut Client<Sandbox>, viewport: Viewport) -> Input {
        let aim = tile_under(viewport, mouse_position().into()).into();
        self.read_menu_keys();
        if let Some(inventory) = client.owned().map(|miner| &miner.inventory) {
            let actions = [
                self.click(inventory),
                self.place(client, aim),
                self.throw(inventory),
            ];
            for action in actions.into_iter().flatten() {
                // Only a stalled link refuses an action, and then the player sees nothing happen.
                client.act(action).ok();
            }
        }
        let input = Input {
            left: is_held(&[KeyCode::A, KeyCode::Left]),
            right: is_held(&[KeyCode::D, KeyCode::Right]),
            jump: is_held(&[KeyCode::Space, KeyCode::W, KeyCode::Up]),
            down: is_held(&[KeyCode::S, KeyCode::Down]),
            swing: self.is_pointing_at_world && is_button_held(MouseButton::Left),
            aim,
            slot: self.slot,
        };
        self.input.insert(input).clone()
    }

    pub(super) fn is_over_menu(&self) -> bool {
        match self.is_bag_open {
            true => layout::panel().contains(mouse_position().into()),
            false => Button::under_mouse(false).is_some(),
        }
    }

    fn read_menu_keys(&mut self) {
        self.is_bag_open ^= is_key_pressed(KeyCode::E);
        self.lifted = self.lifted.filter(|_| self.is_bag_open);
        if let Some(digit) = DIGITS.into_iter().position(is_key_pressed) {
            self.slot = digit as u8;
        }
        match mouse_wheel().1 {
            0.0 => {}
            ..0.0 => self.slot = (self.slot + 1) % HOTBAR_SLOTS,
            _ => self.slot = (self.slot + HOTBAR_SLOTS - 1) % HOTBAR_SLOTS,
        }
    }

    fn click(&mut self, inventory: &Inventory) -> Option<Action> {
        if !is_mouse_button_pressed(MouseButton::Left) {
            return None;
        }
        self.is_pointing_at_world = !self.is_over_menu() && self.lifted.is_none();
        match (Button::under_mouse(self.is_bag_open), self.lifted.take()) {
            (Some(Button::Recipe(recipe)), _) => return Some(Action::Craft(recipe)),
            (Some(Button::Slot(to)), Some(from)) => return Some(Action::Rearrange { from, to }),
            (Some(Button::Slot(slot)), None) if self.is_bag_open => {
                self.lifted = inventory.get(slot).map(|_| slot);
            }
            (Some(Button::Slot(slot)), None) => self.slot = slot,
            (None, Some(slot)) if !self.is_over_menu() => {
                let count = inventory.get(slot)?.count;
                return Some(Action::Drop { slot, count });
            }
            (None, _) => {}
        }
        None
    }

    fn place(&mut self, client: &Client<Sandbox>, tile: [i32; 2]) -> Option<Action> {
        if is_mouse_button_pressed(MouseButton::Right) {
            self.just_placed = None;
        }
        let slot = self.slot;
        let Item::Block(block) = client.owned()?.inventory.get(slot)?.item else {
            return None;
        };
        let is_wanted = is_button_held(MouseButton::Right) && !self.is_over_menu();
        let is_placed = is_wanted
            && can_place(client.terrain(), client.body()?.aabb(), block, tile)
            && self.just_placed.replace(tile) != Some(tile);
        is_placed.then_some(Action::Place { slot, tile })
    }

    fn throw(&self, inventory: &Inventory) -> Option<Action> {
        let slot = self.slot;
        let count = match is_held(&[KeyCode::LeftShift, KeyCode::RightShift]) {
            true => inventory.get(slot)?.count,
            false => 1,
        };
        is_key_pressed(KeyCode::Q).then_some(Action::Drop { slot, count })
    }
}

/// A tap counts even if it began and ended within one frame.
fn is_held(keys: &[KeyCode]) -> bool {
    (keys.iter()).any(|&key| is_key_down(key) || is_key_pressed(key))
}

fn is_button_held(button: MouseButton) -> bool {
    is_mouse_button_down(button) || is_mouse_button_pressed(button)
}
