//! Collision shapes from a level's layers.
//!
//! Each piece gets a verdict from the game, its names or its drawing (`piece`). That gives outlines
//! (`drawing`), which are sampled (`mask`) onto the level's tiles (`canvas`). So flips, offsets,
//! large tiles and other grid sizes all go one way, and what ends as no shape is reported.

mod canvas;
mod drawing;
pub(crate) mod map;
pub(crate) mod mask;
pub(crate) mod names;
pub(crate) mod piece;
pub(crate) mod report;

use std::collections::BTreeMap;
use std::ops::Range;

use tilewire_collide::{Shape, TilePos, YAxis};

use crate::grid::Grid;
use crate::layer::Layer;
use crate::object::Object;
use canvas::{Canvas, Drawing, Exhausted, Mark};
use map::Shapes;
use piece::{Piece, Verdict};
use report::{Mismatch, ShapeError, Unmatched};

type Decide<'a> = &'a mut dyn FnMut(Piece<'_>) -> Option<Shape>;

/// An error is left for the caller to name the level in.
pub(crate) fn build(
    layers: &[Layer],
    size: [i32; 2],
    y_axis: YAxis,
    decide: Decide<'_>,
) -> Result<Shapes, ShapeError> {
    let level = String::new();
    let mut painter = Painter {
        canvas: Canvas::new(size),
        decide,
        pieces: Vec::new(),
        has_collision: false,
    };
    if layers
        .iter()
        .try_for_each(|layer| painter.layer(layer))
        .is_err()
    {
        return Err(ShapeError::TooComplex { level });
    }
    let (shapes, faults) = painter.canvas.finish();
    let shapes = Shapes {
        size,
        y_axis,
        shapes,
    };
    if !faults.is_empty() {
        let unmatched = faults
            .into_iter()
            .map(|((index, mismatch), ([x, row], count))| {
                let piece = painter.pieces[index];
                let tile = TilePos::new(x, shapes.row(row));
                Unmatched {
                    layer: piece.layer.name.clone(),
                    piece: piece.label(),
                    mismatch,
                    tile,
                    count,
                }
            });
        return Err(ShapeError::Unmatched {
            level,
            pieces: unmatched.collect(),
        });
    }
    if !painter.has_collision && layers.iter().any(|layer| layer.sprites().next().is_some()) {
        return Err(ShapeError::NoCollision { level });
    }
    Ok(shapes)
}

struct Painter<'level, 'decide> {
    canvas: Canvas,
    decide: Decide<'decide>,
    /// Every piece so far. The canvas knows them by their indices.
    pieces: Vec<Piece<'level>>,
    /// Whether anything has said what is solid, or the game what is not.
    has_collision: bool,
}

impl<'level> Painter<'level, '_> {
    fn layer(&mut self, layer: &'level Layer) -> Result<(), Exhausted> {
        let is_for_collision = piece::layer_shape(layer).is_some_and(|shape| shape != Shape::EMPTY);
        self.has_collision |= is_for_collision;
        if let Some(grid) = &layer.grid {
            self.grid(layer, grid)?;
        }
        let mut objects = layer
            .objects
            .iter()
            .filter(|object| is_for_collision && piece::has_extent(object));
        objects.try_for_each(|object| self.object(layer, object))
    }

    fn judge(&mut self, piece: Piece<'level>) -> Result<Verdict, Mismatch> {
        self.pieces.push(piece);
        let decided = (self.decide)(piece);
        let verdict = decided.map_or_else(|| piece.verdict(), |shape| Ok(Verdict::Named(shape)));
        let blocks = matches!(verdict, Ok(Verdict::Drawn { .. }))
            || matches!(verdict, Ok(Verdict::Named(shape)) if shape != Shape::EMPTY);
        self.has_collision |= blocks || decided.is_some();
        verdict
    }

    fn grid(&mut self, layer: &'level Layer, grid: &'level Grid) -> Result<(), Exhausted> {
        let first = self.pieces.len();
        let pieces = grid.palette().iter().map(|cell| Piece {
            layer,
            cell: Some(cell),
            object: None,
        });
        let verdicts = Vec::from_iter(pieces.map(|piece| self.judge(piece)));
        let space = grid.space();
        // A cell's marks depend only on what it holds, and on where in a tile its corner falls.
        let mut known = BTreeMap::new();
        for (cell, entry) in grid.placed() {
            if matches!(
                verdicts[entry],
                Ok(Verdict::Silent | Verdict::Named(Shape::EMPTY))
            ) {
                continue;
            }
            let pixel = grid.top_left_pixel(cell);
            let pixel = [0, 1].map(|axis| pixel[axis] + space.shift[axis]);
            let tile = [0, 1].map(|axis| pixel[axis].div_euclid(space.tile_pixels[axis]) as i32);
            let corner =
                space.size([0, 1].map(|axis| pixel[axis].rem_euclid(space.tile_pixels[axis])));
            let key = (entry, corner.map(f64::to_bits));
            let marks = match known.get(&key) {
                Some(marks) => marks,
                None => {
                    let drawing = verdicts[entry].and_then(|verdict| {
                        let (piece, cell) = (self.pieces[first + entry], &grid.palette()[entry]);
                        drawing::of_cell(piece, cell, grid, verdict, corner)
                            .ok_or(Mismatch::Outline)
                    });
                    let limits = self.canvas.size.map(|side| -side..side + 1);
                    let marks = self.marks(drawing, limits, [0, 0])?;
                    known.entry(key).or_insert(marks)
                }
            };
            for &(offset, mark) in marks {
                let tile = [0, 1].map(|axis| tile[axis].saturating_add(offset[axis]));
                self.canvas.mark(tile, mark, first + entry)?;
            }
        }
        Ok(())
    }

    fn object(&mut self, layer: &'level Layer, object: &'level Object) -> Result<(), Exhausted> {
        let index = self.pieces.len();
        let piece = Piece {
            layer,
            cell: None,
            object: Some(object),
        };
        let drawing = self.judge(piece).and_then(|verdict| {
            drawing::of_object(piece, object, verdict).ok_or(Mismatch::Outline)
        });
        let middle = object
            .space
            .on_screen(object.rect.center())
            .map(|tiles| tiles.floor() as i32);
        let marks = self.marks(drawing, self.canvas.size.map(|side| 0..side), middle)?;
        marks
            .into_iter()
            .try_for_each(|(tile, mark)| self.canvas.mark(tile, mark, index))
    }

    /// A piece's marks within `limits`. A fault of the whole piece is put in the tile `home`.
    fn marks(
        &mut self,
        drawing: Result<Drawing, Mismatch>,
        limits: [Range<i32>; 2],
        home: [i32; 2],
    ) -> Result<Vec<([i32; 2], Mark)>, Exhausted> {
        let fault = |mismatch| vec![(home, Mark::Fault(mismatch))];
        let drawing = match drawing {
            Ok(drawing) => drawing,
            Err(mismatch) => return Ok(fault(mismatch)),
        };
        let marks = self.canvas.sample(&drawing, limits)?;
        // A line, or a sliver that slips between the samples, must not vanish.
        let has_vanished =
            marks.is_empty() && !(drawing.solid.is_empty() && drawing.one_way.is_empty());
        Ok(if has_vanished {
            fault(Mismatch::Outline)
        } else {
            marks
        })
    }
}
