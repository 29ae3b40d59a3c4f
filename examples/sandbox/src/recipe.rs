use tilewire::Denied;

use crate::{Block, Inventory, Item, Pickaxe, Stack};

/// A way to turn items into others.
#[derive(Debug)]
pub struct Recipe {
    /// What it gives.
    pub makes: Stack,
    /// What it uses up.
    pub needs: &'static [Stack],
}

const PLANKS: Item = Item::Block(Block::Planks);
const STONE: Item = Item::Block(Block::Stone);

/// Every recipe. [`Action::Craft`](crate::Action::Craft) names one by its index.
pub const RECIPES: [Recipe; 9] = [
    Recipe {
        makes: PLANKS.times(4),
        needs: &[Item::Wood.times(1)],
    },
    Recipe {
        makes: Item::Block(Block::Platform).times(2),
        needs: &[PLANKS.times(1)],
    },
    Recipe {
        makes: Item::Block(Block::Torch).times(2),
        needs: &[Item::Wood.times(1)],
    },
    Recipe {
        makes: Item::Block(Block::Bricks).times(4),
        needs: &[STONE.times(4), Item::Coal.times(1)],
    },
    Recipe {
        makes: Item::Block(Block::Lamp).times(2),
        needs: &[Item::Crystal.times(1), Item::Iron.times(1)],
    },
    Recipe {
        makes: Item::Pickaxe(Pickaxe::Wooden).times(1),
        needs: &[Item::Wood.times(3)],
    },
    Recipe {
        makes: Item::Pickaxe(Pickaxe::Stone).times(1),
        needs: &[Item::Wood.times(2), STONE.times(6)],
    },
    Recipe {
        makes: Item::Pickaxe(Pickaxe::Iron).times(1),
        needs: &[Item::Iron.times(6), Item::Coal.times(3)],
    },
    Recipe {
        makes: Item::Pickaxe(Pickaxe::Crystal).times(1),
        needs: &[Item::Crystal.times(6), Item::Iron.times(3)],
    },
];

impl Recipe {
    /// The inventory after crafting, unless it lacks an ingredient or the room for the result.
    pub fn craft(&self, inventory: &Inventory) -> Result<Inventory, Denied> {
        let mut after = inventory.clone();
        for &ingredient in self.needs {
            after.remove(ingredient)?;
        }
        match after.add(self.makes) {
            0 => Ok(after),
            _ => Err(Denied),
        }
    }
}

#[test]
fn nothing_is_crafted_without_room_for_it() {
    let mut inventory = Inventory::default();
    assert_eq!(inventory.add(Item::Wood.times(2)), 0);
    assert_eq!(inventory.add(Item::Pickaxe(Pickaxe::Iron).times(26)), 0);
    assert_eq!(RECIPES[0].craft(&inventory), Err(Denied));
    inventory.take(0, 1).unwrap();
    let after = RECIPES[0].craft(&inventory).unwrap();
    assert_eq!(after.get(0), Some(PLANKS.times(4)));
}
