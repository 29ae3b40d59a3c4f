use std::collections::BTreeMap;
use std::time::Duration;

use tilewire_channel::AddressGroup;

/// Past this many addresses, the half that has done least is forgotten.
const MAX_ADDRESSES: usize = 16_384;

/// How often something may happen: `burst` times at once, and then once in each `interval`.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub(super) burst: u32,
    pub(super) interval: Duration,
}

/// What is left of a [`Rate`], kept as the time at which it will be whole again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Allowance(Duration);

impl Allowance {
    /// How long until it may happen again, or `None` if it may now.
    pub(super) fn wait(self, rate: Rate, now: Duration) -> Option<Duration> {
        let slack = rate.interval.saturating_mul(rate.burst.saturating_sub(1));
        let wait = self.0.saturating_sub(now).saturating_sub(slack);
        (!wait.is_zero()).then_some(wait)
    }

    pub(super) fn spend(&mut self, rate: Rate, now: Duration) {
        self.0 = self.0.max(now).saturating_add(rate.interval);
    }
}

/// An allowance for each address. A link that has no address is never held back.
#[derive(Default)]
pub(super) struct Throttle(BTreeMap<AddressGroup, Allowance>);

impl Throttle {
    pub(super) fn wait(
        &self,
        address: Option<AddressGroup>,
        rate: Rate,
        now: Duration,
    ) -> Option<Duration> {
        self.0.get(&address?)?.wait(rate, now)
    }

    pub(super) fn spend(&mut self, address: Option<AddressGroup>, rate: Rate, now: Duration) {
        let Some(address) = address else { return };
        if self.0.len() >= MAX_ADDRESSES {
            let mut entries: Vec<_> = std::mem::take(&mut self.0).into_iter().collect();
            entries.select_nth_unstable_by_key(MAX_ADDRESSES / 2, |&(_, allowance)| allowance);
            self.0.extend(entries.drain(MAX_ADDRESSES / 2..));
        }
        self.0.entry(address).or_default().spend(rate, now);
    }
}

#[test]
fn a_crowd_of_addresses_costs_bounded_memory_and_does_not_free_the_worst() {
    let rate = Rate {
        burst: 2,
        interval: Duration::from_secs(10),
    };
    let address = |n: u32| Some(AddressGroup::of(n.to_be_bytes().into()));
    let mut throttle = Throttle::default();
    for n in [0, 0].into_iter().chain(1..100_000) {
        throttle.spend(address(n), rate, Duration::ZERO);
    }
    assert!(throttle.0.len() <= MAX_ADDRESSES);
    let wait = throttle.wait(address(0), rate, Duration::from_secs(3));
    assert_eq!(wait, Some(Duration::from_secs(7)));
}
