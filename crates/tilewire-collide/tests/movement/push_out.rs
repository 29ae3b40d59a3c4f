//! The nearest free place.

use std::cmp::Reverse;

use tilewire_collide::{Aabb, MAX_COORDINATE, Offset, Position, Size, push_out};

use crate::random::for_seeds;
use crate::scenes::*;

#[test]
fn it_leaves_an_inner_corner_diagonally_and_gives_up_beyond_its_reach() {
    let corner = solid_where(|x, y| x < 0 || y < 0);
    assert_eq!(
        push_out(&corner, square(-0.25, -0.5), 0.5),
        Ok(Some(square(0.0, 0.0)))
    );
    assert_eq!(push_out(&corner, square(-0.25, -0.5), 0.49), Ok(None));
    assert_eq!(
        push_out(&corner, square(0.1, 0.1), 0.0),
        Ok(Some(square(0.1, 0.1)))
    );
}

#[test]
fn it_leaves_a_slope_at_right_angles() {
    let freed = push_out(&drawn(&["◢"]), aabb(0.0, 0.5, 0.75, 1.75), 0.2);
    assert_eq!(freed, Ok(Some(aabb(-0.125, 0.625, 0.75, 1.75))));
}

#[test]
fn it_does_not_leave_the_range() {
    let edge = f64::from(MAX_COORDINATE);
    let pillar = solid_where(|x, _| x == MAX_COORDINATE - 2);
    let freed = push_out(&pillar, aabb(edge - 1.5, 0.0, 1.25, 1.0), 3.0);
    assert_eq!(freed, Ok(Some(aabb(edge - 3.25, 0.0, 1.25, 1.0))));
}

/// The boxes are a few units from round places and sizes, where edges meet.
#[test]
fn it_finds_what_trying_every_place_in_reach_does() {
    const REACH: i32 = 9;
    for_seeds(300, |random| {
        let scene = random.any_scene();
        let mut near = |grains| random.rng().i32(grains) * 1024 + random.rng().i32(-7..=7);
        let size = Size::from_units([near(1..6), near(1..6)]).unwrap();
        let reference = scene.reference_for(size);
        let mut places = (0..100).map(|_| {
            Aabb::new(
                Position::from_units([near(0..24), near(0..24)]).unwrap(),
                size,
            )
            .unwrap()
        });
        let is_barely_in = |&aabb: &Aabb| {
            let depth = reference.depths(aabb).map(|(_, depth)| depth).max();
            depth.is_some_and(|depth| (1..40).contains(&depth))
        };
        let Some(start) = places.find(is_barely_in) else {
            return;
        };

        let mut shifts: Vec<_> = (-REACH..=REACH)
            .flat_map(|x| (-REACH..=REACH).map(move |y| [x, y]))
            .collect();
        shifts.sort_by_key(|&[x, y]| (x * x + y * y, Reverse(y), x));
        let mut places = shifts
            .into_iter()
            .map(|shift| start.moved_by(Offset::from_units(shift)).unwrap());
        let nearest = places.find(|&place| reference.is_free(place));
        assert_eq!(
            push_out(&scene, start, f64::from(REACH) / 4096.0),
            Ok(nearest)
        );
    });
}

#[test]
fn from_deep_inside_no_free_place_is_nearer() {
    for_seeds(300, |random| {
        let scene = random.any_scene();
        let (reference, start) = (scene.reference(), scene.start);
        let freed = push_out(&scene, start, 16.0).unwrap().unwrap();
        assert!(reference.is_free(freed));
        let shift = |aabb: Aabb| (aabb.position() - start.position()).to_units();
        let distance = |aabb| shift(aabb).map(|units| units * units).iter().sum::<i64>();
        for round in 0..60 {
            let close = Offset::from_units([(); 2].map(|()| random.rng().i32(-3..=3)));
            let other = match round % 2 {
                0 => start.moved_by(random.offset()).unwrap(),
                _ => freed.moved_by(close).unwrap(),
            };
            assert!(distance(freed) <= distance(other) || !reference.is_free(other));
        }
        let just_enough = shift(freed).map(i64::abs).into_iter().max().unwrap();
        assert_eq!(
            push_out(&scene, start, just_enough as f64 / 4096.0),
            Ok(Some(freed))
        );
    });
}
