//! One frame's scheduling, with the time passed in: 60 ticks a second under uneven frames.
//!
//! Both sides take the frame's time as a `Duration`, as a clock gives it, run the ticks that are
//! due and work out the render alpha.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use tilewire_tick::{Rates, Scheduler};

const FRAMES: usize = 256;

/// Runs a frame that took the given time, and returns the ticks so far and the alpha.
trait Loop {
    fn frame(&mut self, elapsed: Duration) -> (u64, f32);
}

impl Loop for Scheduler {
    #[inline]
    fn frame(&mut self, elapsed: Duration) -> (u64, f32) {
        self.advance(elapsed);
        while let Some(tick) = self.next_tick() {
            black_box(tick.number());
        }
        (self.next_tick_number(), self.alpha())
    }
}

#[cfg(feature = "peers")]
mod peer {
    use std::cell::Cell;

    use game_loop::{GameLoop, TimeTrait};

    use super::*;

    thread_local!(static ELAPSED: Cell<f64> = const { Cell::new(0.0) });

    /// The cheapest clock that `game_loop` can have: a reading is already the frame's seconds.
    #[derive(Clone, Copy)]
    pub(super) struct FakeClock(f64);

    impl TimeTrait for FakeClock {
        fn now() -> Self {
            Self(ELAPSED.get())
        }

        fn sub(&self, _previous: &Self) -> f64 {
            self.0
        }

        fn supports_sleep() -> bool {
            false
        }

        fn sleep(_seconds: f64) {}
    }

    impl Loop for GameLoop<(), FakeClock, ()> {
        #[inline]
        fn frame(&mut self, elapsed: Duration) -> (u64, f32) {
            ELAPSED.set(elapsed.as_secs_f64());
            self.next_frame(|game| _ = black_box(game.number_of_updates()), |_| {});
            (self.number_of_updates(), self.blending_factor() as f32)
        }
    }

    /// A `game_loop` that has given the same answers as ours on `frames`.
    pub(super) fn checked(frames: &[Duration]) -> impl Loop + use<> {
        let mut theirs = GameLoop::<(), FakeClock, ()>::new((), 60, 0.25, ());
        let mut ours = Scheduler::new(Rates::default());
        for &elapsed in frames {
            let (theirs, ours) = (theirs.frame(elapsed), ours.frame(elapsed));
            assert!(
                theirs.0 == ours.0 && (theirs.1 - ours.1).abs() < 1e-5,
                "{theirs:?} {ours:?}"
            );
        }
        theirs
    }
}

fn bench(criterion: &mut Criterion, name: &str, frames: &[Duration; FRAMES], mut game: impl Loop) {
    let mut group = criterion.benchmark_group("advance");
    group
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    let mut index = 0;
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            index = (index + 1) % FRAMES;
            black_box(&mut game).frame(frames[index])
        });
    });
}

fn advance(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    let frames = std::array::from_fn(|_| Duration::from_nanos(random.u64(4_000_000..30_000_000)));
    bench(
        criterion,
        "tilewire",
        &frames,
        Scheduler::new(Rates::default()),
    );
    #[cfg(feature = "peers")]
    bench(criterion, "game_loop", &frames, peer::checked(&frames));
}

criterion_group!(benches, advance);
criterion_main!(benches);
