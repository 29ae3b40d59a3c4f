//! Where a predicted hook runs: in a server's world, or in a client's copy of a part of it.

use tilewire_collide::{Aabb, Body, Ray, RayHit};

use crate::clock::Clock;
use crate::found::{self, Found};
use crate::game::Game;
use crate::game_world::{Entity, Origin, Player, Terrain, World};
use crate::ids::{EntityId, PlayerId};
use crate::predicted::Predicted;

/// What a client's prediction runs in.
pub(crate) struct Stage<G: Game> {
    pub(crate) terrain: Terrain<G>,
    pub(crate) global: G::Global,
    pub(crate) clock: Clock,
    pub(crate) events: Vec<G::Event>,
}

/// The entities in a client's latest update.
pub(crate) trait Latest<G: Game>: Sync {
    fn each(&self, on_entity: &mut dyn FnMut(Found));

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
            Self::Client(client) => client.known(|aabb| aabb.overlaps(region)),
        }
    }

    pub(super) fn on_ray(&self, ray: Ray) -> Vec<(Found, RayHit<()>)> {
        match self {
            Self::Server(world) => world.on_ray(ray),
            Self::Client(client) => {
                let known = client.known(|aabb| ray.cast_at_box(aabb).is_some());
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

    /// `player` is the entity of the player whose doing it is.
    pub(super) fn spawn(
        &mut self,
        player: Option<EntityId>,
        body: Body,
        state: G::Entity,
    ) -> &mut Entity<G> {
        let origin = player.and_then(|player| {
            let count = self.spawns_of(player)?;
            let number = std::mem::replace(count, count.wrapping_add(1));
            Some(Origin { player, number })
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
            && let Some(count) = self.spawns_of(origin.player)
        {
            *count = origin.number;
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
    fn known(&self, is_wanted: impl Fn(Aabb) -> bool) -> Vec<Found> {
        let predicted = &*self.predicted;
        let present = predicted.entities.iter().filter(|it| !it.despawned);
        let mut known: Vec<_> = present.map(Found::of).collect();
        known.push(Found {
            id: predicted.id,
            player: Some(self.player),
            aabb: predicted.body.aabb(),
        });
        known.retain(|found| is_wanted(found.aabb));
        self.latest.each(&mut |mut found| {
            if let Some(body) = predicted.body_of(found.id) {
                if found.id == predicted.id || predicted.index_of(found.id).is_some() {
                    return;
                }
                found.aabb = body.aabb();
            }
            known.extend(is_wanted(found.aabb).then_some(found));
        });
        known.sort_unstable_by_key(|found| found.id);
        known
    }
}

pub(super) const WORLD_IS_GONE: &str = "the hook's entity is used after the hook has replaced the \
    world; replace it in `on_success`, or in `World::with_rooms`";

pub(super) fn player_of<G: Game>(entity: &Entity<G>) -> &Player<G> {
    entity.player().expect(WORLD_IS_GONE)
}
