use fastrand::Rng;
use tilewire_collide::{Grid, Ray, RayHit, Shape, TilePos, Tiles, UNITS_PER_TILE, YDown};

use crate::reference::{self, Polygon};
use crate::view::{View, at};

const SIDE: i32 = 4;

/// A small random map and rays over it, most of them through corners or along faces.
fn scenes() -> impl Iterator<Item = (Grid, Vec<Polygon>, Vec<Ray>)> {
    let mut rng = Rng::with_seed(3);
    (0..300).map(move |_| {
        let fill = rng.u8(2..9);
        let shape = |_| match (rng.u8(..10) < fill, rng.u8(..6)) {
            (false, _) => Shape::EMPTY,
            (true, 0 | 1) => Shape::SOLID,
            (true, 2) => Shape::ONE_WAY,
            (true, _) => *rng.choice(Shape::ALL).unwrap(),
        };
        let grid = Grid::from_fn(SIDE as u32, SIDE as u32, Shape::EMPTY, shape).unwrap();
        let tiles = (0..SIDE * SIDE).map(|i| TilePos::new(i % SIDE, i / SIDE));
        let map = tiles.filter_map(|tile| Polygon::new(tile, grid.shape(tile)));
        let (map, rays) = (map.collect(), (0..60).map(|_| random_ray(&mut rng)));
        (grid, map, rays.collect())
    })
}

fn random_ray(rng: &mut Rng) -> Ray {
    let step = rng.choice([1, 1024, 2048, 2048, 4096]).unwrap();
    let nudge = i32::from(rng.u8(..8) == 0);
    let steps = -UNITS_PER_TILE / step..=(SIDE + 1) * UNITS_PER_TILE / step;
    let mut point =
        || at([(); 2].map(|()| rng.i32(steps.clone()) * step + rng.i32(-nudge..=nudge)));
    Ray::new(point(), point())
}

#[test]
fn a_cast_stops_where_the_reference_does() {
    let (mut hits, mut misses) = (0, 0);
    for (grid, map, rays) in scenes() {
        for ray in rays {
            let hit = ray.cast(&grid).unwrap();
            let expected = reference::ray_blocked(&map, ray, true);
            let time = hit.map(|hit| hit.time());
            assert_eq!(time, expected.map(reference::to_f64), "{ray:?}");
            match hit.zip(expected) {
                Some((hit, moment)) => {
                    check_face(&map, ray, hit, moment);
                    hits += 1;
                }
                None => misses += 1,
            }
        }
    }
    assert!(hits > 3000 && misses > 3000, "{hits} and {misses}");
}

fn check_face(map: &[Polygon], ray: Ray, hit: RayHit, moment: reference::Moment) {
    let buried = reference::is_buried(map, hit.point());
    assert_eq!(hit.normal().is_none(), buried, "{ray:?}");
    let Some(normal) = hit.normal() else {
        return assert_eq!((hit.time(), hit.point()), (0.0, ray.start()));
    };
    let tile = map.iter().find(|tile| tile.tile == hit.tile()).unwrap();
    let is_normal = |face: &[f32; 2]| (0..2).all(|axis| (face[axis] - normal[axis]).abs() < 1e-6);
    assert!(
        tile.normals_at(ray, moment).iter().any(is_normal),
        "{ray:?}"
    );

    let delta = (ray.end() - ray.start()).to_units().map(|c| c as f64);
    let travelled = (hit.point() - ray.start()).to_units().map(|c| c as f64);
    assert!(delta[0] * f64::from(normal[0]) + delta[1] * f64::from(normal[1]) < 0.0);
    assert!((0..2).all(|axis| (travelled[axis] - delta[axis] * hit.time()).abs() < 1.0));
}

#[test]
fn sight_agrees_with_the_reference_from_both_ends() {
    for (grid, map, rays) in scenes() {
        for ray in rays {
            let expected = reference::ray_blocked(&map, ray, false).is_none();
            let back = Ray::new(ray.end(), ray.start());
            assert_eq!(ray.has_line_of_sight(&grid), Ok(expected), "{ray:?}");
            assert_eq!(back.has_line_of_sight(&grid), Ok(expected), "{back:?}");
        }
    }
}

#[test]
fn a_shifted_mirrored_or_flipped_scene_gives_the_same_hit() {
    for (grid, _, rays) in scenes() {
        for (&ray, view) in rays.iter().flat_map(|ray| View::OTHERS.map(|v| (ray, v))) {
            let hit = ray.cast(&grid).unwrap();
            let seen = cast_in(view, &grid, ray);
            assert_eq!(
                seen.map(|hit| (hit.time(), hit.point())),
                hit.map(|hit| (hit.time(), view.point(hit.point()))),
                "{ray:?} in {view:?}"
            );
            let Some((hit, seen)) = hit.zip(seen) else {
                continue;
            };
            // A ray that comes straight onto a peak or a seam has to pick a side.
            let [dx, dy] = (ray.end() - ray.start()).to_tiles().map(|c| c as f32);
            if dx != 0.0 || !view.is_mirrored() {
                let normal = hit.normal().map(|normal| view.normal(normal));
                assert_eq!(seen.normal(), normal, "{ray:?} in {view:?}");
            }
            let is_head_on = hit.normal().is_some_and(|[x, y]| x * dy == y * dx);
            if dx != 0.0 && dy != 0.0 && !is_head_on {
                let tile = view.source_of(seen.tile());
                assert_eq!(tile, hit.tile(), "{ray:?} in {view:?}");
            }
        }
    }
}

fn cast_in(view: View, grid: &Grid, ray: Ray) -> Option<RayHit> {
    let tiles = |tile| match grid.shape(view.source_of(tile)) {
        shape if view.is_mirrored() => reference::mirrored(shape),
        shape => shape,
    };
    let tiles: &dyn Tiles = if view.is_y_down() {
        &YDown(tiles)
    } else {
        &tiles
    };
    view.ray(ray).cast(tiles).unwrap()
}
