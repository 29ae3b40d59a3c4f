use std::f32::consts::{PI, TAU};
use std::fmt;
use std::time::Duration;

use super::remote::RemoteEntities;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};

/// An entity as it is to be drawn.
#[non_exhaustive]
pub struct Seen<'a, G: Game> {
    /// Its id.
    pub id: EntityId,
    /// The id under which it was first drawn. A predicted spawn changes its `id` when the server
    /// confirms it, and keeps this one, so key sprites and effects by it.
    pub first_id: EntityId,
    /// The player that it is, if it is one.
    pub player: Option<PlayerId>,
    /// The least corner of its box, in tiles.
    pub position: [f64; 2],
    /// Its box's width and height, in tiles.
    pub size: [f64; 2],
    /// What the game shows of it. That changes in steps, one for each update, unless it is
    /// [blended](Self::blend).
    pub view: &'a G::View,
    /// Where its later views are, and the time that is drawn, if it is interpolated.
    pub(super) timeline: Option<(&'a RemoteEntities<G>, Duration)>,
}

impl<'a, G: Game> Seen<'a, G> {
    pub(super) fn new(id: EntityId, position: [f64; 2], size: [f64; 2], view: &'a G::View) -> Self {
        Self {
            id,
            first_id: id,
            player: None,
            position,
            size,
            view,
            timeline: None,
        }
    }

    /// A number in its view, as it is between two updates. So it changes as smoothly as the position.
    pub fn blend(&self, number: impl Fn(&G::View) -> f32) -> f32 {
        let (next, fraction) = self.next_view();
        let from = number(self.view);
        from + (number(next) - from) * fraction
    }

    /// The same for an angle in radians, which turns the shorter way round. The result may lie up to
    /// half a turn outside the range of the view's own angles.
    pub fn blend_angle(&self, radians: impl Fn(&G::View) -> f32) -> f32 {
        let (next, fraction) = self.next_view();
        let from = radians(self.view);
        from + ((radians(next) - from + PI).rem_euclid(TAU) - PI) * fraction
    }

    /// Its view in the next update, and how far the drawn moment has come towards that, from 0 to 1.
    ///
    /// It is its present view, and 0, if there is nothing to blend with: when the view stays the same
    /// or is predicted, before a teleport or its end, and while the next update is overdue.
    pub fn next_view(&self) -> (&'a G::View, f32) {
        let next = (self.timeline).and_then(|(all, time)| all.next_view(self.id, time));
        next.unwrap_or((self.view, 0.0))
    }

    /// The middle of its box, in tiles.
    pub fn center(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.position[axis] + self.size[axis] / 2.0)
    }
}

// Derives would ask the same of the game.
impl<G: Game> Copy for Seen<'_, G> {}

impl<G: Game> Clone for Seen<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game<View: fmt::Debug>> fmt::Debug for Seen<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seen")
            .field("id", &self.id)
            .field("player", &self.player)
            .field("position", &self.position)
            .field("size", &self.size)
            .field("view", self.view)
            .finish()
    }
}
