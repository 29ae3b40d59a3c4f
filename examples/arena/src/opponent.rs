use std::time::Duration;

use tilewire::Client;
use tilewire_kit::game;

use crate::grenade::{GRENADE_GRAVITY, GRENADE_SPEED};
use crate::{Aim, Arena, BLAST_RADIUS, Bot, Input};

/// It fires at nobody who is further away, in tiles, and so could not see it on the screen.
const REACH: f32 = 20.0;
const THROWING_RANGE: f32 = 14.0;
/// How long an enemy must be in sight before it opens fire.
const REACTION: Duration = Duration::from_millis(400);

/// A player to play against. It roams as a [`Bot`] does, fires only at an enemy that it has noticed,
/// and uses all three weapons.
pub struct Opponent {
    bot: Bot,
    sighted_for: Duration,
    /// The time in a fight until it next tries the railgun or a grenade.
    until_heavy_shot: Duration,
}

impl game::Bot<Arena> for Opponent {
    fn new(seed: u64) -> Self {
        Self {
            bot: Bot::new(seed),
            sighted_for: Duration::ZERO,
            until_heavy_shot: REACTION,
        }
    }

    fn think(&mut self, client: &mut Client<Arena>, elapsed: Duration) -> Input {
        let mut input = self.bot.think(client, elapsed);
        (input.blaster, input.respawn) = (false, false);
        let enemy = self.bot.enemy.filter(|&way| length(way) <= REACH);
        self.sighted_for = enemy.map_or(Duration::ZERO, |_| self.sighted_for + elapsed);
        let noticed = enemy.filter(|_| self.sighted_for >= REACTION);
        let (Some(way @ [x, y]), Some(own)) = (noticed, client.owned()) else {
            return input;
        };
        input.blaster = true;
        self.until_heavy_shot = self.until_heavy_shot.saturating_sub(elapsed);
        if self.until_heavy_shot.is_zero() {
            let random = &mut self.bot.random;
            self.until_heavy_shot = Duration::from_millis(random.u64(800..2000));
            let can_throw = (BLAST_RADIUS..THROWING_RANGE).contains(&length(way));
            if can_throw && own.grenades > 0 && (own.slugs == 0 || random.bool()) {
                let seconds = length(way) / GRENADE_SPEED;
                let fall = GRENADE_GRAVITY * seconds * seconds / 2.0;
                (input.grenade, input.aim) = (true, Aim::towards([x, y - fall]));
            } else {
                (input.railgun, input.aim) = (true, Aim::towards(way));
            }
            input.blaster = false;
        }
        input
    }
}

fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}
