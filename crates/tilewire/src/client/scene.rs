//! What a client gives to whoever draws it.

use std::time::Duration;

use tilewire_channel::{Disconnect, Stats};
use tilewire_collide::{Aabb, Body};
use tilewire_world::TileMap;

use super::Client;
use super::ahead::Shown;
use super::prediction::Prediction;
use super::seen::Seen;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::{Platform, Terrain};
use crate::ids::{EntityId, PlayerId};
use crate::protocol::PlayerInfo;

/// How a client's link and prediction are doing, for an overlay.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The ping, its jitter, and the bytes and messages so far.
    pub link: Stats,
    /// How many updates had the own player's body or owner-only state other than predicted, by any bit.
    pub corrections: u64,
    /// How long the updates in hand will last: the depth of the interpolation buffer.
    pub buffered: Duration,
    /// How many ticks are predicted past the latest update.
    pub predicted_ticks: u64,
    /// How long ago the newest update arrived, in playing time.
    pub update_age: Duration,
    /// The share of playing time in which the newest update had arrived over two update intervals
    /// before, from 0 to 100.
    pub stale_percent: f64,
    /// The share of inputs that missed their tick, from 0 to 100.
    pub late_inputs_percent: f64,
}

// Neither share is ever a NaN.
impl Eq for ClientStats {}

impl<G: Game> Client<G> {
    /// The tiles near the player, with its own edits predicted. The rest are not loaded.
    pub fn tiles(&self) -> &TileMap<G::Tile> {
        self.terrain().tiles()
    }

    /// The same tiles, for collision queries.
    pub fn terrain(&self) -> &Terrain<G> {
        &self.state.mirror.stage.terrain
    }

    /// The entities in view, in the order of their ids. The own player is predicted, and so are those
    /// that the game [predicts](Game::predict) and the solids close to the player. The others are
    /// interpolated.
    pub fn entities(&self) -> impl Iterator<Item = Seen<'_, G>> {
        let own = self.own_entity();
        let mut told = self.state.mirror.entities.ids().peekable();
        let mut predicted = self.state.ahead.ids().peekable();
        let ids = std::iter::from_fn(move || {
            let id = *told.peek().into_iter().chain(predicted.peek()).min()?;
            told.next_if_eq(&id).or(predicted.next_if_eq(&id))
        });
        ids.filter_map(move |id| self.draw(id, own))
    }

    /// One entity, if it is in view.
    pub fn entity(&self, id: EntityId) -> Option<Seen<'_, G>> {
        self.draw(id, self.own_entity())
    }

    /// The own player's entity or, for a spectator or in a replay, the followed one's.
    pub fn me(&self) -> Option<Seen<'_, G>> {
        self.entity(self.own_entity()?)
    }

    /// The own player's body after the latest predicted tick.
    pub fn body(&self) -> Option<&Body> {
        self.prediction().map(|own| &own.state.body)
    }

    /// The own player's owner-only state after the latest predicted tick.
    pub fn owned(&self) -> Option<&G::Owned> {
        self.prediction().map(|own| &own.state.owned)
    }

    /// The global state in the latest update.
    pub fn global(&self) -> &G::Global {
        &self.state.mirror.stage.global
    }

    /// Replaces the contents of `out` with the platforms, as they stand beside the own player.
    pub fn platforms(&self, out: &mut Vec<Platform>) {
        let (game, global) = (&self.terrain().game, self.global());
        out.clear();
        let Some(own) = self.shown_prediction() else {
            return game.platforms(global, self.render_time(), out);
        };
        // Blended between the same two ticks as the player, or a rider would sink in at each turn.
        let epoch = self.state.mirror.stage.clock.epoch;
        game.platforms(global, epoch.start_of(own.next_tick()), out);
        let count = out.len();
        game.platforms(
            global,
            epoch.start_of(own.next_tick().saturating_sub(1)),
            out,
        );
        let (later, earlier) = out.split_at_mut(count);
        for (later, earlier) in later.iter_mut().zip(earlier) {
            later.aabb = blend(earlier.aabb, later.aabb, self.state.alpha(own));
        }
        out.truncate(count);
    }

    /// Everyone who is in the game, in the order in which they joined.
    pub fn players(&self) -> &[PlayerInfo] {
        &self.state.mirror.players.list
    }

    /// The own player, once it has been let in; for a spectator or in a replay, the followed one.
    pub fn player(&self) -> Option<PlayerId> {
        self.state.player
    }

    /// The game time at which the others are drawn. It runs smoothly, so animations can use it.
    pub fn render_time(&self) -> Duration {
        let playback = self.playback.as_ref();
        playback.map_or(self.state.timeline.playout.now(), |playback| {
            playback.time()
        })
    }

    /// The tick that will be predicted next, and the rates; `None` before the first update.
    ///
    /// Only a replay's seek makes it fall. If prediction has to start again from an earlier tick, it
    /// waits for that to catch up.
    pub fn clock(&self) -> Option<Clock> {
        let epoch = self.state.mirror.confirmed?.epoch;
        Some(Clock::at(epoch, self.state.timeline.shown_tick))
    }

    /// The name of the room that is shown. It is empty before the first update.
    pub fn room(&self) -> &str {
        &self.state.mirror.room
    }

    /// Whether the server is paused.
    pub fn is_paused(&self) -> bool {
        self.state.mirror.is_paused
    }

    /// Why the link has ended, if it has.
    pub fn disconnect_reason(&self) -> Option<&Disconnect> {
        self.ended.as_ref()
    }

    /// Figures for an overlay.
    pub fn stats(&self) -> ClientStats {
        let own = self.prediction();
        let receipt = self.state.mirror.receipt;
        let late_inputs = receipt.late_inputs.min(receipt.inputs);
        ClientStats {
            link: self.channel.stats(),
            corrections: own.map_or(0, |own| own.corrections),
            buffered: self.state.timeline.playout.buffered(),
            predicted_ticks: own.map_or(0, |own| own.next_tick() - own.first_unconfirmed_tick()),
            update_age: self.state.reception.since_update,
            stale_percent: self.state.reception.stale_percent(),
            late_inputs_percent: 100.0 * late_inputs as f64 / receipt.inputs.max(1) as f64,
        }
    }

    fn prediction(&self) -> Option<&Prediction<G>> {
        let prediction = self.state.prediction.as_ref();
        prediction.filter(|own| self.player() == Some(own.player))
    }

    fn shown_prediction(&self) -> Option<&Prediction<G>> {
        self.prediction()
            .filter(|_| self.shows_prediction && self.has_body())
    }

    fn own_entity(&self) -> Option<EntityId> {
        self.state.mirror.players.entity_of(self.player()?)
    }

    fn draw(&self, id: EntityId, own: Option<EntityId>) -> Option<Seen<'_, G>> {
        let state = &self.state;
        let (entities, predicted) = (&state.mirror.entities, self.shown_prediction());
        let time = self.interpolates.then(|| self.render_time());
        let figure = predicted.and_then(|_| state.ahead.get(id));
        let mut seen = match (predicted.filter(|_| own == Some(id)), figure) {
            (Some(predicted), _) => {
                let (position, offset) = (state.predicted_position()?, state.smoother.offset());
                let view = state.own_view.as_ref();
                let view = view.or_else(|| Some(entities.get(id, None)?.view))?;
                let position = [0, 1].map(|axis| position[axis] + offset[axis]);
                Seen::new(id, position, predicted.state.body.size().to_tiles(), view)
            }
            (None, None) => entities.get(id, time)?,
            (None, Some(figure)) => {
                let told = || entities.get(id, time).or_else(|| entities.get(id, None));
                let mut seen = match (figure.shown, &figure.view) {
                    (Shown::Gone, _) => return None,
                    (Shown::Behind, _) => entities.get(id, time)?,
                    (Shown::Ahead, None) => told()?,
                    (Shown::Ahead, Some(view)) => Seen::new(id, [0.0; 2], figure.size, view),
                };
                (seen.first_id, seen.position) = (figure.first_id, figure.drawn(seen.position));
                seen
            }
        };
        seen.player = state.mirror.players.with_entity(id).map(|player| player.id);
        Some(seen)
    }
}

fn blend(from: Aabb, to: Aabb, alpha: f64) -> Aabb {
    let [x, y] = super::places::lerp(
        &from.position().to_tiles(),
        &to.position().to_tiles(),
        alpha,
    );
    let [width, height] = to.size().to_tiles();
    Aabb::from_tiles(x, y, width, height).unwrap_or(to)
}
