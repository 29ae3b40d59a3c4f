use tilewire_collide::{
    Aabb, Body, Error, MoveOptions, Moved, MovingSolid, Offset, Surface, YAxis, move_box_among,
};

use super::collider::Collider;
use crate::game::Game;
use crate::game_world::Terrain;
use crate::ids::EntityId;

/// A push or a ride is handed on through this many bodies. The next is a wall, or is left behind.
const MAX_CHAIN: usize = 32;
/// One step moves others this often at most. In a heap, each body is asked by several.
const MAX_SHOVES: u32 = 1024;
/// All entities share an id in contacts. Their own could give away one that is hidden.
const ENTITY_SURFACE: u32 = u32::MAX;

/// An entity that has a collider.
#[derive(Clone, Copy)]
pub(crate) struct Solid {
    pub(crate) id: EntityId,
    pub(crate) body: Body,
    pub(crate) collider: Collider,
}

/// The entities that one side has.
pub(crate) trait Bodies {
    /// Those that have a collider and overlap `region`, in the order of their ids.
    fn solids_in(&self, region: Aabb) -> Vec<Solid>;

    /// The body of one of those.
    fn body(&self, id: EntityId) -> Body;

    fn set_body(&mut self, id: EntityId, body: Body);
}

/// Moves one of `bodies` by a physics step, with what it pushes and carries.
pub(crate) fn step_body<G: Game>(
    terrain: &Terrain<G>,
    bodies: &mut impl Bodies,
    solid: Solid,
    options: &MoveOptions,
) -> Result<Moved, Error> {
    let mut mover = Mover {
        terrain,
        bodies,
        chain: Vec::new(),
        shoves_left: MAX_SHOVES,
    };
    mover.advance(solid, Motion::Step(options))
}

/// Solid players move in the order of this key: the lower first, and of two who run the same way the
/// one in front. So a follower is not held up, and the order of joining plays no part.
pub(crate) fn turn_order<G: Game>(id: EntityId, body: &Body) -> impl Ord + use<G> {
    let (edges, [speed, _]) = (Edges::of::<G>(body.aabb()), body.velocity());
    let heading = i64::from(speed > 0.0) - i64::from(speed < 0.0);
    (edges.min[1], -heading * edges.min[0], edges.min[0], id)
}

#[derive(Clone, Copy)]
enum Motion<'a> {
    /// The body's own.
    Step(&'a MoveOptions),
    /// Another's push or carry. It leaves the velocity alone.
    Shove(Offset),
}

/// An axis, and whether it is the greater side along it.
type Side = (usize, bool);

struct Mover<'a, G: Game, B> {
    terrain: &'a Terrain<G>,
    bodies: &'a mut B,
    /// Those in the middle of a move, which nothing else may shift.
    chain: Vec<EntityId>,
    shoves_left: u32,
}

impl<G: Game, B: Bodies> Mover<'_, G, B> {
    fn advance(&mut self, own: Solid, motion: Motion<'_>) -> Result<Moved, Error> {
        let others = self.neighbours(&own, motion);
        let riders: Vec<_> = (others.iter().filter(|it| self.rides(it, &own)))
            .map(|rider| (*rider, Edges::of::<G>(rider.body.aabb())))
            .collect();
        self.chain.push(own.id);
        let outcome = self.push_on(&own, motion, &others).map(|(body, moved)| {
            self.bodies.set_body(own.id, body);
            let [from, to] = [own.body, body].map(|it| Edges::of::<G>(it.aabb()).min);
            for (rider, start) in riders {
                let now = self.edges(rider.id).min;
                let left = |axis: usize| to[axis] - from[axis] - (now[axis] - start.min[axis]);
                self.shove(rider, [left(0), left(1)]);
            }
            moved
        });
        self.chain.pop();
        outcome
    }

    /// Those that the move can meet, the lowest first. Two that overlap pass out of each other.
    fn neighbours(&self, own: &Solid, motion: Motion<'_>) -> Vec<Solid> {
        let length = |[x, y]: [f64; 2]| x.abs() + y.abs();
        let reach = match motion {
            Motion::Shove(offset) => length(offset.to_tiles()),
            Motion::Step(options) => {
                let seconds = f64::from(self.terrain.step_dt);
                let [speed, acceleration] = [own.body.velocity(), own.body.acceleration()]
                    .map(|vector| length(vector.map(f64::from)));
                let lifts = self.terrain.moving_solids().iter();
                let carry = lifts.map(|it| length(it.offset().to_tiles()));
                (speed + acceleration * seconds) * seconds
                    + carry.max_by(f64::total_cmp).unwrap_or(0.0)
                    + options.longest_aid()
            }
        };
        let (start, reach) = (own.body.aabb(), reach + 0.125);
        let mut others = self.bodies.solids_in(start.grown(reach, reach));
        others.retain(|it| it.collider.meets(own.collider) && !it.body.aabb().overlaps(start));
        others.sort_by_key(|it| {
            let [left, bottom] = Edges::of::<G>(it.body.aabb()).min;
            (bottom, left)
        });
        others
    }

    /// What a move comes to, once all that can yield have. Only those that cannot are obstacles,
    /// since to touch one that has made room would still take the body's speed.
    fn push_on(
        &mut self,
        own: &Solid,
        motion: Motion<'_>,
        others: &[Solid],
    ) -> Result<(Body, Moved), Error> {
        let (mut yielding, mut firm) = (Vec::new(), Vec::new());
        for other in others {
            match self.side_that_yields(other, own) {
                Some(side) => yielding.push((other, side)),
                None => firm.push(other),
            }
        }
        loop {
            let (body, moved) = self.trace(own, motion, &firm)?;
            let mut end = Edges::of::<G>(moved.aabb());
            end.max[1] = Edges::of::<G>(Aabb::new(moved.peak(), body.size())?).max[1];
            let way_out = |mover: &Self, (other, side): (&Solid, Side)| {
                mover.edges(other.id).way_out_of(end, side)
            };
            let Some(index) = (yielding.iter()).position(|&it| way_out(self, it) != [0; 2]) else {
                self.sweep_aside(own, end, &firm);
                return Ok((body, moved));
            };
            self.shove(*yielding[index].0, way_out(self, yielding[index]));
            if way_out(self, yielding[index]) != [0; 2] {
                firm.push(yielding.remove(index).0);
            }
        }
    }

    /// Moves those out of `end` that cannot stop the body, and that it has met corner to corner.
    fn sweep_aside(&mut self, own: &Solid, end: Edges, others: &[&Solid]) {
        let start = Edges::of::<G>(own.body.aabb());
        for other in others {
            let edges = self.edges(other.id);
            let is_met = |axis| edges.overlap(start, axis) <= 0 && edges.overlap(end, axis) > 0;
            if is_met(0) && is_met(1) && other.collider.yields_to(own.collider) {
                let axis = usize::from(edges.overlap(end, 1) < edges.overlap(end, 0));
                let side = (axis, edges.min[axis] >= start.max[axis]);
                self.shove(**other, edges.way_out_of(end, side));
            }
        }
    }

    /// The side of `own` on which `other` gives way, if it does.
    fn side_that_yields(&self, other: &Solid, own: &Solid) -> Option<Side> {
        let (theirs, ours) = (self.edges(other.id), Edges::of::<G>(own.body.aabb()));
        let yields = other.collider.yields_to(own.collider);
        if theirs.overlap(ours, 1) > 0 {
            return yields.then_some((0, theirs.min[0] >= ours.max[0]));
        }
        let is_above = theirs.min[1] >= ours.max[1];
        let is_lifted =
            is_above && falls::<G>(&other.body) && own.collider.holds_up(other.collider);
        // A body's weight does not push what it stands on, if that can bear it.
        let bears = !is_above && falls::<G>(&own.body) && other.collider.holds_up(own.collider);
        (theirs.overlap(ours, 0) > 0 && (is_lifted || yields && !bears)).then_some((1, is_above))
    }

    /// A body that stands on several entities goes with the one that is most under it.
    fn rides(&self, rider: &Solid, carrier: &Solid) -> bool {
        let edges = Edges::of::<G>(rider.body.aabb());
        let support = |under: &Solid| {
            let top = Edges::of::<G>(under.body.aabb());
            let holds = top.max[1] == edges.min[1] && under.collider.holds_up(rider.collider);
            Some((edges.overlap(top, 0), -top.min[0])).filter(|&(width, _)| holds && width > 0)
        };
        let floor = rider.body.contacts().floor().map(|floor| floor.surface());
        let Some(claim) = support(carrier) else {
            return false;
        };
        let is_better = |other: &Solid| {
            support(other).is_some_and(|rival| (rival, other.id) > (claim, carrier.id))
        };
        falls::<G>(&rider.body)
            && rider.body.velocity()[1] * up::<G>() as f32 <= 0.0
            && floor.is_none_or(|floor| floor == Surface::MovingSolid(ENTITY_SURFACE))
            && !(self.bodies.solids_in(rider.body.aabb().grown(0.0, 0.125)))
                .iter()
                .any(is_better)
    }

    /// Moves a body as far as it can by `[x, y]` units, with y upwards.
    fn shove(&mut self, solid: Solid, [x, y]: [i64; 2]) {
        let is_free = self.chain.len() <= MAX_CHAIN && !self.chain.contains(&solid.id);
        if let (Ok(x), Ok(y)) = (x.try_into(), (y * up::<G>()).try_into())
            && [x, y] != [0; 2]
            && is_free
            && let Some(left) = self.shoves_left.checked_sub(1)
        {
            self.shoves_left = left;
            let body = self.bodies.body(solid.id);
            // One that would leave the range of positions stays, and so blocks.
            self.advance(
                Solid { body, ..solid },
                Motion::Shove(Offset::from_units([x, y])),
            )
            .ok();
        }
    }

    /// What a move comes to among the terrain and `others`, where they now are.
    fn trace(
        &self,
        own: &Solid,
        motion: Motion<'_>,
        others: &[&Solid],
    ) -> Result<(Body, Moved), Error> {
        let mut solids = self.terrain.moving_solids().to_vec();
        if let Motion::Shove(_) = motion {
            // A platform carries a body once in a step, in the body's own move.
            for platform in &mut solids {
                let still = MovingSolid::new(platform.end(), Offset::ZERO)?;
                *platform = still.with_one_way(platform.is_one_way());
            }
        }
        for other in others
            .iter()
            .filter(|it| it.collider.holds_up(own.collider))
        {
            let still = MovingSolid::new(self.bodies.body(other.id).aabb(), Offset::ZERO)?;
            let is_one_way = !other.collider.blocks(own.collider);
            solids.push(still.with_one_way(is_one_way).with_id(ENTITY_SURFACE));
        }
        let (mut body, terrain) = (own.body, self.terrain);
        let moved = match motion {
            Motion::Step(options) => body.step_among(terrain, &solids, terrain.step_dt, options)?,
            Motion::Shove(offset) => {
                let options = &MoveOptions::new();
                let moved = move_box_among(terrain, &solids, body.aabb(), offset, options)?;
                body.carry_by(moved.position() - body.position())?;
                moved
            }
        };
        Ok((body, moved))
    }

    fn edges(&self, id: EntityId) -> Edges {
        Edges::of::<G>(self.bodies.body(id).aabb())
    }
}

/// A box in units, with y upwards in every game.
#[derive(Clone, Copy)]
struct Edges {
    min: [i64; 2],
    max: [i64; 2],
}

impl Edges {
    fn of<G: Game>(aabb: Aabb) -> Self {
        let [[left, from], [right, to]] =
            [aabb.position(), aabb.max()].map(|corner| corner.to_units().map(i64::from));
        let [from, to] = [from, to].map(|y| y * up::<G>());
        Self {
            min: [left, from.min(to)],
            max: [right, from.max(to)],
        }
    }

    /// The move that puts it wholly on one side of `other`.
    fn way_out_of(self, other: Self, (axis, is_greater): Side) -> [i64; 2] {
        let mut way = [0; 2];
        way[axis] = match is_greater {
            true => (other.max[axis] - self.min[axis]).max(0),
            false => (other.min[axis] - self.max[axis]).min(0),
        };
        way
    }

    /// The length that two boxes share along an axis. It is negative if they are apart.
    fn overlap(self, other: Self, axis: usize) -> i64 {
        self.max[axis].min(other.max[axis]) - self.min[axis].max(other.min[axis])
    }
}

fn up<G: Game>() -> i64 {
    if G::Y_AXIS == YAxis::Up { 1 } else { -1 }
}

fn falls<G: Game>(body: &Body) -> bool {
    body.acceleration()[1] * (up::<G>() as f32) < 0.0
}
