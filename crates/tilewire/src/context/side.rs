//! Where a predicted hook runs: in a server's world, or in a client's copy of a part of it.

use tilewire_collide::{Aabb, Body, Ray, RayHit};

use crate::cells::Cells;
use crate::clock::Clock;
use crate::found::{self, Found};
use crate::game::Game;
use crate::game_world::{Entity, Origin, Player, Terrain, World, can_see};
use crate::ids::{EntityId, PlayerId};
use crate::predicted::{Predicted, Predictor};

/// What a client's prediction runs in.
pub(crate) struct Stage<G: Game> {
    pub(crate) terrain: Terrain<G>,
    pub(crate) global: G::Global,
    pub(crate) clock: Clock,
    pub(crate) events: Vec<G::Event>,
}

/// The entities in a client's latest update.
pub(crate) trait Latest<G: Game>: Sync {
    /// Their boxes, and where in that list to look for what.
    fn boxes(&self) -> &(Vec<Found>, Cells);

    fn view(&self, id: EntityId) -> Option<&G::View>;
}

pub(super) enum Side<'a, G: Game> {
    Server(&'a mut World<G>),
    Client(ClientSide<'a, G>),
}

pub(crate) struct ClientSide<'a, G: Game> {
    pub(crate) player: PlayerId,
    pub(crate) stage: &'a mut Stage<G>,
    pub(crate) predicted: &'a mut Predicted<G>,
    pub(crate) latest: &'a dyn Latest<G>,
}

impl<G: Game> Side<'_, G> {
    pub(super) fn near(&self, region: Aabb) -> Vec<Found> {
        match self {
            Self::Server(world) => world.near(region),
            Self::Client(client) => client.known(
                |cells| cells.in_region(region),
                |aabb| aabb.overlaps(region),
            ),
        }
    }

    pub(super) fn on_ray(&self, ray: Ray) -> Vec<(Found, RayHit<()>)> {
        match self {
            Self::Server(world) => world.on_ray(ray),
            Self::Client(client) => {
                let known = client.known(
                    |cells| cells.beside_ray(ray),
                    |aabb| ray.cast_at_box(aabb).is_some(),
                );
                found::on_ray(ray, known.into_iter())
            }
        }
    }

    pub(super) fn entity(&self, id: EntityId) -> Option<&Entity<G>> {
        match self {
            Self::Server(world) => world.entities.get(id),
            Self::Client(ClientSide { predicted, .. }) => {
                let entity = &predicted.entities[predicted.index_of(id)?];
                Some(entity).filter(|entity| !entity.despawned)
            }
        }
    }

    pub(super) fn even_if_despawned(&mut self, id: EntityId) -> Option<&mut Entity<G>> {
        match self {
            Self::Server(world) => world.entities.even_if_despawned(id),
            Self::Client(ClientSide { predicted, .. }) => {
                (predicted.index_of(id)).map(|index| &mut predicted.entities[index])
            }
        }
    }

    /// The count of spawns of the player who has this entity.
    pub(super) fn spawns_of(&mut self, player: EntityId) -> Option<&mut u32> {
        match self {
            Self::Server(world) => Some(&mut world.entities.get_mut(player)?.player_mut()?.spawns),
            Self::Client(ClientSide { predicted, .. }) => {
                (predicted.id == player).then_some(&mut predicted.spawns)
            }
        }
    }

    /// Whose doing a spawn by `spawner` is, and whether that player's client foresees it.
    pub(super) fn owner_of(&self, spawner: &Entity<G>) -> Option<(EntityId, bool)> {
        if spawner.player().is_some() {
            return Some((spawner.id, true));
        }
        let origin = spawner.origin.as_deref()?;
        let Self::Server(world) = self else {
            return Some((origin.player, true));
        };
        let owner = world.entities.get(origin.player)?;
        let (player, is_own) = (owner.player()?.id, true);
        let is_foreseen = origin.number.is_some()
            && (world.game().predict(spawner, Predictor { player, is_own })).is_some()
            && can_see(world, owner, spawner);
        Some((owner.id, is_foreseen))
    }

    /// Only the spawns that the owner's client foresees are counted, so that both ends count alike.
    pub(super) fn spawn(
        &mut self,
        owner: Option<(EntityId, bool)>,
        body: Body,
        state: G::Entity,
    ) -> &mut Entity<G> {
        let origin = owner.map(|(player, is_foreseen)| {
            let count = self.spawns_of(player).filter(|_| is_foreseen);
            let number = count.map(|count| std::mem::replace(count, count.wrapping_add(1)));
            Origin { player, number }
        });
        match self {
            Self::Server(world) => {
                let entity = world.entities.spawn(body, state);
                entity.origin = origin.map(Box::new);
                entity
            }
            Self::Client(ClientSide { predicted, .. }) => {
                let index = predicted.spawn(origin, body, state);
                &mut predicted.entities[index]
            }
        }
    }

    /// Takes back the last spawn that is left.
    pub(super) fn unspawn(&mut self, id: EntityId) {
        let origin = self.even_if_despawned(id).and_then(|it| it.origin.take());
        if let Some(origin) = origin
            && let Some((count, number)) = self.spawns_of(origin.player).zip(origin.number)
        {
            *count = number;
        }
        match self {
            Self::Server(world) => world.entities.unspawn(id),
            Self::Client(client) => client.predicted.entities.retain(|it| it.id != id),
        }
    }

    pub(super) fn put_back(&mut self, id: EntityId, before: Body) {
        let body = match self {
            Self::Server(world) => world.entities.even_if_despawned(id).map(|it| &mut it.body),
            Self::Client(client) => client.predicted.body_of_mut(id),
        };
        if let Some(body) = body {
            *body = before;
        }
    }

    pub(super) fn view(&self, id: EntityId) -> Option<G::View> {
        match self {
            Self::Server(world) => Some(world.game().view(world.entities.get(id)?)),
            Self::Client(client) if client.predicted.index_of(id).is_some() => {
                Some(client.stage.terrain.game.view(self.entity(id)?))
            }
            Self::Client(client) => client.latest.view(id).cloned(),
        }
    }
}

impl<G: Game> ClientSide<'_, G> {
    pub(crate) fn reborrow(&mut self) -> ClientSide<'_, G> {
        ClientSide {
            player: self.player,
            stage: self.stage,
            predicted: self.predicted,
            latest: self.latest,
        }
    }

    /// The entities whose boxes are wanted, each as well as the client knows it.
    fn known(
        &self,
        candidates: impl FnOnce(&Cells) -> Vec<usize>,
        is_wanted: impl Fn(Aabb) -> bool,
    ) -> Vec<Found> {
        let (predicted, (told, cells)) = (&*self.predicted, self.latest.boxes());
        let own = Found {
            id: predicted.id,
            player: Some(self.player),
            aabb: predicted.body.aabb(),
        };
        let present = predicted.entities.iter().filter(|it| !it.despawned);
        let coasting = predicted.coasting.iter().map(|it| {
            let (id, aabb) = (it.solid.id, it.solid.body.aabb());
            let index = told.binary_search_by_key(&id, |found| found.id).ok();
            let player = index.and_then(|index| told[index].player);
            Found { id, player, aabb }
        });
        let others = candidates(cells).into_iter().map(|index| told[index]);
        let others = others.filter(|found| predicted.body_of(found.id).is_none());
        let all = present
            .map(Found::of)
            .chain([own])
            .chain(coasting)
            .chain(others);
        let mut known: Vec<_> = all.filter(|found| is_wanted(found.aabb)).collect();
        known.sort_unstable_by_key(|found| found.id);
        known
    }
}

pub(super) const WORLD_IS_GONE: &str = "the hook's entity is used after the hook has replaced the \
    world; replace it in `on_success`, or in `World::with_rooms`";

pub(super) fn player_of<G: Game>(entity: &Entity<G>) -> &Player<G> {
    entity.player().expect(WORLD_IS_GONE)
}
