use std::time::Duration;

use tilewire_channel::{
    Channel, Conditioned, ConditionerHandle, Conditions, Disconnect, local_pair,
};

use crate::harness::{message, ms};

/// Far from zero, since a clock may have any origin.
const ORIGIN: Duration = Duration::from_secs(1_000_000);

/// A server and a conditioned client, polled each millisecond of virtual time.
struct Link {
    ends: [Box<dyn Channel>; 2],
    handle: ConditionerHandle,
    now: u64,
    /// For each end, when each message arrived, and its id.
    arrivals: [Vec<(u64, u16)>; 2],
}

impl Link {
    fn new(conditions: Conditions) -> Self {
        let (server, client) = local_pair();
        let client = Conditioned::new(client, conditions);
        let mut link = Self {
            handle: client.handle(),
            ends: [Box::new(server), Box::new(client)],
            now: 0,
            arrivals: Default::default(),
        };
        link.poll();
        link
    }

    fn poll(&mut self) {
        for end in &mut self.ends {
            end.poll(ORIGIN + ms(self.now));
        }
        for (end, arrivals) in self.ends.iter_mut().zip(&mut self.arrivals) {
            while let Ok(Some(message)) = end.receive() {
                arrivals.push((self.now, message.id.get()));
            }
        }
    }

    fn run_for(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds {
            self.now += 1;
            self.poll();
        }
    }

    fn send_both_ways(&mut self, id: u16, bytes: usize) {
        for end in &mut self.ends {
            end.send(message(id, &vec![0; bytes])).unwrap();
            end.flush();
        }
        self.poll();
    }

    /// Sends 200 messages, `gap` apart, and returns the delays that each end saw.
    fn delays(mut self, gap: u64) -> [Vec<u64>; 2] {
        for id in 1..=200 {
            self.send_both_ways(id, 10);
            self.run_for(gap);
        }
        self.run_for(1000);
        self.arrivals.map(|arrivals| {
            assert!(arrivals.iter().map(|(_, id)| *id).eq(1..=200));
            (0..)
                .zip(arrivals)
                .map(|(n, (at, _))| at - n * gap)
                .collect()
        })
    }
}

#[test]
fn latency_delays_each_direction_exactly() {
    for latency in [0, 50] {
        let delays = Link::new(Conditions::new().latency(ms(latency))).delays(3);
        assert_eq!(delays, [[latency; 200], [latency; 200]]);
    }
}

#[test]
fn the_round_trip_shows_the_delay_at_both_ends() {
    let mut link = Link::new(Conditions::new().latency(ms(50)));
    link.run_for(5000);
    // The server is polled first, so it finds each pong one poll later.
    let measured = link
        .ends
        .each_ref()
        .map(|end| (end.stats().round_trip, end.stats().jitter));
    assert_eq!(measured, [(Some(ms(101)), ms(0)), (Some(ms(100)), ms(0))]);
    link.handle
        .set_conditions(Conditions::new().latency(ms(100)).jitter(ms(40)));
    link.run_for(40_000);
    for end in &link.ends {
        let stats = end.stats();
        assert!(
            (ms(220)..ms(260)).contains(&stats.round_trip.unwrap()),
            "{stats:?}"
        );
        assert!((ms(3)..ms(40)).contains(&stats.jitter), "{stats:?}");
    }
}

#[test]
fn jitter_fills_its_range_keeps_order_and_follows_the_seed() {
    let conditions = Conditions::new().latency(ms(20)).jitter(ms(10));
    let delays = |seed, gap| Link::new(conditions.seed(seed)).delays(gap);
    for direction in delays(1, 10) {
        let (least, most) = (direction.iter().min(), direction.iter().max());
        assert_eq!((least, most), (Some(&21), Some(&30)));
    }
    assert_eq!(delays(1, 1), delays(1, 1));
    assert_ne!(delays(1, 1), delays(2, 1));
}

#[test]
fn a_lost_segment_holds_up_all_behind_it() {
    let conditions = Conditions::new().latency(ms(10)).stalls(40, ms(100));
    for direction in Link::new(conditions).delays(10) {
        let lost = direction.iter().filter(|&&delay| delay == 110).count();
        assert!((1..=12).contains(&lost), "{lost} of 200");
        assert!(direction.contains(&10));
        assert!(direction.windows(2).all(|pair| pair[1] + 10 >= pair[0]));
    }
}

#[test]
fn bandwidth_spreads_a_burst_and_both_senders_see_it_queue() {
    let mut link = Link::new(Conditions::new().bytes_per_second(1_000_000).latency(ms(5)));
    link.run_for(100);
    (1..=1000).for_each(|id| link.send_both_ways(id, 96));
    link.run_for(50);
    for end in &link.ends {
        assert!((45_000..55_000).contains(&end.queued_bytes()));
    }
    link.run_for(100);
    for arrivals in &link.arrivals {
        assert_eq!((arrivals[0], arrivals[999]), ((106, 1), (205, 1000)));
    }
}

#[test]
fn a_stall_on_demand_holds_both_directions_and_loses_nothing() {
    let mut link = Link::new(Conditions::new().latency(ms(10)));
    link.send_both_ways(1, 10);
    link.handle.stall(ms(500));
    link.send_both_ways(2, 1000);
    link.run_for(499);
    assert!(link.ends.iter().all(|end| end.queued_bytes() >= 1000));
    link.run_for(100);
    assert_eq!(link.arrivals, [[(500, 1), (510, 2)], [(500, 1), (510, 2)]]);
}

#[test]
fn a_close_is_delayed_like_a_message() {
    for closing in 0..2 {
        let mut link = Link::new(Conditions::new().latency(ms(30)));
        link.ends[closing].close(Disconnect::ServerStopped);
        link.poll();
        link.run_for(29);
        assert_eq!(link.ends[1 - closing].receive(), Ok(None));
        link.run_for(1);
        assert_eq!(
            link.ends[1 - closing].receive(),
            Err(Disconnect::ServerStopped)
        );
    }
}

#[test]
fn polling_only_at_the_deadlines_misses_nothing() {
    let (mut server, client) = local_pair();
    let conditions = Conditions::new().latency(ms(30)).bytes_per_second(1000);
    let mut client = Conditioned::new(client, conditions);
    client.send(message(9, &[0; 96])).unwrap();
    client.send(message(9, &[0; 96])).unwrap();
    client.flush();
    let mut now = ORIGIN;
    for _ in 0..10 {
        client.poll(now);
        if server.stats().messages_received == 2 {
            break;
        }
        now = client.next_deadline().unwrap();
    }
    assert_eq!(now, ORIGIN + ms(230));
    assert_eq!(server.receive(), Ok(Some(message(9, &[0; 96]))));
}
