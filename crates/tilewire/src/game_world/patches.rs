//! A copy of the shapes around each entity, kept in the order in which the entities are stepped.
//!
//! In a large world nearly every entity is in a chunk of its own, and reading its tiles from there
//! takes longer than moving it.

use tilewire_collide::{Shape, TilePos};

use crate::ids::EntityId;

/// A patch is this many tiles a side.
const SIDE: i32 = 8;
/// A patch is read again when its entity's middle is nearer to the edge than this many tiles.
const MARGIN: i32 = 2;
/// The list is moved together once more than one in so many is a gap.
const PATCHES_PER_GAP: usize = 16;
/// Edits are noted in a grid of patch-sized cells that wraps around, with a word for each column.
const EDIT_COLUMNS: usize = 1024;

#[derive(Default)]
pub(super) struct Patches {
    /// Sorted by owner. Empty until the first pass, which a client never makes.
    list: Vec<Patch>,
    /// How many of those have lost their owner. To close each gap at once would move all that follow.
    gaps: usize,
    /// That of the entity whose turn it is, or else one that holds no tile.
    current: Patch,
    /// The cells in which a patch's origin means that it may have been edited since the last pass.
    edits: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Patch {
    owner: EntityId,
    /// Wide, so that the default can lie beyond every tile.
    origin: [i64; 2],
    rows: [[Shape; SIDE as usize]; SIDE as usize],
}

impl Patches {
    /// A tile's shape, if it is in the current patch.
    #[inline(always)]
    pub(super) fn get(&self, tile: TilePos) -> Option<Shape> {
        let [x, y] = self.current.offset_of(tile);
        (x | y < SIDE as u64).then(|| self.current.rows[y as usize][x as usize])
    }

    /// Has the patches that hold `tile` read again in the next pass.
    pub(super) fn note_edit(&mut self, tile: TilePos) {
        let [x, y] = [tile.x, tile.y].map(i64::from);
        let back = |at| at - i64::from(SIDE - 1);
        for origin in [[x, y], [back(x), y], [x, back(y)], [back(x), back(y)]] {
            let (column, bit) = edit_cell(origin);
            if let Some(word) = self.edits.get_mut(column) {
                *word |= bit;
            }
        }
    }

    /// Calls `visit` for each entity, while [`get`](Self::get) answers for the tiles around it.
    ///
    /// The patches lie inside the `terrain` that `visit` reads, where `patches` finds them. Each
    /// entity comes with its id, which must rise, and the tile at its middle.
    #[inline]
    pub(super) fn pass<T, E>(
        terrain: &mut T,
        patches: impl Fn(&mut T) -> &mut Self,
        shape: impl Fn(&T, TilePos) -> Shape,
        entities: impl Iterator<Item = (EntityId, TilePos, E)>,
        mut visit: impl FnMut(&T, E),
    ) {
        let mut list = std::mem::take(&mut patches(terrain).list);
        let closes_gaps = patches(terrain).gaps > list.len() / PATCHES_PER_GAP;
        let (mut kept, mut passed, mut owned) = (0, 0, 0);
        for (owner, middle, entity) in entities {
            while let Some(gap) = list.get_mut(passed).filter(|patch| patch.owner < owner) {
                // It will miss edits, and entities that replace these could take it over.
                gap.origin = Patch::default().origin;
                passed += 1;
            }
            if passed == list.len() {
                list.push(Patch::default());
            }
            if !closes_gaps {
                kept = passed;
            }
            let old = &list[passed];
            if patches(terrain).is_edited(old) || !old.surrounds(middle) {
                list[kept] = Patch::around(owner, middle, |tile| shape(terrain, tile));
            } else if kept != passed || old.owner != owner {
                // Most are neither changed nor moved up, and to store them would dirty the list.
                list[kept] = Patch { owner, ..*old };
            }
            patches(terrain).current = list[kept];
            visit(terrain, entity);
            (kept, passed, owned) = (kept + 1, passed + 1, owned + 1);
        }
        list.truncate(kept);
        let patches = patches(terrain);
        (patches.list, patches.gaps, patches.current) = (list, kept - owned, Patch::default());
        patches.edits.clear();
        patches.edits.resize(EDIT_COLUMNS, 0);
    }

    #[inline]
    fn is_edited(&self, patch: &Patch) -> bool {
        let (column, bit) = edit_cell(patch.origin);
        self.edits.get(column).is_some_and(|word| word & bit != 0)
    }
}

impl Patch {
    #[cold]
    fn around(owner: EntityId, middle: TilePos, shape: impl Fn(TilePos) -> Shape) -> Self {
        let [left, first] = [middle.x, middle.y].map(|at| at - SIDE / 2);
        let mut patch = Self {
            owner,
            origin: [left, first].map(i64::from),
            ..Self::default()
        };
        // Down the columns, so that the rows are fetched from memory together.
        for x in 0..SIDE {
            for (row, y) in patch.rows.iter_mut().zip(first..) {
                row[x as usize] = shape([left + x, y].into());
            }
        }
        patch
    }

    #[inline]
    fn surrounds(&self, middle: TilePos) -> bool {
        let inner = MARGIN as u64..(SIDE - MARGIN) as u64;
        let [x, y] = self.offset_of(middle);
        inner.contains(&x) && inner.contains(&y)
    }

    #[inline(always)]
    fn offset_of(&self, tile: TilePos) -> [u64; 2] {
        let [left, first] = self.origin;
        [i64::from(tile.x) - left, i64::from(tile.y) - first].map(i64::cast_unsigned)
    }
}

impl Default for Patch {
    fn default() -> Self {
        Self {
            owner: EntityId(0),
            origin: [1 << 32; 2],
            rows: Default::default(),
        }
    }
}

/// The word and the bit for the cell that holds `origin`.
#[inline]
fn edit_cell(origin: [i64; 2]) -> (usize, u64) {
    let [column, row] = origin.map(|at| at.cast_unsigned() / SIDE as u64);
    (column as usize % EDIT_COLUMNS, 1 << (row % 64))
}

#[test]
fn a_patch_is_right_however_entities_and_tiles_come_and_go_and_is_seldom_read() {
    use std::cell::Cell;
    use std::collections::BTreeMap;

    let mut rng = fastrand::Rng::with_seed(1);
    let mut anywhere = || [rng.i32(-40..40), rng.i32(-40..40)];
    let mut entities: Vec<_> = (1..=50).map(|id| (EntityId(id), anywhere())).collect();
    let (mut patches, mut edited) = (Patches::default(), BTreeMap::new());
    let reads = Cell::new(0);
    for pass in 0..100 {
        let tile = anywhere();
        edited.insert(tile, [Shape::SOLID, Shape::HALF_TOP][pass % 2]);
        patches.note_edit(tile.into());
        entities.remove(pass % 50);
        entities.push((EntityId(51 + pass as u64), anywhere()));
        entities[pass * 7 % 50].1[pass % 2] += 1;

        let shape = |tile: TilePos| edited.get(&[tile.x, tile.y]).copied().unwrap_or_default();
        let read = |_: &Patches, tile| {
            reads.update(|reads| reads + 1);
            shape(tile)
        };
        let turns = entities.iter().map(|&(id, at)| (id, at.into(), at));
        Patches::pass(
            &mut patches,
            |it| it,
            read,
            turns,
            |patches, [x, y]| {
                for (dx, dy) in (-7..=7).flat_map(|dx| (-7..=7).map(move |dy| (dx, dy))) {
                    let tile = TilePos::new(x + dx, y + dy);
                    let is_far = dx.abs() > MARGIN || dy.abs() > MARGIN;
                    let answer = patches.get(tile);
                    assert!(answer == Some(shape(tile)) || (is_far && answer.is_none()));
                }
            },
        );
        assert!(patches.list.len() <= 50 + 50 / PATCHES_PER_GAP + 1);
        for at in [i32::MIN, 0, entities[49].1[0], i32::MAX] {
            assert_eq!(patches.get([at, entities[49].1[1]].into()), None);
        }
    }
    assert!(reads.get() / (SIDE * SIDE) < 100 * 50 / 10, "{reads:?}");
}

#[test]
fn the_patch_of_an_entity_that_was_away_has_missed_no_edit() {
    let (mut patches, tile) = (Patches::default(), TilePos::new(0, 0));
    for (away, shape) in [(0, Shape::EMPTY), (1, Shape::SOLID), (0, Shape::SOLID)] {
        if away > 0 {
            patches.note_edit(tile);
        }
        let turns = (1 + away..99).map(|id| (EntityId(id), tile, ()));
        let check = |patches: &Patches, ()| assert_eq!(patches.get(tile), Some(shape));
        Patches::pass(&mut patches, |it| it, |_, _| shape, turns, check);
    }
}
