use tilewire::collide::{Position, Ray};
use tilewire::{Aabb, Body, EntityId};

use crate::game::{Scene, Thing};

#[test]
fn answers_are_those_of_a_look_at_every_entity_whatever_has_changed() {
    let (mut scene, mut rng) = (Scene::<false>::new(), fastrand::Rng::with_seed(1));
    let aabb = |rng: &mut fastrand::Rng| {
        let most = [2.0, 2.0, 2.0, 20.0, 300.0][rng.usize(..5) * rng.usize(..=10) / 10];
        let [x, y] = [(); 2].map(|()| f64::from(rng.i32(-400..400)) / 4.0);
        Aabb::from_tiles(x, y, 0.25 + most * rng.f64(), 0.25 + most * rng.f64()).unwrap()
    };
    let (mut ids, mut answers) = (Vec::<EntityId>::new(), 0);
    for round in 0..1500 {
        let world = scene.0.world_mut();
        for _ in 0..if round == 0 { 1000 } else { 1 } {
            let body = Body::new(aabb(&mut rng));
            ids.push(world.entities.spawn(body, Thing::Coin).id());
        }
        let [a, b] = [(); 2].map(|()| ids[rng.usize(..ids.len())]);
        match (rng.u8(..40), world.entities.get_disjoint_mut([a, b])) {
            (0..20, Some([a, b])) => std::mem::swap(&mut a.body, &mut b.body),
            (20..30, Some([a, _])) => a.despawn(),
            (30, _) => (world.entities.iter_mut().step_by(9))
                .for_each(|it| it.body.set_aabb(aabb(&mut rng))),
            (31, _) => drop(scene.0.tick()),
            _ => (world.entities.get_mut(a).into_iter())
                .for_each(|it| it.body.set_aabb(aabb(&mut rng))),
        }

        let (world, region) = (scene.0.world(), aabb(&mut rng));
        let inside = (world.entities.iter()).filter(|it| it.body.aabb().overlaps(region));
        let found = world.near(region);
        answers += found.len();
        assert!(
            found
                .iter()
                .map(|it| (it.id, it.aabb))
                .eq(inside.map(|it| (it.id(), it.body.aabb())))
        );

        let far = Position::from_tiles(-500_000.0, 500_000.0).unwrap();
        let ends = [region.max(), aabb(&mut rng).position(), far];
        let ray = Ray::new(region.position(), ends[round % 3]);
        let hit =
            |it: &tilewire::Entity<_>| Some((ray.cast_at_box(it.body.aabb())?.time(), it.id()));
        let mut hits: Vec<_> = world.entities.iter().filter_map(hit).collect();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(
            world
                .on_ray(ray)
                .iter()
                .map(|(it, hit)| (hit.time(), it.id))
                .eq(hits)
        );
    }
    assert!(answers > 1500);
}
