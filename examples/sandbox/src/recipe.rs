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

/// What a player who has no pickaxe should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstStep {
    /// It has too little wood.
    FellTree,
    /// It has enough.
    CraftPickaxe,
}

impl Inventory {
    /// How to get a first pickaxe, if it holds none.
    pub fn first_step(&self) -> Option<FirstStep> {
        let is_pickaxe = |recipe: &&Recipe| matches!(recipe.makes.item, Item::Pickaxe(_));
        let can_craft = (RECIPES.iter().filter(is_pickaxe)).any(|it| it.craft(self).is_ok());
        match (self.best_pickaxe(), can_craft) {
            (Some(_), _) => None,
            (None, false) => Some(FirstStep::FellTree),
            (None, true) => Some(FirstStep::CraftPickaxe),
        }
    }
}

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

#[test]
fn a_newcomer_is_led_from_a_tree_to_a_pickaxe() {
    let mut inventory = Inventory::default();
    for (found, step) in [
        (Item::Wood.times(2), Some(FirstStep::FellTree)),
        (Item::Wood.times(1), Some(FirstStep::CraftPickaxe)),
        (Item::Pickaxe(Pickaxe::Wooden).times(1), None),
    ] {
        assert_eq!((inventory.add(found), inventory.first_step()), (0, step));
    }
}
