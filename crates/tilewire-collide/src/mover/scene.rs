use glam::I64Vec2;

use crate::contact::{Contact, Contacts, Side, Surface};
use crate::error::Error;
use crate::geometry::{Aabb, Offset, TilePos};
use crate::mover::cover::{Cover, within_limit};
use crate::mover::obstacle::{Frame, Obstacle, Rank};
use crate::mover::world::World;
use crate::tiles::Tiles;
use crate::units::TILE_SHIFT;

/// The world as one straight move sees it: obstacles, in the move's frame.
pub(crate) struct Scene<'a, T: ?Sized> {
    world: World<'a, T>,
    pub(crate) frame: Frame,
    pub(super) started_inside: bool,
    /// The move is straight up or down, so the frame favours neither side.
    is_upright: bool,
}

impl<'a, T: Tiles + ?Sized> Scene<'a, T> {
    /// A scene in which the box may be anywhere, even inside a solid, so that no tile is skipped.
    ///
    /// Fails if the move would cover more tiles than the world allows.
    pub(crate) fn unsettled(
        world: World<'a, T>,
        start: Aabb,
        offset: Offset,
    ) -> Result<Self, Error> {
        within_limit(Cover::new(start, offset).swept(), world.max_tiles)?;
        Ok(Self {
            world,
            frame: Frame::new(start, offset, world.tiles.y_axis()),
            started_inside: true,
            is_upright: offset.0.x == 0,
        })
    }

    /// The scene for a move from `start`.
    pub(super) fn new(world: World<'a, T>, start: Aabb, offset: Offset) -> Result<Self, Error> {
        let mut scene = Self::unsettled(world, start, offset)?;
        let mut inside = false;
        scene.whole_obstacles(I64Vec2::ZERO, I64Vec2::ZERO, |obstacle| {
            inside |= obstacle.contains(I64Vec2::ZERO);
        });
        if inside {
            within_limit(Cover::new(start, offset).rescanned(), world.max_tiles)?;
        }
        scene.started_inside = inside;
        Ok(scene)
    }

    /// Visits at least the obstacles that touch the rectangle from `from` to `to`.
    ///
    /// The box must be able to reach some point of the rectangle.
    pub(super) fn obstacles(&self, from: I64Vec2, to: I64Vec2, mut visit: impl FnMut(&Obstacle)) {
        self.whole_obstacles(from, to, |obstacle| {
            if !self.started_inside {
                visit(&obstacle);
            } else if let Some(obstacle) = obstacle.yielding() {
                visit(&obstacle);
            }
        });
    }

    /// As [`obstacles`](Self::obstacles), with no faces pushed in.
    pub(crate) fn whole_obstacles(
        &self,
        from: I64Vec2,
        to: I64Vec2,
        mut visit: impl FnMut(Obstacle),
    ) {
        let (from, to) = (self.frame.turn(from), self.frame.turn(to));
        let (least, greatest) = (
            self.frame.start.position().wide(),
            self.frame.start.max().wide(),
        );
        let reach = [least + from.min(to), greatest + from.max(to)];
        // What the box covers wherever it is in the rectangle holds nothing that can block it,
        // so a huge box costs its outline and not its area.
        let hollow = match self.started_inside {
            true => [I64Vec2::ZERO; 2],
            false => [least + from.max(to), greatest + from.min(to)],
        };
        let y_axis = self.world.tiles.y_axis();
        for_tiles_in_ring(reach, hollow, |tile| {
            let shape = self.world.tiles.shape(tile);
            let one_way = shape.is_one_way();
            if let Some(hull) = shape.hull(y_axis)
                && !(one_way && self.world.drop_through)
            {
                let mut obstacle = self
                    .frame
                    .obstacle(hull, tile.corner(), Surface::Tile(tile));
                obstacle.one_way = one_way;
                // A box that falls through a flight of stairs must not catch on the tip of each tile.
                if let Some(slope) = hull.slope.filter(|_| one_way) {
                    let [x, y] = [-slope.normal.x, slope.normal.y].map(|step| step as i32);
                    if self.world.tiles.shape(TilePos::new(tile.x + x, tile.y + y)) == shape {
                        obstacle.end_at_tip();
                    }
                }
                visit(obstacle);
            }
        });
        for solid in self.world.solids_touching(reach) {
            visit(self.frame.solid(solid, solid.end()));
        }
    }

    /// What the box touches at `point`.
    pub(super) fn contacts(&self, point: I64Vec2) -> Contacts {
        let mut nearest: [Option<(Rank, Contact)>; 4] = [None; 4];
        self.obstacles(point - I64Vec2::Y, point, |obstacle| {
            if let Some((side, rate, rank)) = touch(obstacle, point) {
                let best = &mut nearest[self.frame.side(side) as usize];
                match *best {
                    // Two slopes that hold the box alike, as in a valley, count as one level face.
                    Some((least, _)) if self.is_upright && rank.mirrors(least) => {
                        let rank = rank.min(least);
                        *best = Some((rank, self.frame.contact(side, rank.surface, 0)));
                    }
                    Some((least, _)) if least <= rank => {}
                    _ => *best = Some((rank, self.frame.contact(side, rank.surface, rate))),
                }
            }
        });
        Contacts(nearest.map(|best| best.map(|(_, contact)| contact)))
    }
}

/// The side on which the box at `point` touches, that face's rate, and its rank.
fn touch(obstacle: &Obstacle, point: I64Vec2) -> Option<(Side, i64, Rank)> {
    let (x, height) = (point.x, 2 * point.y);
    let (top, bottom) = (obstacle.top(x, x), obstacle.bottom(x, x));

    let beside = !obstacle.one_way && bottom.height(x) < height && height < top.height(x);
    // On a gentle slope, the box may rest half a unit above the surface.
    if obstacle.spans(x) && (height - 1..=height).contains(&top.height(x)) {
        Some((Side::Floor, top.rate, obstacle.level_rank(x, top.rate)))
    } else if obstacle.spans(x) && !obstacle.one_way && bottom.height(x) == height {
        Some((
            Side::Ceiling,
            bottom.rate,
            obstacle.level_rank(x, bottom.rate),
        ))
    } else if beside && x == obstacle.max.x {
        Some((Side::Left, 0, obstacle.wall_rank(point.y)))
    } else if beside && x == obstacle.min.x {
        Some((Side::Right, 0, obstacle.wall_rank(point.y)))
    } else {
        None
    }
}

/// Visits the tiles that touch the rectangle `outer`, but for those well inside `hollow`.
fn for_tiles_in_ring(outer: [I64Vec2; 2], hollow: [I64Vec2; 2], mut visit: impl FnMut(TilePos)) {
    let tile = |units: i64| (units >> TILE_SHIFT) as i32;
    let (left, right) = (tile(outer[0].x - 1), tile(outer[1].x) + 1);
    let hollow_rows = tile(hollow[0].y) + 2..tile(hollow[1].y) - 1;
    let hollow_columns = tile(hollow[0].x) + 2..tile(hollow[1].x) - 1;
    for y in tile(outer[0].y - 1)..tile(outer[1].y) + 1 {
        let mut x = left;
        while x < right {
            visit(TilePos { x, y });
            x += 1;
            if x == hollow_columns.start && hollow_rows.contains(&y) {
                x = x.max(hollow_columns.end);
            }
        }
    }
}
