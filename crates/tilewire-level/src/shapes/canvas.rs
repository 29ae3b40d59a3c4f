//! The level's tiles while pieces are put on them. Here, y always grows downwards.

use std::collections::BTreeMap;
use std::ops::Range;

use tilewire_collide::Shape;

use super::mask::{self, Mask, Outline};
use super::names::one_way_of;
use super::report::Mismatch;

/// The most work for one level. Marking a tile costs 1.
const MAX_WORK: u64 = 1 << 28;
/// The cost of sampling a tile, or of following an edge across one.
const SAMPLING: u64 = 32;
/// The cost of keeping a tile that is no shape yet, which bounds their memory.
const KEEPING: u64 = 256;

/// The work is past the limit.
pub(super) struct Exhausted;

/// What a piece is drawn as, in tiles.
#[derive(Default)]
pub(super) struct Drawing {
    pub(super) solid: Vec<Outline>,
    pub(super) one_way: Vec<Outline>,
}

/// What a drawing leaves in one tile.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Shape(Shape),
    /// No shape by itself, though it may be one with the tile's other marks.
    Part(Mask),
    Fault(Mismatch),
}

/// For each piece and mismatch, the first tile and the number of tiles.
pub(super) type Faults = BTreeMap<(usize, Mismatch), ([i32; 2], usize)>;

pub(super) struct Canvas {
    pub(super) size: [i32; 2],
    shapes: Vec<Shape>,
    /// By row and column: what is there beside the tile's shape, and the piece that began it.
    parts: BTreeMap<[i32; 2], (Mask, usize)>,
    faults: Faults,
    work: u64,
}

impl Canvas {
    pub(super) fn new(size: [i32; 2]) -> Self {
        let shapes = vec![Shape::EMPTY; (size[0] * size[1]) as usize];
        Self {
            size,
            shapes,
            parts: BTreeMap::new(),
            faults: Faults::new(),
            work: 0,
        }
    }

    pub(super) fn spend(&mut self, work: u64) -> Result<(), Exhausted> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            Err(Exhausted)
        } else {
            Ok(())
        }
    }

    /// The marks of a drawing in the tiles within `limits`.
    pub(super) fn sample(
        &mut self,
        drawing: &Drawing,
        limits: [Range<i32>; 2],
    ) -> Result<Vec<([i32; 2], Mark)>, Exhausted> {
        let corners = |outlines: &[Outline]| outlines.iter().map(Vec::len).sum::<usize>() as u64;
        let mut marks = Vec::new();
        let [columns, rows] = mask::reach(&drawing.solid, limits.clone());
        let per_row = (columns.len() * drawing.solid.len()) as u64 + corners(&drawing.solid);
        self.spend((SAMPLING * rows.len() as u64).saturating_mul(per_row))?;
        for row in rows {
            for (column, mask) in
                columns
                    .clone()
                    .zip(mask::fill_row(&drawing.solid, row, columns.clone()))
            {
                match mask.shape() {
                    Some(Shape::EMPTY) => {}
                    shape => {
                        marks.push(([column, row], shape.map_or(Mark::Part(mask), Mark::Shape)))
                    }
                }
            }
        }

        let [columns, _] = mask::reach(&drawing.one_way, limits);
        self.spend(SAMPLING * columns.len() as u64 * corners(&drawing.one_way))?;
        for column in columns {
            if let Some((row, mask)) = mask::top_in_column(&drawing.one_way, column) {
                let shape = mask.shape().and_then(one_way_of);
                marks.push((
                    [column, row],
                    shape.map_or(Mark::Fault(Mismatch::Outline), Mark::Shape),
                ));
            }
        }
        Ok(marks)
    }

    pub(super) fn mark(
        &mut self,
        tile: [i32; 2],
        mark: Mark,
        piece: usize,
    ) -> Result<(), Exhausted> {
        self.spend(1)?;
        let Some(index) = self.index(tile) else {
            return Ok(());
        };
        let old = self.shapes[index];
        let part = match mark {
            Mark::Fault(mismatch) => {
                self.faults.entry((piece, mismatch)).or_insert((tile, 0)).1 += 1;
                return Ok(());
            }
            _ if old == Shape::SOLID => return Ok(()),
            Mark::Shape(new) if new == Shape::SOLID || old == Shape::EMPTY || old == new => {
                self.shapes[index] = new;
                return Ok(());
            }
            Mark::Shape(new) => Mask::of(new),
            Mark::Part(part) => part,
        };
        let key = [tile[1], tile[0]];
        if !self.parts.contains_key(&key) {
            self.spend(KEEPING)?;
        }
        let (mask, _) = self.parts.entry(key).or_insert((part, piece));
        *mask = *mask | part;
        Ok(())
    }

    /// The shapes, row by row from the top, and what matched none.
    pub(super) fn finish(mut self) -> (Vec<Shape>, Faults) {
        for ([row, column], (mask, piece)) in self.parts {
            let shape = &mut self.shapes[(row * self.size[0] + column) as usize];
            match (mask | Mask::of(*shape)).shape() {
                Some(whole) => *shape = whole,
                None => {
                    self.faults
                        .entry((piece, Mismatch::Outline))
                        .or_insert(([column, row], 0))
                        .1 += 1
                }
            }
        }
        (self.shapes, self.faults)
    }

    fn index(&self, [column, row]: [i32; 2]) -> Option<usize> {
        let inside = (0..self.size[0]).contains(&column) && (0..self.size[1]).contains(&row);
        inside.then(|| (row * self.size[0] + column) as usize)
    }
}
