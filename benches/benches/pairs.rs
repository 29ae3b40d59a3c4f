//! All overlapping pairs of 10,000 moving boxes, with the update of each library's structure.
//!
//! Moving the boxes and converting them to a library's own type is not timed.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    BatchSize, BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main,
};
use fastrand::Rng;
use tilewire_benches::Cave;
use tilewire_collide::{Aabb, Broadphase, Layers, Position, Size, UNITS_PER_TILE};

const BOXES: usize = 10_000;
/// Coordinates are in steps of 1/256 tile, which `f32` holds exactly all over the larger world.
const STEPS_PER_TILE: i32 = 256;
const CHECKED_FRAMES: usize = 20;

type Pairs = Vec<(usize, usize)>;

/// A box that flies straight, and bounces.
#[derive(Clone, Copy)]
struct Mover {
    min: [i32; 2],
    size: [i32; 2],
    velocity: [i32; 2],
    home: [i32; 2],
}

impl Mover {
    /// One that goes up to half a tile a frame along each axis.
    fn new(rng: &mut Rng, min: [i32; 2], size: [i32; 2]) -> Self {
        Self {
            min,
            size,
            velocity: [(); 2].map(|()| rng.i32(-STEPS_PER_TILE / 2..=STEPS_PER_TILE / 2)),
            home: min,
        }
    }

    fn step(&mut self, fits: &impl Fn(&Self) -> bool) {
        for axis in 0..2 {
            self.min[axis] += self.velocity[axis];
            if !fits(self) {
                self.min[axis] -= self.velocity[axis];
                self.velocity[axis] *= -1;
            }
        }
    }

    /// The last step that the box covers. The peers' boxes are closed, and this makes them agree.
    fn last(&self) -> [i32; 2] {
        [0, 1].map(|axis| self.min[axis] + self.size[axis] - 1)
    }
}

trait Library: Default {
    const NAME: &str;
    type Box;

    fn convert(mover: &Mover) -> Self::Box;
    fn find_pairs(&mut self, boxes: &[Self::Box], pairs: &mut Pairs);
}

impl Library for Broadphase {
    const NAME: &str = "tilewire";
    type Box = Aabb;

    fn convert(mover: &Mover) -> Aabb {
        let units = |steps: [i32; 2]| steps.map(|steps| steps * (UNITS_PER_TILE / STEPS_PER_TILE));
        let position = Position::from_units(units(mover.min)).unwrap();
        Aabb::new(position, Size::from_units(units(mover.size)).unwrap()).unwrap()
    }

    fn find_pairs(&mut self, boxes: &[Aabb], pairs: &mut Pairs) {
        self.rebuild(boxes.iter().map(|&aabb| (aabb, Layers::ALL)));
        self.pairs(pairs).unwrap();
    }
}

#[cfg(feature = "peers")]
mod peers {
    use broccoli::axgeom::Rect;
    use rapier2d::parry::bounding_volume::Aabb;
    use rapier2d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

    use super::{Library, Mover, Pairs};

    /// Builds its tree at every frame, on integers, which it compares faster than floats. The
    /// boxes stay in the order that the last tree left them in, which is nearly the next one's.
    #[derive(Default)]
    pub(crate) struct Broccoli(Vec<(Rect<i32>, u32)>);

    impl Library for Broccoli {
        const NAME: &str = "broccoli";
        type Box = Rect<i32>;

        fn convert(mover: &Mover) -> Rect<i32> {
            let ([left, bottom], [right, top]) = (mover.min, mover.last());
            Rect::new(left, right, bottom, top)
        }

        fn find_pairs(&mut self, boxes: &[Rect<i32>], pairs: &mut Pairs) {
            if self.0.is_empty() {
                self.0.extend(boxes.iter().copied().zip(0..));
            }
            for (rect, index) in &mut self.0 {
                *rect = boxes[*index as usize];
            }
            pairs.clear();
            broccoli::Tree::new(&mut self.0)
                .find_colliding_pairs(|a, b| pairs.push((a.1 as usize, b.1 as usize)));
        }
    }

    /// Refits its tree at every frame, and rebuilds it now and then. With every box on the move,
    /// that is faster than `optimize_incremental`.
    #[derive(Default)]
    pub(crate) struct Parry {
        tree: Bvh,
        workspace: BvhWorkspace,
        frame: u32,
    }

    const FRAMES_PER_REBUILD: u32 = 16;

    impl Library for Parry {
        const NAME: &str = "parry";
        type Box = Aabb;

        fn convert(mover: &Mover) -> Aabb {
            let [min, max] = [mover.min, mover.last()].map(|corner| corner.map(|c| c as f32));
            Aabb::new(min.into(), max.into())
        }

        fn find_pairs(&mut self, boxes: &[Aabb], pairs: &mut Pairs) {
            for (&aabb, index) in boxes.iter().zip(0..) {
                self.tree.insert_or_update_partially(aabb, index, 0.0);
            }
            if self.frame.is_multiple_of(FRAMES_PER_REBUILD) {
                self.tree
                    .rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
            }
            self.frame += 1;
            self.tree.refit(&mut self.workspace);
            pairs.clear();
            let mut push = |a, b| pairs.push((a as usize, b as usize));
            self.tree
                .traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut push);
        }
    }
}

/// Movers, and the rule for where they may be.
struct Scene<F> {
    movers: Vec<Mover>,
    fits: F,
}

impl<F: Fn(&Mover) -> bool> Scene<F> {
    fn frames<L: Library>(&self) -> impl Iterator<Item = Vec<L::Box>> {
        let mut movers = self.movers.clone();
        std::iter::repeat_with(move || {
            movers.iter_mut().for_each(|mover| mover.step(&self.fits));
            movers.iter().map(L::convert).collect()
        })
    }

    /// The pairs of the first frames, in one order.
    fn answers<L: Library>(&self) -> Vec<Pairs> {
        let mut library = L::default();
        let answer = |boxes: Vec<L::Box>| {
            let mut pairs = Vec::new();
            library.find_pairs(&boxes, &mut pairs);
            let mut pairs = Vec::from_iter(pairs.iter().map(|&(a, b)| (a.min(b), a.max(b))));
            pairs.sort_unstable();
            pairs
        };
        self.frames::<L>()
            .take(CHECKED_FRAMES)
            .map(answer)
            .collect()
    }

    fn bench<L: Library>(&self, group: &mut BenchmarkGroup<WallTime>, expected: &[Pairs]) {
        assert!(self.answers::<L>() == expected, "{} disagrees", L::NAME);
        let (mut library, mut frames, mut pairs) = (L::default(), self.frames::<L>(), Vec::new());
        group.bench_function(L::NAME, |bencher| {
            bencher.iter_batched_ref(
                || frames.next().unwrap(),
                |boxes| library.find_pairs(boxes, &mut pairs),
                BatchSize::PerIteration,
            );
        });
    }

    fn bench_all(&self, criterion: &mut Criterion, name: &str) {
        let expected = self.answers::<Broadphase>();
        let mut group = criterion.benchmark_group(name);
        // Few, long samples, so that each has its share of the frames in which parry rebuilds.
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        self.bench::<Broadphase>(&mut group, &expected);
        #[cfg(feature = "peers")]
        {
            self.bench::<peers::Broccoli>(&mut group, &expected);
            self.bench::<peers::Parry>(&mut group, &expected);
        }
        group.finish();
    }
}

/// Boxes of 0.75x1.75 tiles, which bounce off the cave's walls.
fn pairs(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let fits = |mover: &Mover| {
        let [first, last] = [mover.min, mover.last()].map(|c| c.map(|c| c / STEPS_PER_TILE));
        (first[1]..=last[1]).all(|y| (first[0]..=last[0]).all(|x| !cave.is_solid(x, y)))
    };
    let mut rng = Rng::with_seed(3);
    let anywhere = std::iter::repeat_with(|| {
        let min = [Cave::WIDTH, Cave::HEIGHT].map(|side| rng.i32(0..side * STEPS_PER_TILE));
        Mover::new(&mut rng, min, [3, 7].map(|n| n * STEPS_PER_TILE / 4))
    });
    let movers = anywhere.filter(fits).take(BOXES).collect();
    Scene { movers, fits }.bench_all(criterion, "pairs");
}

/// Boxes from 0.1 to 30 tiles, in 20 clusters, in a world of 8400x2400.
fn pairs_mixed(criterion: &mut Criterion) {
    const SPREAD: i32 = 60 * STEPS_PER_TILE;
    const ROAM: i32 = 20 * STEPS_PER_TILE;
    const MARGIN: i32 = 200;
    let mut rng = Rng::with_seed(4);
    let centres = [(); 20].map(|()| [8400, 2400].map(|side| rng.i32(MARGIN..side - MARGIN)));
    let movers = centres.iter().cycle().take(BOXES).map(|centre| {
        let mut scatter = || rng.i32(-SPREAD..=SPREAD);
        let min = centre.map(|tile| tile * STEPS_PER_TILE + scatter() + scatter());
        // Each of these scales is as likely as any other, and a side is one to two times the scale.
        let scale = rng
            .choice([0.1, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0])
            .unwrap();
        let size = [(); 2].map(|()| scale * (1.0 + rng.f64()) * f64::from(STEPS_PER_TILE));
        Mover::new(&mut rng, min, size.map(|steps| steps.ceil() as i32))
    });
    let movers = movers.collect();
    let fits = |mover: &Mover| (0..2).all(|axis| (mover.min[axis] - mover.home[axis]).abs() < ROAM);
    Scene { movers, fits }.bench_all(criterion, "pairs_mixed");
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    targets = pairs, pairs_mixed
}
criterion_main!(benches);
