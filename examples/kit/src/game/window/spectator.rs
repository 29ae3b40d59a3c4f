use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Entity, FileError, Game, Playback, Player, Replay};
use tilewire_keys::is_key_pressed;

use super::panel::{self, MARGIN, SHADE};
use super::text::{self, LINE_HEIGHT};

pub(super) const KEYS: &[(&str, &str)] = &[
    ("Space, P", "pause"),
    ("Left, Right", "back or on by 5 s"),
    ("Home, End", "to the start or the end"),
    ("click the bar", "seek"),
    ("Up, Down", "faster or slower"),
    ("F", "follow the next player"),
];
const SKIP_SECONDS: u64 = 5;
const MIN_SPEED: f64 = 1.0 / 8.0;
const MAX_SPEED: f64 = 16.0;
/// A click this near the bottom of the window is meant for the bar.
const CLICK_HEIGHT: f32 = 3.0 * MARGIN;

/// The controls of a replay.
pub(in crate::game) struct Spectator {
    /// The game time at which the replay begins.
    start: Duration,
    speed: f64,
    is_paused: bool,
}

impl Spectator {
    pub(in crate::game) fn new<G: Game>(replay: &Replay<G>) -> Result<Self, FileError> {
        Ok(Self {
            start: replay.world_at(0)?.clock().time(),
            speed: 1.0,
            is_paused: false,
        })
    }

    /// Follows the keys and the mouse, and says whether the replay has jumped.
    pub(super) fn control<G: Game>(
        &mut self,
        playback: &mut Playback<G>,
    ) -> Result<bool, FileError> {
        self.is_paused ^= is_key_pressed(KeyCode::Space) || is_key_pressed(KeyCode::P);
        for (key, factor) in [(KeyCode::Up, 2.0), (KeyCode::Down, 0.5)] {
            if is_key_pressed(key) {
                self.speed = (self.speed * factor).clamp(MIN_SPEED, MAX_SPEED);
            }
        }
        playback.set_speed(if self.is_paused { 0.0 } else { self.speed });
        if is_key_pressed(KeyCode::F) {
            follow_next(playback);
        }
        let target = sought_tick(playback);
        target.map_or(Ok(false), |tick| playback.seek(tick).map(|()| true))
    }

    pub(super) fn draw<G: Game>(&self, playback: &Playback<G>) {
        let time = playback.time().saturating_sub(self.start);
        let duration = playback.replay().duration();
        let state = match (playback.is_finished(), self.is_paused) {
            (true, _) => "ended".to_owned(),
            (false, true) => "paused".to_owned(),
            (false, false) => format!("x{}", self.speed),
        };
        let followed = players(playback).find(|player| Some(player.id()) == playback.followed());
        let followed = followed.map_or("nobody", Player::name);
        let (shown, total) = (minutes(time), minutes(duration));
        let line = format!("{shown} / {total}   {state}   following {followed}");

        let done = time.as_secs_f32() / duration.as_secs_f32().max(f32::EPSILON);
        let bar = Rect::new(0.0, screen_height() - MARGIN, screen_width(), MARGIN);
        panel::bar(bar, done);
        // Where a player types, so that it covers nothing of the game's.
        let top = screen_height() - panel::BOTTOM - LINE_HEIGHT;
        let width = text::width(&line, 1.0) + 2.0 * MARGIN;
        draw_rectangle(0.0, top, width, LINE_HEIGHT, SHADE);
        text::draw(&line, vec2(MARGIN, top), 1.0, WHITE);
    }
}

fn sought_tick<G: Game>(playback: &Playback<G>) -> Option<u64> {
    let (ticks, clock) = (playback.replay().ticks(), playback.world().clock());
    let skip = SKIP_SECONDS * u64::from(clock.rates().tickrate());
    let mouse = Vec2::from(mouse_position());
    if is_mouse_button_pressed(MouseButton::Left) && mouse.y > screen_height() - CLICK_HEIGHT {
        let share = f64::from(mouse.x / screen_width());
        return Some(ticks.start + (share * (ticks.end - ticks.start) as f64) as u64);
    }
    let targets = [
        (KeyCode::Left, clock.tick().saturating_sub(skip)),
        (KeyCode::Right, clock.tick().saturating_add(skip)),
        (KeyCode::Home, ticks.start),
        (KeyCode::End, ticks.end),
    ];
    let mut targets = targets.into_iter();
    targets.find_map(|(key, tick)| is_key_pressed(key).then_some(tick))
}

fn follow_next<G: Game>(playback: &mut Playback<G>) {
    let ids = || players(playback).map(Player::id);
    let later = ids().filter(|&id| Some(id) > playback.followed()).min();
    if let Some(next) = later.or_else(|| ids().min()) {
        playback.follow(next);
    }
}

fn players<G: Game>(playback: &Playback<G>) -> impl Iterator<Item = &Player<G>> {
    let entities = (playback.rooms().iter()).flat_map(|world| world.entities.players());
    entities.filter_map(Entity::player)
}

fn minutes(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}
