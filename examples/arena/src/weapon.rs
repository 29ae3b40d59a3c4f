//! Firing. Reloading, ammunition, the flash and bullets are predicted; the server alone decides who is hit.

use tilewire::collide::{Offset, Position, Ray, TilePos, Tiles, YDown};
use tilewire::{Decode, Encode, PlayerContext, PlayerId, Shape, Terrain, World};

use crate::fighter::Wound;
use crate::game::now;
use crate::{Aim, Arena, Event, Input, Loadout, Millis, bullet, grenade};

/// How far bullets and beams reach, in tiles.
pub(crate) const RANGE: f32 = 60.0;
const BEAM_DAMAGE: u8 = 60;

/// Each has its own trigger, and reloads by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Weapon {
    /// Fast bullets, without end.
    Blaster,
    /// Hits at once all who are in line, where the shooter saw them.
    Railgun,
    /// Bounces, and goes off after a while or on a player.
    Grenade,
}

impl Weapon {
    fn reload_time(self) -> Millis {
        match self {
            Self::Blaster => 200,
            Self::Railgun => 1000,
            Self::Grenade => 700,
        }
    }
}

impl Loadout {
    /// How far a weapon has reloaded, from 0 to 1.
    pub fn readiness(&self, weapon: Weapon, now: Millis) -> f32 {
        let wait = self.ready_at[weapon as usize].saturating_sub(now);
        (1.0 - wait as f32 / weapon.reload_time() as f32).clamp(0.0, 1.0)
    }

    /// Uses up a shot, if the weapon has one ready.
    fn take_shot(&mut self, weapon: Weapon, now: Millis) -> bool {
        let ammo = match weapon {
            Weapon::Blaster => &mut 1,
            Weapon::Railgun => &mut self.slugs,
            Weapon::Grenade => &mut self.grenades,
        };
        let ready_at = &mut self.ready_at[weapon as usize];
        let fires = *ammo > 0 && *ready_at <= now;
        if fires {
            *ammo -= 1;
            *ready_at = now + weapon.reload_time();
        }
        fires
    }
}

/// The line from a point to the first wall, or to the end of a weapon's range. Shots pass one-way
/// tiles in both directions.
pub fn line_of_fire(terrain: &Terrain<Arena>, from: Position, aim: Aim) -> Ray {
    let walls = YDown(|tile: TilePos| match terrain.shape(tile) {
        shape if shape.is_one_way() => Shape::EMPTY,
        shape => shape,
    });
    let [x, y] = aim.times(RANGE).map(f64::from);
    let farthest = Offset::from_tiles(x, y).and_then(|reach| from.moved_by(reach));
    let ray = Ray::new(from, farthest.unwrap_or(from));
    match ray.cast(&walls) {
        Ok(Some(hit)) => Ray::new(from, hit.point()),
        _ => ray,
    }
}

pub(crate) fn pull_triggers(ctx: &mut PlayerContext<Arena>, input: &Input) {
    let now = now(ctx.clock());
    for (weapon, is_held) in [
        (Weapon::Blaster, input.blaster),
        (Weapon::Railgun, input.railgun),
        (Weapon::Grenade, input.grenade),
    ] {
        if is_held && ctx.owned_mut().take_shot(weapon, now) {
            fire(ctx, weapon, input.aim);
        }
    }
}

/// A shot starts in the middle of the player, as a muzzle could reach through a wall.
fn fire(ctx: &mut PlayerContext<Arena>, weapon: Weapon, aim: Aim) {
    let (by, from) = (ctx.player(), ctx.body().aabb().center());
    match weapon {
        Weapon::Blaster => {
            ctx.emit(Event::Shot { by });
            bullet::spawn(ctx, from, aim);
        }
        Weapon::Railgun => {
            let beam = line_of_fire(ctx.terrain(), from, aim);
            let to = beam.end();
            ctx.emit(Event::Beam { by, from, to });
            ctx.on_success(move |world| pierce(world, by, beam));
        }
        Weapon::Grenade => grenade::spawn(ctx, from, aim),
    }
}

fn pierce(world: &mut World<Arena>, by: PlayerId, beam: Ray) {
    let in_line = world
        .as_seen_by(by)
        .filter(|&(_, seen_at)| beam.cast_at_box(seen_at).is_some());
    let victims = in_line.filter_map(|(entity, _)| Some(entity.player()?.id()));
    for victim in victims.collect::<Vec<_>>() {
        let wound = Wound {
            victim,
            by,
            weapon: Weapon::Railgun,
            damage: BEAM_DAMAGE,
        };
        wound.inflict(world);
    }
}
