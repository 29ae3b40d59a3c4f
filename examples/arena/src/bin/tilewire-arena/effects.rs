//! What only the eye gets: flashes, beams, sparks and debris.

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Client, EntityId, PlayerId, Seen};
use tilewire_arena::{Aim, Arena, BLAST_RADIUS, Event, View};

use crate::figures::MUZZLE;
use crate::paint::{FIRE, GOLD, ICE, PAPER, disc, glow, line, player_color, point, streak};

const GRAVITY: Vec2 = vec2(0.0, 30.0);

#[derive(Default)]
pub(crate) struct Effects {
    list: Vec<Effect>,
    /// The sparks in the last frame, which have had their burst.
    sparks: BTreeSet<EntityId>,
    /// Effects age in game time, so they follow a pause and a replay's speed.
    drawn_at: Duration,
}

struct Effect {
    kind: Kind,
    age: f32,
    seconds: f32,
}

#[derive(Clone, Copy)]
enum Kind {
    Flash(PlayerId),
    Flinch(PlayerId),
    Beam([Vec2; 2]),
    Fireball(Vec2),
    Debris {
        from: Vec2,
        velocity: Vec2,
        color: Color,
    },
}

impl Effects {
    pub(crate) fn take(&mut self, event: &Event) {
        match *event {
            Event::Shot { by } => self.add(Kind::Flash(by), 0.07),
            Event::Beam { from, to, .. } => {
                let [from, to] = [from, to].map(|end| point(end.to_tiles()));
                let muzzle = from + (to - from).clamp_length_max(MUZZLE);
                self.add(Kind::Beam([muzzle, to]), 0.5);
                self.burst(to, 12, 10.0, ICE);
            }
            Event::Blast { at } => {
                self.add(Kind::Fireball(point(at.to_tiles())), 0.45);
                self.burst(point(at.to_tiles()), 30, 18.0, FIRE);
            }
            Event::Hurt { victim, .. } => self.add(Kind::Flinch(victim), 0.15),
            Event::Killed { victim, at, .. } => {
                self.burst(point(at.to_tiles()), 40, 14.0, player_color(victim));
            }
            Event::Won { .. } | Event::Chat { .. } => {}
        }
    }

    /// How white a player is from a hit, from 0 to 1.
    pub(crate) fn flinch(&self, player: PlayerId) -> f32 {
        let mut newest_first = self.list.iter().rev();
        let hit = newest_first.find(|e| matches!(e.kind, Kind::Flinch(who) if who == player));
        hit.map_or(0.0, Effect::left)
    }

    pub(crate) fn draw(&mut self, client: &Client<Arena>) {
        let last_frame = std::mem::replace(&mut self.drawn_at, client.render_time());
        let seconds = self.drawn_at.saturating_sub(last_frame).as_secs_f32();
        let had_burst = std::mem::take(&mut self.sparks);
        for spark in client.entities().filter(|seen| *seen.view == View::Spark) {
            glow(point(spark.center()), 0.6, GOLD.with_alpha(0.7));
            self.sparks.insert(spark.first_id);
            if !had_burst.contains(&spark.first_id) {
                self.burst(point(spark.center()), 4, 7.0, GOLD);
            }
        }
        self.list.retain_mut(|effect| {
            effect.draw(client);
            effect.age += seconds;
            effect.age < effect.seconds
        });
    }

    fn add(&mut self, kind: Kind, seconds: f32) {
        let age = 0.0;
        self.list.push(Effect { kind, age, seconds });
    }

    fn burst(&mut self, from: Vec2, count: u8, speed: f32, color: Color) {
        for _ in 0..count {
            let heading = Vec2::from_angle(rand::gen_range(0.0, TAU));
            let velocity = heading * speed * rand::gen_range(0.3, 1.0);
            let seconds = speed * rand::gen_range(0.02, 0.05);
            self.add(
                Kind::Debris {
                    from,
                    velocity,
                    color,
                },
                seconds,
            );
        }
    }
}

impl Effect {
    fn left(&self) -> f32 {
        1.0 - self.age / self.seconds
    }

    fn draw(&self, client: &Client<Arena>) {
        let (age, left) = (self.age, self.left());
        match self.kind {
            Kind::Flash(player) => {
                if let Some(shooter) = seen(client, player)
                    && let View::Fighter { aim, .. } = *shooter.view
                {
                    let offset = Vec2::from(Aim::from(aim).times(MUZZLE));
                    let muzzle = point(shooter.center()) + offset;
                    glow(muzzle, 0.6, GOLD.with_alpha(0.55));
                    streak(muzzle + 0.55 * offset, muzzle, 0.26, PAPER);
                }
            }
            Kind::Flinch(_) => {}
            Kind::Beam([from, to]) => {
                line(from, to, 0.7 - 0.3 * left, ICE.with_alpha(0.25 * left));
                line(from, to, 0.24 * left, ICE);
                line(from, to, 0.1 * left, PAPER);
                glow(to, 1.3, ICE.with_alpha(left));
            }
            Kind::Fireball(at) => {
                let radius = BLAST_RADIUS * (1.0 - 0.7 * left * left);
                glow(at, 1.3 * radius, FIRE.with_alpha(left));
                glow(at, 0.8 * radius, GOLD.with_alpha(left));
                disc(at, 1.2 * left * left, PAPER);
                draw_poly_lines(at.x, at.y, 40, radius, 0.0, 0.1, GOLD.with_alpha(left));
            }
            Kind::Debris {
                from,
                velocity,
                color,
            } => {
                let at = |age: f32| from + (velocity + GRAVITY * age / 2.0) * age;
                streak(
                    at(age - 0.05),
                    at(age),
                    0.05 + 0.35 * self.seconds * left,
                    color,
                );
            }
        }
    }
}

fn seen(client: &Client<Arena>, player: PlayerId) -> Option<Seen<'_, Arena>> {
    let info = client.players().iter().find(|info| info.id == player)?;
    client.entity(info.entity)
}
