use tilewire::{Aabb, Body};

use crate::game::{Kind, Mine};

#[test]
fn distinct_entities_can_be_changed_together() {
    let mut world = Mine::default().world();
    let body = Body::new(Aabb::from_tiles(0.0, 0.0, 1.0, 1.0).unwrap());
    let [a, b] = [Kind::Ball, Kind::Drop].map(|kind| world.entities.spawn(body, kind).id());
    assert!(world.entities.get_disjoint_mut([a, a]).is_none());
    let [drop, ball] = world.entities.get_disjoint_mut([b, a]).unwrap();
    assert_eq!((drop.state, ball.state), (Kind::Drop, Kind::Ball));
    drop.despawn();
    assert!(world.entities.get_disjoint_mut([a, b]).is_none());
}
