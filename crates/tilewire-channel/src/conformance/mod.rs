//! The checks that every [`Channel`] must pass, for whoever writes another transport.
//!
//! ```
//! tilewire_channel::conformance::run(tilewire_channel::local_pair_with);
//! ```

mod checks;
mod pair;

use self::pair::Pair;
use crate::channel::Channel;
use crate::limits::Limits;

/// Runs every check, and prints the name of each as it starts.
///
/// `connect` makes the two ends of a new link, both with the given limits. They may still be
/// connecting. The checks poll both on the calling thread, with the real time.
///
/// # Panics
/// If a check fails, or waits for a minute.
pub fn run<A, B>(mut connect: impl FnMut(Limits) -> (A, B))
where
    A: Channel + 'static,
    B: Channel + 'static,
{
    for (name, check) in checks::ALL {
        for (direction, is_swapped) in [("first to second", false), ("second to first", true)] {
            println!("{name}, {direction}");
            check(&mut |limits| {
                let (first, second) = connect(limits);
                if is_swapped {
                    Pair::new(second, first)
                } else {
                    Pair::new(first, second)
                }
            });
        }
    }
}
