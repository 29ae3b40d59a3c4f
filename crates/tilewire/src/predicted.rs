//! All that a client runs ahead of the server, beside the tiles.

use tilewire_collide::{Aabb, Body};

use crate::game::Game;
use crate::game_world::{Entity, Origin, Player};
use crate::ids::{EntityId, PlayerId};
use crate::solids::{Bodies, Collider, Solid};

/// The player who may predict an entity. See [`Game::predict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predictor {
    /// Its id.
    pub player: PlayerId,
    /// Whether the entity is that player itself, or one that it has [spawned](crate::Context::spawn)
    /// since it entered the world, directly or not.
    pub is_own: bool,
}

/// A solid whose rule the client cannot run. It is taken to keep its velocity and acceleration.
#[derive(Clone, Copy)]
pub(crate) struct Coasting {
    pub(crate) solid: Solid,
    pub(crate) first_id: EntityId,
    pub(crate) is_player: bool,
}

pub(crate) struct Predicted<G: Game> {
    pub(crate) id: EntityId,
    pub(crate) body: Body,
    pub(crate) owned: G::Owned,
    /// The own player's, as last told.
    pub(crate) collider: Option<Collider>,
    pub(crate) state: Option<G::Entity>,
    pub(crate) spawns: u32,
    /// In the order of their ids, the provisional last. Despawned ones stay, so that they are known to be gone.
    pub(crate) entities: Vec<Entity<G>>,
    /// In the order of their ids.
    pub(crate) coasting: Vec<Coasting>,
    /// The others' bodies at the start of the latest tick, or where it spawned them, by first id.
    pub(crate) earlier: Vec<(EntityId, Body)>,
}

impl<G: Game> Predicted<G> {
    /// A player with nothing around it.
    pub(crate) fn alone(id: EntityId, body: Body, owned: G::Owned) -> Self {
        Self {
            id,
            body,
            owned,
            collider: None,
            state: None,
            spawns: 0,
            entities: Vec::new(),
            coasting: Vec::new(),
            earlier: Vec::new(),
        }
    }

    /// The own player as an entity, if its state is shared.
    pub(crate) fn own_entity(
        &self,
        player: PlayerId,
        name: &str,
        input: &G::Input,
    ) -> Option<Entity<G>> {
        let mut entity = Entity::new(self.id, self.body, self.state.clone()?);
        let mut own = Player::<G>::new(player, name, false, self.owned.clone());
        own.input.clone_from(input);
        entity.player = Some(Box::new(own));
        Some(entity)
    }

    pub(crate) fn begin_tick(&mut self) {
        let entities = self.entities.iter().map(|it| (it.first_id(), it.body));
        let coasting = self.coasting.iter().map(|it| (it.first_id, it.solid.body));
        self.earlier.clear();
        self.earlier.extend(entities.chain(coasting));
    }

    pub(crate) fn earlier_body(&self, first_id: EntityId) -> Option<&Body> {
        let found = self.earlier.iter().rfind(|(other, _)| *other == first_id);
        found.map(|(_, body)| body)
    }

    /// One that has no `origin` lasts only until the hook ends.
    pub(crate) fn spawn(&mut self, origin: Option<Origin>, body: Body, state: G::Entity) -> usize {
        let unmatched = u32::MAX - self.entities.len() as u32;
        let id = EntityId::provisional(origin.and_then(|it| it.number).unwrap_or(unmatched));
        let mut entity = Entity::new(id, body, state);
        entity.origin = origin.map(Box::new);
        self.earlier.push((id, body));
        self.entities.push(entity);
        self.entities.len() - 1
    }

    /// Drops the spawns from `first` on that the server will not say are predicted.
    pub(crate) fn keep_predicted_spawns(&mut self, first: usize, game: &G, player: PlayerId) {
        let is_own = true;
        let by = Predictor { player, is_own };
        let is_unpredicted =
            |it: &mut Entity<G>| it.origin.is_none() || game.predict(it, by).is_none();
        (self.entities.extract_if(first.., is_unpredicted)).for_each(drop);
    }

    pub(crate) fn index_of(&self, id: EntityId) -> Option<usize> {
        match id.is_provisional() {
            true => self.entities.iter().rposition(|entity| entity.id == id),
            false => self.entities.binary_search_by_key(&id, Entity::id).ok(),
        }
    }

    /// Those that have a collider, the own player first.
    pub(crate) fn solids<'a>(&'a self, game: &'a G) -> impl Iterator<Item = Solid> {
        let (id, body) = (self.id, self.body);
        let own = self.collider.map(|collider| Solid { id, body, collider });
        let present = self.entities.iter().filter(|entity| !entity.despawned);
        let predicted = present.filter_map(|entity| entity.solid(game));
        let coasting = self.coasting.iter().map(|it| it.solid);
        own.into_iter().chain(predicted).chain(coasting)
    }

    pub(crate) fn body_of(&self, id: EntityId) -> Option<&Body> {
        let own = (id == self.id).then_some(&self.body);
        let predicted = || self.index_of(id).map(|index| &self.entities[index].body);
        let coasting = || self.coasting.iter().find(|it| it.solid.id == id);
        (own.or_else(predicted)).or_else(|| coasting().map(|it| &it.solid.body))
    }

    pub(crate) fn body_of_mut(&mut self, id: EntityId) -> Option<&mut Body> {
        let own = (id == self.id).then_some(&mut self.body);
        let predicted = self.entities.iter_mut().map(|it| (it.id, &mut it.body));
        let coasting = (self.coasting.iter_mut()).map(|it| (it.solid.id, &mut it.solid.body));
        let mut others = predicted.chain(coasting);
        own.or_else(|| others.find_map(|(other, body)| (other == id).then_some(body)))
    }
}

/// A client's bodies, with the rules that give their colliders.
pub(crate) struct PredictedBodies<'a, G: Game>(pub(crate) &'a G, pub(crate) &'a mut Predicted<G>);

impl<G: Game> Bodies for PredictedBodies<'_, G> {
    fn solids_in(&self, region: Aabb) -> Vec<Solid> {
        let solids = self.1.solids(self.0);
        let mut found: Vec<_> = (solids.filter(|it| it.body.aabb().overlaps(region))).collect();
        found.sort_unstable_by_key(|solid| solid.id);
        found
    }

    fn body(&self, id: EntityId) -> Body {
        *self.1.body_of(id).expect("it was found a moment ago")
    }

    fn set_body(&mut self, id: EntityId, body: Body) {
        *self.1.body_of_mut(id).expect("it was found a moment ago") = body;
    }
}
