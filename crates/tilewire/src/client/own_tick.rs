//! A client's side of a tick.

use tilewire_collide::MoveOptions;

use crate::clock::Clock;
use crate::context::{ClientSide, EntityContext, PlayerContext};
use crate::game::Game;
use crate::ids::EntityId;
use crate::predicted::PredictedBodies;
use crate::solids::{self, turn_order};
use crate::tick_order::Phases;

/// The options of a solid whose own are not known. With them a runner keeps to a slope.
const COAST: MoveOptions = MoveOptions::new().ground_snap(0.5);

pub(super) struct OwnTick<'a, G: Game, Actions> {
    pub(super) game: &'a G,
    pub(super) side: ClientSide<'a, G>,
    pub(super) input: &'a G::Input,
    pub(super) actions: Actions,
}

impl<'a, G: Game, Actions: Iterator<Item = &'a G::Action>> Phases for OwnTick<'a, G, Actions> {
    fn clock(&mut self) -> &mut Clock {
        &mut self.side.stage.clock
    }

    fn place_platforms(&mut self) {
        let stage = &mut *self.side.stage;
        stage.terrain.place_platforms(&stage.clock, &stage.global);
    }

    fn run_actions(&mut self) {
        for action in &mut self.actions {
            // Only the server's refusal is reported.
            (PlayerContext::on_client(self.side.reborrow()).act(self.game, action)).ok();
        }
    }

    fn step_players(&mut self) {
        let predicted = &*self.side.predicted;
        let others = predicted.coasting.iter().filter(|it| it.is_player);
        let mut turns: Vec<_> = others.map(|it| (it.solid.id, it.solid.body)).collect();
        turns.sort_by_key(|(id, body)| turn_order::<G>(*id, body));
        let own = turn_order::<G>(predicted.id, &predicted.body);
        let earlier = turns.partition_point(|(id, body)| turn_order::<G>(*id, body) < own);

        turns[..earlier].iter().for_each(|&(id, _)| self.coast(id));
        let mut context = PlayerContext::on_client(self.side.reborrow());
        context.run(|context| self.game.step_player(context, self.input));
        turns[earlier..].iter().for_each(|&(id, _)| self.coast(id));
    }

    fn step_entities(&mut self) {
        let predicted = &*self.side.predicted;
        let others = predicted.coasting.iter().filter(|it| !it.is_player);
        let indices = predicted.entities.iter().enumerate();
        let mut turns: Vec<_> = (indices.map(|(index, it)| (it.id, Some(index))))
            .chain(others.map(|it| (it.solid.id, None)))
            .collect();
        turns.sort_unstable();
        for (id, index) in turns {
            match index {
                Some(index) => {
                    EntityContext::step_on_client(self.game, self.side.reborrow(), index)
                }
                None => self.coast(id),
            }
        }
    }
}

impl<G: Game, Actions> OwnTick<'_, G, Actions> {
    fn coast(&mut self, id: EntityId) {
        let predicted = &mut *self.side.predicted;
        if let Some(it) = predicted.coasting.iter().find(|it| it.solid.id == id) {
            let (solid, terrain) = (it.solid, &self.side.stage.terrain);
            let bodies = &mut PredictedBodies(self.game, predicted);
            // One that cannot move stays where it is.
            solids::step_body(terrain, bodies, solid, &COAST).ok();
        }
    }
}
