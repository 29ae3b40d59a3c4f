//! Bullets and grenades. Each step sweeps them against the tiles and the moving players.

use tilewire::collide::{Offset, Position, Ray, Response};
use tilewire::{Aabb, Body, MoveOptions, PlayerId, Terrain, World};

use crate::fighter::{self, Target, Wound};
use crate::game::now;
use crate::weapon::RANGE;
use crate::{Aim, Arena, Event, Millis, Thing, Weapon};

/// In tiles a second: at 60 steps a second, more than a wall and a bullet are thick together.
pub const BULLET_SPEED: f32 = 80.0;
const BULLET_SIDE: f64 = 0.125;
const BULLET_DAMAGE: u8 = 12;
const BULLET_FLIGHT: MoveOptions = MoveOptions::new()
    .response(Response::Stop)
    .drop_through(true);
const SPARK_TIME: Millis = 100;

/// How far a grenade hurts, in tiles.
pub const BLAST_RADIUS: f32 = 4.0;
/// In the middle of a blast. It falls to nothing at the edge, as the push does.
const BLAST_DAMAGE: f32 = 90.0;
const BLAST_PUSH: f32 = 30.0;
const GRENADE_SPEED: f32 = 24.0;
const GRENADE_GRAVITY: f32 = 40.0;
const GRENADE_SIDE: f64 = 0.375;
const GRENADE_FLIGHT: MoveOptions = MoveOptions::new().response(Response::Bounce(0.55));
const FUSE: Millis = 1500;

pub(crate) fn spawn_bullet(world: &mut World<Arena>, owner: PlayerId, from: Position, aim: Aim) {
    let body = square(from, BULLET_SIDE).with_velocity(aim.times(BULLET_SPEED));
    let ends_at = now(world.clock()) + (1000.0 * RANGE / BULLET_SPEED) as Millis;
    let bullet = Thing::Bullet {
        owner,
        aim,
        ends_at,
    };
    world.entities.spawn(body, bullet);
}

pub(crate) fn spawn_grenade(world: &mut World<Arena>, owner: PlayerId, from: Position, aim: Aim) {
    let body = square(from, GRENADE_SIDE)
        .with_velocity(aim.times(GRENADE_SPEED))
        .with_acceleration([0.0, GRENADE_GRAVITY]);
    let ends_at = now(world.clock()) + FUSE;
    let grenade = Thing::Grenade { owner, ends_at };
    world.entities.spawn(body, grenade);
}

fn square(center: Position, side: f64) -> Body {
    let [x, y] = center.to_tiles().map(|middle| middle - side / 2.0);
    Body::new(Aabb::from_tiles(x, y, side, side).expect("it lies within a player's box"))
}

pub(crate) fn step(world: &mut World<Arena>) {
    let now = now(world.clock());
    let obstacles = Obstacles {
        terrain: &world.terrain,
        targets: fighter::targets(world).collect(),
        step_dt: world.clock().step_dt(),
    };
    let (mut wounds, mut blasts) = (Vec::new(), Vec::new());
    for entity in world.entities.iter_mut() {
        let body = &mut entity.body;
        match entity.state {
            Thing::Bullet { ends_at, .. } | Thing::Spark { ends_at } if ends_at <= now => {
                entity.despawn();
            }
            Thing::Bullet { owner, .. } => {
                let victim = obstacles.fly(body, &BULLET_FLIGHT, owner);
                wounds.extend(victim.map(|victim| Wound {
                    victim,
                    by: owner,
                    weapon: Weapon::Blaster,
                    damage: BULLET_DAMAGE,
                }));
                if body.velocity() == [0.0; 2] {
                    let ends_at = now + SPARK_TIME;
                    entity.state = Thing::Spark { ends_at };
                }
            }
            Thing::Grenade { owner, ends_at } => {
                let victim = obstacles.fly(body, &GRENADE_FLIGHT, owner);
                if victim.is_some() || ends_at <= now {
                    blasts.push((owner, body.aabb().center()));
                    entity.despawn();
                } else if body.on_floor() {
                    // Rolling is no free flight, and would have to be sent in every update.
                    *body = Body::new(body.aabb());
                }
            }
            _ => {}
        }
    }
    wounds.into_iter().for_each(|wound| wound.inflict(world));
    for (owner, at) in blasts {
        explode(world, owner, at);
    }
}

/// What projectiles can run into in one physics step.
struct Obstacles<'a> {
    terrain: &'a Terrain<Arena>,
    targets: Vec<Target>,
    step_dt: f32,
}

impl Obstacles<'_> {
    /// Moves a projectile. It stops at the first player in its way, who is returned.
    fn fly(&self, body: &mut Body, flight: &MoveOptions, owner: PlayerId) -> Option<PlayerId> {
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

/// Hurts and throws back all whom no wall shelters, the thrower included.
fn explode(world: &mut World<Arena>, by: PlayerId, at: Position) {
    world.events.near(at, Event::Blast { at });
    for target in fighter::targets(world).collect::<Vec<_>>() {
        let (victim, center) = (target.player, target.start.center());
        let [x, y] = center.relative_to(at);
        let strength = 1.0 - (x * x + y * y).sqrt() / BLAST_RADIUS;
        if strength > 0.0
            && Ray::new(at, center).has_line_of_sight(&world.terrain) == Ok(true)
            && let Some(entity) = world.entities.player_mut(victim)
        {
            let push = Aim::towards([x, y]).times(BLAST_PUSH * strength);
            entity.body.set_velocity(push);
            let wound = Wound {
                victim,
                by,
                weapon: Weapon::Grenade,
                damage: (BLAST_DAMAGE * strength).ceil() as u8,
            };
            wound.inflict(world);
        }
    }
}
