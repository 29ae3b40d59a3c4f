use std::time::Duration;

use tilewire::{Body, Client};
use tilewire_kit::game;

use crate::dice::Dice;
use crate::{Action, HOTBAR_SLOTS, Input, Item, Miner, RECIPES, Sandbox, can_dig, can_place};

/// Plays as a restless player would: it wanders, digs, builds, crafts and drops things.
pub struct Bot {
    dice: Dice,
    input: Input,
    /// How long it keeps to what it does.
    patience: Duration,
}

impl game::Bot<Sandbox> for Bot {
    fn new(seed: u64) -> Self {
        Self {
            dice: Dice::new(seed),
            input: Input::default(),
            patience: Duration::ZERO,
        }
    }

    fn think(&mut self, client: &mut Client<Sandbox>, elapsed: Duration) -> Input {
        client.ignore_entities();
        let Some((body, miner)) = client.body().zip(client.owned()) else {
            return Input::default();
        };
        self.patience = self.patience.saturating_sub(elapsed);
        self.input.jump = !self.input.swing && body.on_wall();
        let is_dug = self.input.swing && !can_dig(client.terrain(), body.aabb(), self.input.aim);
        if self.patience.is_zero() || is_dug {
            self.choose_task(client, body);
            if let Some(action) = self.choose_action(client, body, miner) {
                // A refusal means that the link is stalled or gone, and the bot just skips a turn.
                client.act(action).ok();
            }
        }
        self.input.clone()
    }
}

impl Bot {
    fn choose_task(&mut self, client: &Client<Sandbox>, body: &Body) {
        let aim = self.tile_near(body);
        let swing = can_dig(client.terrain(), body.aabb(), aim);
        let left = self.dice.one_in(2);
        self.input = Input {
            left: !swing && left,
            right: !swing && !left,
            swing,
            aim,
            slot: self.dice.within(0..3) as u8,
            ..Input::default()
        };
        let millis = self.dice.within(if swing { 2000..3000 } else { 400..2000 });
        self.patience = Duration::from_millis(millis as u64);
    }

    fn choose_action(
        &mut self,
        client: &Client<Sandbox>,
        body: &Body,
        miner: &Miner,
    ) -> Option<Action> {
        let recipe = self.dice.within(0..RECIPES.len() as i32) as u8;
        if RECIPES[usize::from(recipe)].craft(&miner.inventory).is_ok() {
            return Some(Action::Craft(recipe));
        }
        let first = self.dice.within(0..HOTBAR_SLOTS.into()) as u8;
        let mut slots = (first..HOTBAR_SLOTS).chain(0..first);
        let (slot, stack) = slots.find_map(|slot| Some((slot, miner.inventory.get(slot)?)))?;
        let tile = self.tile_near(body);
        match stack.item {
            Item::Block(block) if can_place(client.terrain(), body.aabb(), block, tile) => {
                Some(Action::Place { slot, tile })
            }
            _ => (self.dice.one_in(10)).then_some(Action::Drop { slot, count: 1 }),
        }
    }

    fn tile_near(&mut self, body: &Body) -> [i32; 2] {
        let feet = body.position().tile();
        [
            feet.x + self.dice.within(-2..4),
            feet.y + self.dice.within(-1..2),
        ]
    }
}
