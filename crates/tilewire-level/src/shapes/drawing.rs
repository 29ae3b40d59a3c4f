//! Where a piece's collision lies, in tiles with y down.

use tilewire_collide::{Shape, YAxis};

use super::canvas::Drawing;
use super::mask::{Outline, outline_of};
use super::names::shape_named;
use super::piece::{Piece, Verdict};
use crate::art::{Collider, Flip};
use crate::geometry::{Rect, extent};
use crate::grid::{Cell, Grid};
use crate::object::Object;

/// The collision of a cell whose top left corner is at `corner`. It is `None` for a one-way slope
/// that is turned over.
pub(super) fn of_cell(
    piece: Piece<'_>,
    cell: &Cell,
    grid: &Grid,
    verdict: Verdict,
    corner: [f64; 2],
) -> Option<Drawing> {
    let space = grid.space();
    let in_tiles = |pixels: Rect| {
        let offset = space.size(pixels.position);
        Rect {
            position: [0, 1].map(|axis| corner[axis] + offset[axis]),
            size: space.size(pixels.size),
        }
    };
    let mut drawing = Drawing::default();
    match verdict {
        Verdict::Silent => {}
        Verdict::Named(shape) => {
            // A name is for the cell, unless the tile's art fills several cells exactly.
            let whole = Rect {
                position: [0.0; 2],
                size: grid.cell_pixels(),
            };
            let mut edges = [cell.art.position, cell.art.size]
                .into_iter()
                .flat_map(|pair| pair.into_iter().zip(whole.size));
            let fills_cells = cell.tile.is_some() && edges.all(|(edge, side)| edge % side == 0.0);
            let rect = in_tiles(if fills_cells { cell.art } else { whole });
            add_shape(&mut drawing, shape, |point| rect.at(cell.flip.apply(point)))?;
        }
        Verdict::Drawn { one_way } => {
            for collider in piece.colliders() {
                add_figure(&mut drawing, collider, one_way, |point| {
                    in_tiles(cell.art).at(cell.flip.apply(point))
                });
            }
        }
    }
    Some(drawing)
}

/// The collision of an object in a collision layer.
pub(super) fn of_object(piece: Piece<'_>, object: &Object, verdict: Verdict) -> Option<Drawing> {
    let space = object.space;
    let art = object.sprite.as_ref();
    let (rect, flip) = art.map_or((object.rect, Flip::default()), |art| (art.rect, art.flip));
    let in_art = |point| {
        let [x, down] = flip.apply(point);
        let y = if space.y_axis == YAxis::Up {
            1.0 - down
        } else {
            down
        };
        space.on_screen(space.turn(rect.at([x, y]), object.pivot, object.rotation))
    };
    let mut drawing = Drawing::default();
    match verdict {
        Verdict::Silent => {}
        Verdict::Drawn { one_way } if piece.colliders().next().is_some() => {
            for collider in piece.colliders() {
                add_figure(&mut drawing, collider, one_way, in_art);
            }
        }
        Verdict::Drawn { one_way } => {
            add_figure(&mut drawing, &object.collider(), one_way, |point| point)
        }
        Verdict::Named(shape @ (Shape::SOLID | Shape::ONE_WAY)) => {
            add_figure(
                &mut drawing,
                &object.collider(),
                shape == Shape::ONE_WAY,
                |point| point,
            );
        }
        Verdict::Named(shape) => add_shape(&mut drawing, shape, in_art)?,
    }
    Some(drawing)
}

fn add_shape(
    drawing: &mut Drawing,
    shape: Shape,
    place: impl Fn([f64; 2]) -> [f64; 2],
) -> Option<()> {
    let outline = Outline::from_iter(outline_of(shape).into_iter().map(place));
    if shape.is_one_way() {
        let [_, [_, bottom]] = extent(outline.iter().copied())?;
        let on_the_ground = outline.iter().filter(|corner| bottom - corner[1] < 1e-6);
        (on_the_ground.count() == 2).then(|| drawing.one_way.push(outline))?;
    } else if shape != Shape::EMPTY {
        drawing.solid.push(outline);
    }
    Some(())
}

fn add_figure(
    drawing: &mut Drawing,
    figure: &Collider,
    one_way: bool,
    place: impl Fn([f64; 2]) -> [f64; 2],
) {
    let outline = figure.outline.iter().copied().map(place).collect();
    if one_way
        || figure
            .names()
            .filter_map(shape_named)
            .any(Shape::is_one_way)
    {
        drawing.one_way.push(outline);
    } else {
        drawing.solid.push(outline);
    }
}
