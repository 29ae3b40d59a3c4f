//! Rays of up to 32 tiles, from open places in the cave, in every direction.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use tilewire_benches::Cave;
use tilewire_collide::{Offset, Position, Ray, Shape, TilePos};

/// Too many for the processor to learn their branches by heart.
const RAYS: usize = 10_000;
const LENGTH: f64 = 32.0;

/// The share of the ray before the hit, and the normal there.
type Answer = Option<(f32, [f32; 2])>;

fn rays(cave: &Cave) -> Vec<Ray> {
    let mut rng = Rng::with_seed(2);
    let attempts = std::iter::repeat_with(|| {
        let [x, y] = [Cave::WIDTH, Cave::HEIGHT].map(|side| rng.f64() * f64::from(side));
        let start = Position::from_tiles(x, y).unwrap();
        let [dx, dy] = [(); 2].map(|()| 2.0 * rng.f64() - 1.0);
        let radius = (dx * dx + dy * dy).sqrt();
        let offset = Offset::from_tiles(dx * LENGTH / radius, dy * LENGTH / radius).unwrap();
        let is_open = !cave.is_solid(start.tile().x, start.tile().y);
        (is_open && radius <= 1.0).then(|| Ray::new(start, start.moved_by(offset).unwrap()))
    });
    attempts.flatten().take(RAYS).collect()
}

fn cast(cave: &Cave, ray: Ray) -> Answer {
    let tiles = |tile: TilePos| Shape::solid_if(cave.is_solid(tile.x, tile.y));
    let hit = ray.cast(&tiles).unwrap()?;
    Some((hit.time() as f32, hit.normal()?))
}

#[cfg(feature = "peers")]
mod parry {
    use rapier2d::parry::math::{IVector, Vector};
    use rapier2d::parry::query::{Ray, RayCast};
    use rapier2d::parry::shape::Voxels;

    use super::{Answer, Cave};

    pub(crate) fn voxels(cave: &Cave) -> Voxels {
        let solid = Cave::tiles().filter(|&[x, y]| cave.is_solid(x, y));
        Voxels::new(Vector::ONE, &Vec::from_iter(solid.map(IVector::from)))
    }

    /// Loses nothing: the cave is small enough for `f32`.
    pub(crate) fn convert(ray: &super::Ray) -> Ray {
        let origin = ray.start().relative_to(super::Position::ORIGIN);
        Ray::new(origin.into(), ray.end().relative_to(ray.start()).into())
    }

    pub(crate) fn cast(voxels: &Voxels, ray: &Ray) -> Answer {
        let hit = voxels.cast_local_ray_and_get_normal(ray, 1.0, true)?;
        Some((hit.time_of_impact, hit.normal.into()))
    }

    pub(crate) fn agrees(ours: Answer, theirs: Answer) -> bool {
        match (ours, theirs) {
            (Some(ours), Some(theirs)) => (ours.0 - theirs.0).abs() < 1e-5 && ours.1 == theirs.1,
            _ => ours == theirs,
        }
    }
}

fn ray(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let rays = rays(&cave);
    let mut group = criterion.benchmark_group("ray");
    group
        .sample_size(20)
        .throughput(Throughput::Elements(RAYS as u64));
    group.bench_function("tilewire", |bencher| {
        bencher.iter(|| {
            for &ray in &rays {
                black_box(cast(&cave, ray));
            }
        });
    });

    #[cfg(feature = "peers")]
    {
        let voxels = parry::voxels(&cave);
        let converted = Vec::from_iter(rays.iter().map(parry::convert));
        for (&ray, converted) in rays.iter().zip(&converted) {
            let (ours, theirs) = (cast(&cave, ray), parry::cast(&voxels, converted));
            assert!(parry::agrees(ours, theirs), "{ray:?}: {ours:?}, {theirs:?}");
        }
        group.bench_function("parry", |bencher| {
            bencher.iter(|| {
                for ray in &converted {
                    black_box(parry::cast(&voxels, ray));
                }
            });
        });
    }
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    targets = ray
}
criterion_main!(benches);
