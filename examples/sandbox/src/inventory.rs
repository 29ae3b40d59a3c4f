use tilewire::{Decode, Denied, Encode};

use crate::{Item, Pickaxe, Stack};

/// The first slots of an inventory are the hotbar.
pub const HOTBAR_SLOTS: u8 = 9;
/// The slots of an inventory, with the hotbar.
pub const SLOTS: u8 = 3 * HOTBAR_SLOTS;

/// What a player carries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Inventory([Option<Stack>; SLOTS as usize]);

impl Inventory {
    /// What is in a slot.
    pub fn get(&self, slot: u8) -> Option<Stack> {
        *self.0.get(usize::from(slot))?
    }

    /// What is in all the slots.
    pub fn stacks(&self) -> impl Iterator<Item = Stack> {
        self.0.iter().flatten().copied()
    }

    /// How many of an item there are, in all the slots.
    pub fn count(&self, item: Item) -> u16 {
        let alike = self.stacks().filter(|stack| stack.item == item);
        alike.map(|stack| stack.count).sum()
    }

    pub(crate) fn best_pickaxe(&self) -> Option<Pickaxe> {
        let pickaxes = self.stacks().filter_map(|stack| match stack.item {
            Item::Pickaxe(pickaxe) => Some(pickaxe),
            _ => None,
        });
        pickaxes.max()
    }

    pub(crate) fn has_room_for(&self, item: Item) -> bool {
        self.0.iter().any(|&slot| room_in(slot, item) > 0)
    }

    /// Tops up the item's stacks, then starts new ones. Returns how many did not fit.
    #[must_use]
    pub(crate) fn add(&mut self, Stack { item, mut count }: Stack) -> u16 {
        for into_empty in [false, true] {
            for slot in self.0.iter_mut().filter(|s| s.is_none() == into_empty) {
                count -= top_up(slot, item.times(count));
            }
        }
        count
    }

    pub(crate) fn take(&mut self, slot: u8, count: u16) -> Result<Stack, Denied> {
        let has_enough = |stack: &Stack| (1..=stack.count).contains(&count);
        let stack = self.get(slot).filter(has_enough).ok_or(Denied)?;
        let left = stack.count - count;
        self.0[usize::from(slot)] = (left > 0).then_some(stack.item.times(left));
        Ok(stack.item.times(count))
    }

    /// Takes from the last slots first, to spare the hotbar.
    pub(crate) fn remove(&mut self, Stack { item, mut count }: Stack) -> Result<(), Denied> {
        while count > 0 {
            let alike = |slot| Some((slot, self.get(slot).filter(|stack| stack.item == item)?));
            let (slot, stack) = (0..SLOTS).rev().find_map(alike).ok_or(Denied)?;
            count -= self.take(slot, count.min(stack.count))?.count;
        }
        Ok(())
    }

    /// Moves as much as fits to another slot. If nothing does, the two change places.
    pub(crate) fn rearrange(&mut self, from: u8, to: u8) -> Result<(), Denied> {
        let stack = self.get(from).ok_or(Denied)?;
        match top_up(self.0.get_mut(usize::from(to)).ok_or(Denied)?, stack) {
            0 => self.0.swap(from.into(), to.into()),
            moved => drop(self.take(from, moved)?),
        }
        Ok(())
    }
}

fn room_in(slot: Option<Stack>, item: Item) -> u16 {
    match slot {
        Some(stack) if stack.item != item => 0,
        Some(stack) => item.most_in_a_slot().saturating_sub(stack.count),
        None => item.most_in_a_slot(),
    }
}

/// Returns how many went in.
fn top_up(slot: &mut Option<Stack>, stack: Stack) -> u16 {
    let moved = stack.count.min(room_in(*slot, stack.item));
    if moved > 0 {
        slot.get_or_insert(stack.item.times(0)).count += moved;
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stacks_fill_up_before_new_ones_start_and_the_rest_is_handed_back() {
        let mut inventory = Inventory::default();
        assert_eq!(inventory.add(Item::Coal.times(1)), 0);
        assert_eq!(inventory.add(Item::Wood.times(990)), 0);
        inventory.take(0, 1).unwrap();
        assert_eq!(inventory.add(Item::Wood.times(10)), 0);
        assert_eq!(inventory.get(0), Some(Item::Wood.times(1)));
        assert_eq!(inventory.add(Item::Pickaxe(Pickaxe::Iron).times(30)), 5);
        assert!(inventory.has_room_for(Item::Wood) && !inventory.has_room_for(Item::Coal));
    }

    #[test]
    fn rearranging_merges_what_fits_and_swaps_what_does_not() {
        let mut inventory = Inventory::default();
        let stacks = [
            Item::Wood.times(9),
            Item::Wood.times(995),
            Item::Coal.times(1),
        ];
        inventory.0[..3].copy_from_slice(&stacks.map(Some));
        for (from, to) in [(0, 0), (0, 1), (0, 2)] {
            inventory.rearrange(from, to).unwrap();
        }
        let expected = [
            Item::Coal.times(1),
            Item::Wood.times(999),
            Item::Wood.times(5),
        ];
        assert_eq!(inventory.stacks().collect::<Vec<_>>(), expected);
        assert_eq!(inventory.rearrange(0, SLOTS), Err(Denied));
    }
}
