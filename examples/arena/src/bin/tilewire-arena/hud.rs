//! What is drawn in pixels over the scene: names, health, ammunition, kills and scores.

use std::collections::VecDeque;

use macroquad::prelude::*;
use tilewire::{Client, PlayerId};
use tilewire_arena::{Arena, Break, Event, Loadout, MAX_HEALTH, Millis, Supply, View, Weapon};
use tilewire_kit::game::Viewport;
use tilewire_kit::game::text::{self, LINE_HEIGHT};

use crate::figures::supply_icon;
use crate::paint::{BLOOD, GOLD, ICE, INK, LIME, PAPER, block, line, mix, player_color};

const PANEL: Color = INK.with_alpha(0.75);
const MARGIN: f32 = 8.0;
const MAX_KILLS: usize = 5;
const KILL_SECONDS: f32 = 5.0;
const BANNER_SECONDS: f32 = 2.0;
/// The lines in the small scoreboard, to which the own player's is added.
const LEADERS: usize = 3;

type Words = (String, Color);

#[derive(Default)]
pub(crate) struct Hud {
    /// Who killed whom with what, newest first, and for how long that is still shown.
    kills: VecDeque<([Words; 3], f32)>,
    banner: Option<(Words, f32)>,
    /// How red the window is from a hit, from 0 to 1.
    pain: f32,
}

impl Hud {
    pub(crate) fn take(&mut self, event: &Event, client: &Client<Arena>) {
        let named = |player| (name(client, player).to_owned(), player_color(player));
        let is_me = |player| client.player() == Some(player);
        match *event {
            Event::Hurt { victim, .. } if is_me(victim) => self.pain = 1.0,
            Event::Killed {
                victim, by, weapon, ..
            } => {
                let how = (format!(" {} ", verb(weapon)), PAPER);
                self.kills
                    .push_front(([named(by), how, named(victim)], KILL_SECONDS));
                self.kills.truncate(MAX_KILLS);
                if is_me(by) && by != victim {
                    let words = format!("You {} {}", verb(weapon), name(client, victim));
                    self.banner = Some(((words, GOLD), BANNER_SECONDS));
                }
            }
            Event::Won { winner } if client.global().round.break_time == 0 => {
                let (name, color) = named(winner);
                let words = (format!("{name} wins the round"), color);
                self.banner = Some((words, 3.0 * BANNER_SECONDS));
            }
            _ => {}
        }
    }

    pub(crate) fn draw(&mut self, client: &Client<Arena>, viewport: Viewport, seconds: f32) {
        if self.pain > 0.0 {
            let window = [0.0, 0.0, screen_width(), screen_height()];
            block(Vec2::ZERO, window, BLOOD.with_alpha(0.12 * self.pain));
        }
        name_tags(client, viewport);
        if let Some(on_break) = client.global().round.on_break {
            standings(client, on_break);
        } else {
            self.draw_news();
            own_state(client);
            scoreboard(client, is_key_down(KeyCode::Tab));
        }

        self.pain -= 5.0 * seconds;
        self.kills.retain_mut(|(_, left)| count_down(left, seconds));
        self.banner.take_if(|(_, left)| !count_down(left, seconds));
    }

    fn draw_news(&self) {
        for (row, (parts, _)) in (2..).zip(&self.kills) {
            let y = screen_height() - row as f32 * (LINE_HEIGHT + 2.0);
            let mut at = vec2(screen_width() - 2.0 * MARGIN, y);
            for (words, color) in parts.iter().rev() {
                at.x -= text::width(words, 1.0);
                text::draw(words, at, 1.0, *color);
            }
        }
        if let Some(((words, color), _)) = &self.banner {
            text::draw_centered(words, vec2(screen_width() / 2.0, 48.0), 2.0, *color);
        }
    }
}

pub(crate) fn name(client: &Client<Arena>, player: PlayerId) -> &str {
    let info = client.players().iter().find(|info| info.id == player);
    info.map_or("someone", |info| &info.name)
}

pub(crate) fn reticle(at: Vec2) {
    for (width, color) in [(4.0, INK), (2.0, PAPER)] {
        for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            line(at + way * 4.0, at + way * 11.0, width, color);
        }
    }
}

/// Whether any time is left.
fn count_down(left: &mut f32, seconds: f32) -> bool {
    *left -= seconds;
    *left > 0.0
}

fn verb(weapon: Weapon) -> &'static str {
    match weapon {
        Weapon::Blaster => "blasted",
        Weapon::Railgun => "railed",
        Weapon::Grenade => "blew up",
    }
}

fn name_tags(client: &Client<Arena>, viewport: Viewport) {
    for seen in client.entities() {
        if let (View::Fighter { health: 1.., .. }, Some(player)) = (seen.view, seen.player) {
            let [x, y] = seen.center();
            let at = viewport.to_screen::<Arena>([x, y - 1.3]) - vec2(0.0, LINE_HEIGHT);
            text::draw_centered(name(client, player), at, 1.0, player_color(player));
        }
    }
}

fn own_state(client: &Client<Arena>) {
    let (Some(me), Some(own), Some(clock)) = (client.me(), client.owned(), client.clock()) else {
        return;
    };
    let now = clock.time().as_millis() as Millis;
    let middle = screen_width() / 2.0;
    if let Some(respawn_at) = own.respawn_at {
        let wait = respawn_at.saturating_sub(now).div_ceil(1000);
        let words = format!("Back in {wait}, or press R");
        text::draw_centered(&words, vec2(middle, 0.7 * screen_height()), 2.0, PAPER);
    } else if let View::Fighter { health, .. } = *me.view {
        gauges(health, own, now);
    }
    if client.players().len() == 1 {
        let hint = "Nobody else is here. The host can add opponents with /bots 3.";
        text::draw_centered(hint, vec2(middle, MARGIN), 1.0, PAPER);
    }
}

fn gauges(health: u8, own: &Loadout, now: Millis) {
    const SIZE: Vec2 = vec2(116.0, 46.0);
    let share = f32::from(health) / f32::from(MAX_HEALTH);
    let ammo = |supply, count: u8, weapon, color| {
        let ready = own.readiness(weapon, now) * f32::from(count > 0);
        (supply, count, ready, color)
    };
    let gauges = [
        (Supply::Health, health, share, mix(BLOOD, LIME, share)),
        ammo(Supply::Slugs, own.slugs, Weapon::Railgun, ICE),
        ammo(Supply::Grenades, own.grenades, Weapon::Grenade, LIME),
    ];
    let mut at = vec2(MARGIN, screen_height() - MARGIN - SIZE.y);
    for (supply, count, share, color) in gauges {
        block(at, [0.0, 0.0, SIZE.x, SIZE.y], PANEL);
        block(at, [0.0, SIZE.y - 4.0, SIZE.x * share, 4.0], color);
        supply_icon(at + vec2(26.0, 21.0), 28.0, supply);
        text::draw(&count.to_string(), at + vec2(54.0, 5.0), 2.0, PAPER);
        at.x += SIZE.x + MARGIN;
    }
}

/// Who has won, everyone's score, and the time to the next round.
fn standings(client: &Client<Arena>, Break { winner, ends_at }: Break) {
    let (width, height) = (screen_width(), screen_height());
    block(Vec2::ZERO, [0.0, 0.0, width, height], INK.with_alpha(0.45));
    scoreboard(client, true);
    let title = format!("{} wins the round", name(client, winner));
    text::draw_centered(&title, vec2(width / 2.0, 48.0), 2.0, player_color(winner));
    let now = client.clock().unwrap_or_default().time().as_millis() as Millis;
    let wait = format!(
        "Next round in {}",
        ends_at.saturating_sub(now).div_ceil(1000).max(1)
    );
    text::draw_centered(&wait, vec2(width / 2.0, height - 64.0), 2.0, PAPER);
}

/// The leaders in a corner or, `in_full`, everyone in the middle.
fn scoreboard(client: &Client<Arena>, in_full: bool) {
    let rows = score_rows(client, in_full);
    let size = vec2(
        text::width(&rows[0].0, 1.0),
        rows.len() as f32 * LINE_HEIGHT,
    );
    let room = vec2(screen_width(), screen_height()) - size;
    let (scale, at) = match in_full {
        true if room.cmpgt(size + 4.0 * MARGIN).all() => (2.0, (room - size) / 2.0),
        true => (1.0, room / 2.0),
        false => (1.0, Vec2::splat(2.0 * MARGIN)),
    };
    let panel = size * scale + 2.0 * MARGIN;
    block(at, [-MARGIN, -MARGIN, panel.x, panel.y], PANEL);
    for (line, (words, color)) in rows.iter().enumerate() {
        text::draw(
            words,
            at + vec2(0.0, line as f32 * LINE_HEIGHT * scale),
            scale,
            *color,
        );
    }
}

fn score_rows(client: &Client<Arena>, in_full: bool) -> Vec<Words> {
    let row = |[rank, name, frags, deaths, ping]: [&str; 5]| match in_full {
        true => format!("{rank:>2} {name:24.24}{frags:>6}{deaths:>8}{ping:>8}"),
        false => format!("{rank:>2} {name:14.14}{frags:>6}"),
    };
    let title = format!("first to {}", client.global().round.frag_limit);
    let mut rows = vec![(row(["", &title, "frags", "deaths", "ping"]), PAPER)];
    for (rank, score) in (1..).zip(client.global().scoreboard.ranking()) {
        let info = client.players().iter().find(|info| info.id == score.player);
        if let Some(info) = info
            && (in_full || rank <= LEADERS || client.player() == Some(info.id))
        {
            let ping = info
                .ping
                .map_or("-".into(), |ping| format!("{} ms", ping.as_millis()));
            let (frags, deaths) = (score.frags.to_string(), score.deaths.to_string());
            let words = row([&rank.to_string(), &info.name, &frags, &deaths, &ping]);
            rows.push((words, player_color(info.id)));
        }
    }
    rows
}
