//! Which entities are drawn on the predicted timeline, and how they pass to and from it.
//!
//! Things that touch must be drawn at one moment, or a rider would float behind its carrier. So
//! solids that are close to each other go together: with the own player if it is among them, and
//! else with the interpolated ones if there is any whose rule the client cannot run.

use std::time::Duration;

use tilewire_collide::Body;
use tilewire_sync::Smoother;
use tilewire_tick::Rates;

use super::places::lerp;
use crate::game::Game;
use crate::game_world::{Entity, Motion, is_teleport};
use crate::ids::EntityId;
use crate::predicted::Predicted;
use crate::solids::Solid;

/// A correction of more tiles than this is shown at once.
pub(super) const MAX_SMOOTHED_TILES: f64 = 3.0;
/// Further apart than this, the two timelines differ by a teleport.
const MAX_HAND_OVER_TILES: f64 = 12.0;
/// A hand-over takes this many times the gap between the timelines, within these bounds. So an
/// entity that falls behind slows down, and does not run backwards.
const HAND_OVER_FACTOR: f64 = 1.5;
const HAND_OVER: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
/// Solids go together from the first of these distances, in tiles, until they are past the second.
const CLOSE_TILES: [f64; 2] = [1.0, 2.0];

/// The entities that are predicted or lately were.
pub(super) struct Ahead<G: Game> {
    /// In the order of their ids.
    figures: Vec<Figure<G>>,
}

pub(super) struct Figure<G: Game> {
    pub(super) id: EntityId,
    /// It stays when the server confirms a spawn.
    pub(super) first_id: EntityId,
    pub(super) shown: Shown,
    /// As predicted. There is no view of an entity whose rule is not run.
    position: [f64; 2],
    pub(super) size: [f64; 2],
    pub(super) view: Option<G::View>,
    is_predicted: bool,
    smoother: Smoother,
    /// What is left of a hand-over, and the time that it has.
    hand_over: ([f64; 2], Duration),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Ahead,
    Behind,
    /// It has ended on the predicted timeline, and must not show on the other.
    Gone,
}

/// The prediction at the moment that is drawn.
pub(super) struct Moment<'a, G: Game> {
    pub(super) game: &'a G,
    pub(super) predicted: &'a Predicted<G>,
    pub(super) rates: Rates,
    /// How far through the latest tick it is.
    pub(super) alpha: f64,
}

/// The other timeline.
pub(super) struct Behind<'a> {
    pub(super) gap: Duration,
    pub(super) position: &'a dyn Fn(EntityId) -> Option<[f64; 2]>,
    pub(super) may_draw: &'a dyn Fn(EntityId) -> bool,
    pub(super) is_in_latest_update: &'a dyn Fn(EntityId) -> bool,
}

struct Sample<'a, G: Game> {
    id: EntityId,
    first_id: EntityId,
    body: &'a Body,
    entity: Option<&'a Entity<G>>,
}

impl<G: Game> Ahead<G> {
    pub(super) fn new() -> Self {
        let figures = Vec::new();
        Self { figures }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.figures.iter().map(|figure| figure.id)
    }

    pub(super) fn get(&self, id: EntityId) -> Option<&Figure<G>> {
        let index = self.figures.binary_search_by_key(&id, |figure| figure.id);
        Some(&self.figures[index.ok()?])
    }

    pub(super) fn advance(&mut self, elapsed: Duration) {
        for figure in &mut self.figures {
            figure.smoother.advance(elapsed);
            let (offset, time) = figure.hand_over;
            let left = time.saturating_sub(elapsed);
            let share = left.div_duration_f64(time.max(Duration::from_nanos(1)));
            figure.hand_over = (offset.map(|part| part * share), left);
        }
    }

    /// Notes the id that the server has given to a spawn.
    pub(super) fn confirm(&mut self, first_id: EntityId, id: EntityId) {
        if let Some(figure) = self.figures.iter_mut().find(|it| it.first_id == first_id) {
            figure.id = id;
        }
    }

    /// Notes where all is, before the server's word replaces the prediction.
    pub(super) fn before_correction(&mut self, moment: &Moment<'_, G>) {
        for sample in moment.samples() {
            if let Some(figure) = self.find(&sample) {
                figure.position = moment.position(&sample);
            }
        }
    }

    pub(super) fn after_correction(&mut self, moment: &Moment<'_, G>) {
        for sample in moment.samples() {
            if let Some(figure) = self.find(&sample).filter(|figure| figure.is_predicted) {
                let after = moment.position(&sample);
                figure.smoother.on_correction(figure.position, after);
                figure.position = after;
            }
        }
    }

    /// Settles how each entity is drawn in this frame.
    pub(super) fn show(&mut self, moment: &Moment<'_, G>, behind: &Behind<'_>) {
        let held_back = self.held_back(moment);
        (self.figures.iter_mut()).for_each(|figure| figure.is_predicted = false);
        for sample in moment.samples() {
            let interpolated = (behind.position)(sample.id);
            let is_held_back = held_back.contains(&sample.id);
            if self.find(&sample).is_none() {
                self.figures.push(Figure::new(&sample));
            }
            let figure = self.find(&sample).expect("it has just been added");
            (figure.id, figure.is_predicted) = (sample.id, true);
            figure.position = moment.position(&sample);
            figure.size = sample.body.size().to_tiles();
            figure.view = sample.entity.map(|entity| moment.game.view(entity));
            let shown = match sample.entity {
                Some(_) if is_held_back && interpolated.is_some() => Shown::Behind,
                Some(it) if it.despawned && figure.shown == Shown::Behind => {
                    let is_solid = it
                        .solid(moment.game)
                        .is_some_and(|it| it.collider.is_solid());
                    if is_solid && interpolated.is_some() {
                        Shown::Behind
                    } else {
                        Shown::Gone
                    }
                }
                Some(it) if it.despawned => Shown::Gone,
                None if is_held_back => Shown::Behind,
                _ => Shown::Ahead,
            };
            figure.show(shown, interpolated, behind.gap);
        }
        self.figures.retain_mut(|figure| {
            if figure.is_predicted {
                return true;
            }
            let interpolated = (behind.position)(figure.id);
            let exists = (behind.is_in_latest_update)(figure.id);
            match figure.shown {
                Shown::Behind => {}
                _ if !exists => figure.shown = Shown::Gone,
                // It waits where it is, until the other timeline has it.
                Shown::Ahead if interpolated.is_none() => {}
                _ => figure.show(Shown::Behind, interpolated, behind.gap),
            }
            let is_done = figure.shown == Shown::Behind && figure.hand_over.1.is_zero();
            (behind.may_draw)(figure.id) && !(is_done && figure.id == figure.first_id)
        });
        self.figures.sort_by_key(|figure| figure.id);
    }

    fn find(&mut self, sample: &Sample<'_, G>) -> Option<&mut Figure<G>> {
        (self.figures.iter_mut()).find(|figure| figure.first_id == sample.first_id)
    }

    /// The entities that go with interpolated ones.
    fn held_back(&self, moment: &Moment<'_, G>) -> Vec<EntityId> {
        let predicted = moment.predicted;
        if predicted.coasting.is_empty() {
            return Vec::new();
        }
        let is_coasting = |id| predicted.coasting.iter().any(|it| it.solid.id == id);
        let mut rest: Vec<_> = (predicted.solids(moment.game))
            .filter(|it| it.id == predicted.id || it.collider.is_solid() || is_coasting(it.id))
            .collect();
        let own = rest.extract_if(.., |it| it.id == predicted.id).collect();
        self.gather(own, &mut rest, Shown::Ahead);
        let coasting = rest.extract_if(.., |it| is_coasting(it.id)).collect();
        let group = self.gather(coasting, &mut rest, Shown::Behind);
        group.iter().map(|solid| solid.id).collect()
    }

    /// Moves all that are close to a group into it, and those close to them. It is to be `shown` so.
    fn gather(&self, mut group: Vec<Solid>, rest: &mut Vec<Solid>, shown: Shown) -> Vec<Solid> {
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            group.extend(rest.extract_if(.., |other| {
                let was_in = self.get(other.id).is_some_and(|it| it.shown == shown);
                let tiles = CLOSE_TILES[usize::from(was_in)];
                let around = member.body.aabb().grown(tiles, tiles);
                around.overlaps(other.body.aabb()) && member.collider.meets(other.collider)
            }));
            next += 1;
        }
        group
    }
}

impl<G: Game> Figure<G> {
    /// Where it is drawn, given where it is interpolated.
    pub(super) fn drawn(&self, interpolated: [f64; 2]) -> [f64; 2] {
        let position = match self.shown {
            Shown::Ahead => add(self.position, self.smoother.offset()),
            _ => interpolated,
        };
        add(position, self.hand_over.0)
    }

    fn new(sample: &Sample<'_, G>) -> Self {
        Self {
            id: sample.id,
            first_id: sample.first_id,
            shown: Shown::Behind,
            position: [0.0; 2],
            size: [0.0; 2],
            view: None,
            is_predicted: false,
            smoother: Smoother::new(MAX_SMOOTHED_TILES),
            hand_over: Default::default(),
        }
    }

    /// Changes its timeline, and leaves it where it was drawn.
    fn show(&mut self, shown: Shown, interpolated: Option<[f64; 2]>, gap: Duration) {
        if shown == self.shown {
            return;
        }
        let position_if = |shown| match shown {
            Shown::Ahead => Some(add(self.position, self.smoother.offset())),
            Shown::Behind => interpolated,
            Shown::Gone => None,
        };
        let offset = (position_if(self.shown).zip(position_if(shown)))
            .map(|(from, to)| add(add(from, self.hand_over.0), to.map(|part| -part)))
            .filter(|offset| offset.iter().all(|part| part.abs() <= MAX_HAND_OVER_TILES));
        let time = gap.min(HAND_OVER[1]).mul_f64(HAND_OVER_FACTOR);
        let time = time.clamp(HAND_OVER[0], HAND_OVER[1]);
        (self.shown, self.hand_over) = (shown, (offset.unwrap_or_default(), time));
    }
}

impl<'a, G: Game> Moment<'a, G> {
    fn samples(&self) -> impl Iterator<Item = Sample<'a, G>> {
        let entities = self.predicted.entities.iter().map(|entity| Sample {
            id: entity.id,
            first_id: entity.first_id(),
            body: &entity.body,
            entity: Some(entity),
        });
        entities.chain(self.predicted.coasting.iter().map(|it| Sample {
            id: it.solid.id,
            first_id: it.first_id,
            body: &it.solid.body,
            entity: None,
        }))
    }

    fn position(&self, sample: &Sample<'_, G>) -> [f64; 2] {
        let from = self.predicted.earlier_body(sample.first_id);
        between(
            from.unwrap_or(sample.body),
            sample.body,
            self.alpha,
            self.rates,
        )
    }
}

/// The position `alpha` of the way through a tick.
pub(super) fn between(from: &Body, to: &Body, alpha: f64, rates: Rates) -> [f64; 2] {
    let is_cut = is_teleport(Motion::of(from), Motion::of(to), rates);
    let [from, to] = [if is_cut { to } else { from }, to].map(|it| it.position().to_tiles());
    lerp(&from, &to, alpha)
}

fn add(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
}
