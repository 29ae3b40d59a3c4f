//! What bullets and grenades share: each step sweeps them against the tiles and the moving players.

use tilewire::collide::{Offset, Position};
use tilewire::{Aabb, Body, MoveOptions, PlayerId, Terrain};

use crate::Arena;
use crate::fighter::Target;

pub(crate) fn square(center: Position, side: f64) -> Body {
    let [x, y] = center.to_tiles().map(|middle| middle - side / 2.0);
    Body::new(Aabb::from_tiles(x, y, side, side).expect("it lies within a player's box"))
}

/// What projectiles can run into in one physics step.
pub(crate) struct Obstacles<'a> {
    pub(crate) terrain: &'a Terrain<Arena>,
    pub(crate) targets: Vec<Target>,
    pub(crate) step_dt: f32,
}

impl Obstacles<'_> {
    /// Moves a projectile. It stops at the first player in its way, who is returned.
    pub(crate) fn fly(
        &self,
        body: &mut Body,
        flight: &MoveOptions,
        owner: PlayerId,
    ) -> Option<PlayerId> {
        let start = body.aabb();
        let [x, y] = body.velocity().map(|speed| (speed * self.step_dt).into());
        self.terrain.step_body(body, flight).ok()?;
        let flown = body.position() - start.position();
        // The players move for the whole step, so a flight that a wall cut short is swept whole.
        let motion = match body.velocity() {
            [0.0, 0.0] => Offset::from_tiles(x, y).ok()?,
            _ => flown,
        };
        let (victim, travelled) = self.first_in_the_way(start, motion, owner)?;
        let length = |offset: Offset| offset.to_units().map(i64::abs).iter().sum::<i64>();
        if length(travelled) > length(flown) {
            return None;
        }
        *body = Body::new(start.moved_by(travelled).ok()?);
        Some(victim)
    }

    fn first_in_the_way(
        &self,
        start: Aabb,
        motion: Offset,
        owner: PlayerId,
    ) -> Option<(PlayerId, Offset)> {
        let others = self.targets.iter().filter(|target| target.player != owner);
        let hits = others.filter_map(|target| {
            let hit = start.sweep_against(motion, target.start, target.motion)?;
            Some((target.player, hit))
        });
        let (victim, hit) = hits.min_by(|(_, a), (_, b)| a.time().total_cmp(&b.time()))?;
        Some((victim, hit.travelled()[0]))
    }
}
