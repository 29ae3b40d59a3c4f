//! Shares the independent parts of a tick among threads, once they take long enough for that to pay.
//!
//! The tick's own thread is one of the workers, and the others sleep between tasks. Each gets the
//! same share of the parts as in the tick before, which its cache may still hold. One that is done
//! takes from the far end of the others' shares, so one that wakes late, or meets a large part, does fewer.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::stopwatch::Stopwatch;

/// A task gets one worker for each so much of its time. Waking a thread costs about a tenth of it.
const TIME_PER_WORKER: Duration = Duration::from_micros(250);

/// Work that comes up in each tick, in parts that do not depend on one another.
#[derive(Default)]
pub(crate) struct Task<S> {
    /// The time that all its workers took together, in its latest runs.
    recent: [Duration; 8],
    /// What each worker keeps for itself: buffers, and results.
    pub(crate) states: Vec<S>,
}

impl<S: Default> Task<S> {
    /// Runs all of it on this thread.
    pub(crate) fn run_alone(&mut self, work: impl FnOnce(&mut S)) {
        let mut stopwatch = Stopwatch::start();
        work(&mut self.states_for(1)[0]);
        self.note(stopwatch.lap());
    }

    fn states_for(&mut self, workers: usize) -> &mut [S] {
        if self.states.len() < workers {
            self.states.resize_with(workers, S::default);
        }
        &mut self.states[..workers]
    }

    fn note(&mut self, time: Duration) {
        self.recent.rotate_left(1);
        self.recent[0] = time;
    }

    /// It goes by the median, since a thread that loses its core for a moment has no more to do.
    fn workers_wanted(&self) -> usize {
        let mut times = self.recent;
        times.sort_unstable();
        (times[times.len() / 2].as_micros() / TIME_PER_WORKER.as_micros()) as usize
    }
}

/// A server's threads. None is started until a task wants it.
pub(crate) struct Workers {
    /// `None` for as many as there are cores, which is asked when it first matters.
    max: Option<usize>,
    pool: Option<Pool>,
}

/// As many workers as one run of a task is worth, and at least two.
pub(crate) struct Crew<'a> {
    pool: &'a Pool,
    size: usize,
}

impl Workers {
    pub(crate) fn new(max: Option<usize>) -> Self {
        Self { max, pool: None }
    }

    /// The calling thread, and never another.
    pub(crate) fn one() -> Self {
        Self::new(Some(1))
    }

    /// How many threads there are, with the tick's own.
    pub(crate) fn count(&self) -> usize {
        self.pool.as_ref().and(self.max).unwrap_or(1)
    }

    /// Calls `work` for each of `count` parts, on as many threads as that is worth.
    pub(crate) fn run<S: Default + Send, T: Send>(
        &mut self,
        task: &mut Task<S>,
        count: usize,
        parts: impl Iterator<Item = T>,
        work: impl Fn(T, &mut S) + Sync,
    ) {
        match self.crew(task, count) {
            Some(crew) => crew.run(task, parts, work),
            None => task.run_alone(|state| parts.for_each(|part| work(part, state))),
        }
    }

    /// A crew for a task of so many parts, or `None` if it is better [run alone](Task::run_alone).
    pub(crate) fn crew<S: Default>(&mut self, task: &Task<S>, parts: usize) -> Option<Crew<'_>> {
        if parts < 2 || self.max == Some(1) {
            return None;
        }
        let wanted = Some(task.workers_wanted().min(parts)).filter(|&it| it > 1)?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let max = *self.max.get_or_insert_with(cores);
        if self.pool.is_none() {
            self.pool = (max > 1).then(|| Pool::start(max - 1)).flatten();
            self.max = Some(self.count());
        }
        let (pool, size) = (self.pool.as_ref()?, wanted.min(max));
        Some(Crew { pool, size })
    }
}

impl Crew<'_> {
    /// Calls `work` for each part, and returns when all are done. A panic is passed on then.
    pub(crate) fn run<S: Default + Send, T: Send>(
        self,
        task: &mut Task<S>,
        parts: impl Iterator<Item = T>,
        work: impl Fn(T, &mut S) + Sync,
    ) {
        let mut rest: VecDeque<_> = parts.collect();
        let (count, size) = (rest.len(), self.size);
        let starts = (0..size).rev().map(|worker| worker * count / size);
        let shares: Vec<_> = starts.map(|at| Mutex::new(rest.split_off(at))).collect();
        let time = Mutex::new(Duration::ZERO);
        self.pool.run_each(task.states_for(size), |worker, state| {
            // States that lie side by side would share a cache line.
            let (mut stopwatch, mut own) = (Stopwatch::start(), std::mem::take(state));
            for share in (worker..size).chain(0..worker) {
                let next = || match share == worker {
                    true => lock(&shares[share]).pop_front(),
                    false => lock(&shares[share]).pop_back(),
                };
                std::iter::from_fn(next).for_each(|part| work(part, &mut own));
            }
            *state = own;
            *lock(&time) += stopwatch.lap();
        });
        task.note(*lock(&time));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(native)]
struct Pool(rayon_core::ThreadPool);

#[cfg(native)]
impl Pool {
    fn start(threads: usize) -> Option<Self> {
        let builder = rayon_core::ThreadPoolBuilder::new().num_threads(threads);
        let pool = builder.thread_name(|_| "tilewire-worker".into()).build();
        pool.inspect_err(|error| log::warn!("the tick stays on one thread: {error}"))
            .ok()
            .map(Self)
    }

    /// Gives the first state to this thread, and each other to one of the pool, with its index.
    fn run_each<S: Send>(&self, states: &mut [S], work: impl Fn(usize, &mut S) + Sync) {
        let ((own, others), work) = (states.split_at_mut(1), &work);
        self.0.in_place_scope(|scope| {
            for (index, state) in (1..).zip(others) {
                scope.spawn(move |_| work(index, state));
            }
            work(0, &mut own[0]);
        });
    }
}

/// There are no threads to start.
#[cfg(not(native))]
enum Pool {}

#[cfg(not(native))]
impl Pool {
    fn start(_threads: usize) -> Option<Self> {
        None
    }

    fn run_each<S>(&self, _: &mut [S], _: impl Fn(usize, &mut S)) {
        match *self {}
    }
}

#[cfg(all(test, native))]
mod tests {
    use super::*;

    fn task_that_took(micros: [u64; 8]) -> Task<()> {
        let mut task = Task::default();
        for time in micros {
            task.note(Duration::from_micros(time));
        }
        task
    }

    #[test]
    fn a_short_task_starts_no_pool_even_if_it_is_held_up_now_and_then() {
        let mut workers = Workers::new(Some(8));
        let task = task_that_took([90_000, 499, 499, 90_000, 499, 499, 499, 90_000]);
        assert!(workers.crew(&task, 100).is_none());
        assert!(workers.crew(&task_that_took([90_000; 8]), 1).is_none());
        assert!(workers.pool.is_none());
    }

    #[test]
    fn a_crew_grows_with_the_time_up_to_the_parts_and_the_limit() {
        let mut workers = Workers::new(Some(6));
        for (micros, parts, size) in [(500, 99, 2), (1_100, 99, 4), (9_000, 3, 3), (9_000, 99, 6)] {
            let crew = workers.crew(&task_that_took([micros; 8]), parts);
            assert_eq!(crew.unwrap().size, size);
        }
        assert_eq!(workers.count(), 6);
    }
}
