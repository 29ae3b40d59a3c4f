//! The entities.

use macroquad::prelude::*;
use tilewire::collide::{Offset, move_and_slide};
use tilewire::{Aabb, Client, PlayerId, Seen};
use tilewire_arena::{Aim, Arena, MAX_HEALTH, Supply, View};

use crate::effects::Effects;
use crate::paint::{BLOOD, FIRE, GOLD, ICE, INK, LIME, PAPER};
use crate::paint::{block, disc, glow, line, mix, player_color, point, streak};

/// From a player's middle to the end of its gun, in tiles.
pub(crate) const MUZZLE: f32 = 0.95;
const GUNMETAL: Color = Color::from_hex(0x5b6788);

/// `own_aim` is the mouse's, which is newer than the server's.
pub(crate) fn draw(client: &Client<Arena>, effects: &Effects, own_aim: Option<Aim>) {
    let seconds = client.render_time().as_secs_f32();
    for seen in client.entities() {
        let center = point(seen.center());
        match (*seen.view, seen.player) {
            (View::Pickup { supply, stocked }, _) => {
                let floor = center + vec2(0.0, seen.size[1] as f32 / 2.0);
                pickup(floor, supply, stocked, seconds);
            }
            (View::Bullet { owner, aim }, _) => {
                bullet(center, Aim::from(aim).times(1.0).into(), owner)
            }
            (View::Grenade, _) => grenade(center, seconds),
            (
                View::Fighter {
                    health, shielded, ..
                },
                Some(player),
            ) if health > 0 => {
                let own_aim = own_aim.filter(|_| seen.player == client.player());
                let robot = Robot {
                    center,
                    aim: Vec2::from_angle(own_aim.map_or_else(|| blended_aim(&seen), Aim::radians)),
                    color: mix(player_color(player), PAPER, effects.flinch(player)),
                };
                robot.draw(is_airborne(client, &seen));
                health_bar(center, health);
                if shielded {
                    glow(center, 1.45, ICE.with_alpha(0.35));
                    draw_poly_lines(center.x, center.y, 28, 1.15, 0.0, 0.05, ICE.with_alpha(0.7));
                }
            }
            _ => {}
        }
    }
}

fn bullet(head: Vec2, direction: Vec2, owner: PlayerId) {
    let color = player_color(owner);
    glow(head, 0.55, color.with_alpha(0.55));
    streak(head - direction * 1.3, head, 0.26, color);
    streak(head - direction * 0.9, head, 0.12, PAPER);
}

/// A symbol that is about `size` across.
pub(crate) fn supply_icon(center: Vec2, size: f32, supply: Supply) {
    let part = |area: [f32; 4], color| block(center, area.map(|side| side * size), color);
    let color = supply_color(supply);
    match supply {
        Supply::Health => {
            part([-0.45, -0.4, 0.9, 0.8], color);
            part([-0.3, -0.1, 0.6, 0.2], PAPER);
            part([-0.1, -0.3, 0.2, 0.6], PAPER);
        }
        Supply::Slugs => {
            for x in [-0.42, -0.11, 0.2] {
                part([x + 0.05, -0.45, 0.12, 0.2], PAPER);
                part([x, -0.3, 0.22, 0.55], color);
                part([x, 0.25, 0.22, 0.18], GUNMETAL);
            }
        }
        Supply::Grenades => {
            part([-0.12, -0.48, 0.4, 0.14], PAPER);
            part([-0.12, -0.4, 0.24, 0.2], GUNMETAL);
            for (y, width) in [(-0.26, 0.5), (-0.06, 0.68), (0.14, 0.68), (0.34, 0.44)] {
                part([-width / 2.0, y, width, 0.16], color);
            }
        }
    }
}

fn supply_color(supply: Supply) -> Color {
    match supply {
        Supply::Health => BLOOD,
        Supply::Slugs => ICE,
        Supply::Grenades => LIME,
    }
}

fn pickup(floor: Vec2, supply: Supply, stocked: bool, seconds: f32) {
    block(floor, [-0.5, -0.12, 1.0, 0.12], GUNMETAL);
    if stocked {
        let center = floor - vec2(0.0, 0.85 + 0.12 * (3.0 * seconds + floor.x).sin());
        block(floor, [-0.38, -0.18, 0.76, 0.06], supply_color(supply));
        glow(center, 1.1, supply_color(supply).with_alpha(0.45));
        supply_icon(center, 0.75, supply);
    }
}

fn grenade(center: Vec2, seconds: f32) {
    let is_lit = (8.0 * seconds).fract() < 0.5;
    glow(
        center,
        0.8,
        if is_lit { BLOOD } else { LIME }.with_alpha(0.5),
    );
    supply_icon(center, 0.55, Supply::Grenades);
}

fn health_bar(center: Vec2, health: u8) {
    let share = f32::from(health) / f32::from(MAX_HEALTH);
    block(center, [-0.55, -1.27, 1.1, 0.18], INK);
    block(center, [-0.5, -1.23, share, 0.1], mix(BLOOD, LIME, share));
}

fn blended_aim(fighter: &Seen<Arena>) -> f32 {
    fighter.blend_angle(|view| match view {
        View::Fighter { aim, .. } => Aim::from(*aim).radians(),
        _ => 0.0,
    })
}

/// Views carry no contacts, so the client looks for a floor or the lift under the feet.
fn is_airborne(client: &Client<Arena>, seen: &Seen<Arena>) -> bool {
    let ([x, y], [width, height]) = (seen.position, seen.size);
    let probe = Aabb::from_tiles(x, y - 0.125, width, height).and_then(|lifted| {
        move_and_slide(client.terrain(), lifted, Offset::from_tiles(0.0, 0.25)?)
    });
    let mut platforms = Vec::new();
    client.platforms(&mut platforms);
    probe.is_ok_and(|probe| {
        let is_on_lift = platforms.iter().any(|p| p.aabb().overlaps(probe.aabb()));
        probe.contacts().floor().is_none() && !is_on_lift
    })
}

struct Robot {
    center: Vec2,
    aim: Vec2,
    color: Color,
}

impl Robot {
    fn draw(&self, is_airborne: bool) {
        glow(self.center, 1.4, self.color.with_alpha(0.2));
        self.legs(is_airborne);
        self.pack(is_airborne);
        self.part([-0.3, -0.28, 0.6, 0.68], INK);
        self.part([-0.25, -0.23, 0.5, 0.58], self.color);
        self.part([-0.25, 0.2, 0.5, 0.15], mix(self.color, INK, 0.45));
        self.head();
        self.gun();
    }

    /// The stride follows the position, so feet keep pace with the floor at any speed.
    fn legs(&self, is_airborne: bool) {
        for (side, shade) in [(-1.0, 0.6), (1.0, 0.3)] {
            let swing = Vec2::from_angle(2.6 * self.center.x) * side;
            let foot = if is_airborne {
                vec2(0.18 * side - 0.1 * self.facing(), 0.7 - 0.06 * side)
            } else {
                vec2(
                    0.05 * side + 0.22 * swing.x,
                    0.8 - 0.06 * (-swing.y).max(0.0),
                )
            };
            let (hip, foot) = (self.center + vec2(0.1 * side, 0.3), self.center + foot);
            line(hip, foot, 0.28, INK);
            line(hip, foot, 0.18, mix(self.color, INK, shade));
            block(
                foot,
                [0.05 * self.facing() - 0.17, -0.07, 0.34, 0.15],
                GUNMETAL,
            );
        }
    }

    fn pack(&self, is_airborne: bool) {
        if is_airborne {
            let nozzle = self.center + vec2(-0.38 * self.facing(), 0.3);
            glow(nozzle, 0.5, FIRE.with_alpha(0.6));
            streak(
                nozzle + vec2(0.0, rand::gen_range(0.5, 0.9)),
                nozzle,
                0.2,
                GOLD,
            );
        }
        self.part([-0.52, -0.25, 0.3, 0.52], INK);
        self.part([-0.47, -0.2, 0.2, 0.42], GUNMETAL);
    }

    fn head(&self) {
        let head = self.center - vec2(0.0, 0.53);
        disc(head, 0.37, INK);
        disc(head, 0.32, self.color);
        let nod = 0.1 * self.aim.y;
        self.part([-0.08, nod - 0.66, 0.42, 0.23], INK);
        self.part([0.04, nod - 0.6, 0.26, 0.09], PAPER);
    }

    fn gun(&self) {
        let along = |tiles: f32| self.center + self.aim * tiles;
        line(along(-0.1), along(0.62), 0.32, INK);
        line(along(0.5), along(MUZZLE), 0.2, INK);
        line(along(-0.05), along(0.57), 0.22, GUNMETAL);
        line(along(0.5), along(MUZZLE - 0.05), 0.1, PAPER);
        line(along(0.25), along(0.5), 0.08, self.color);
    }

    fn facing(&self) -> f32 {
        self.aim.x.signum()
    }

    /// A rectangle as it is when the robot faces right.
    fn part(&self, [x, y, width, height]: [f32; 4], color: Color) {
        let facing = self.facing();
        block(self.center, [x * facing, y, width * facing, height], color);
    }
}
