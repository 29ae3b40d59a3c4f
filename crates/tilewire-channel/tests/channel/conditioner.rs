use std::time::Duration;

use tilewire_channel::{
    Channel, Conditioned, ConditionerHandle, Conditions, Disconnect, LinkKind, LocalChannel,
    Privacy, local_pair,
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
        Self::between(server, client, conditions)
    }

    fn with_datagrams(conditions: Conditions) -> Self {
        let (server, client) = local_pair();
        Self::between(server, client.with_datagrams(), conditions)
    }

    fn between(server: LocalChannel, client: LocalChannel, conditions: Conditions) -> Self {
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

    /// Sends datagrams of 100 bytes, 10 ms apart, and returns the ids and delays that each end saw.
    fn datagrams(&mut self, count: u16) -> [Vec<(u16, u64)>; 2] {
        let start = self.now;
        for id in 1..=count {
            for end in &mut self.ends {
                end.send_unreliable(message(id, &[0; 96])).unwrap();
                end.flush();
            }
            self.poll();
            self.run_for(10);
        }
        self.run_for(2000);
        self.arrivals.each_ref().map(|arrivals| {
            let sent = arrivals.iter().filter(|(_, id)| *id <= count);
            sent.map(|&(at, id)| (id, at - start - u64::from(id - 1) * 10))
                .collect()
        })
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

#[test]
fn loss_takes_its_share_of_datagrams_delays_none_and_follows_the_seed() {
    let conditions = Conditions::new().latency(ms(20)).loss(0.1);
    let mut link = Link::with_datagrams(conditions);
    let seen = link.datagrams(2000);
    for direction in &seen {
        assert!((1750..1850).contains(&direction.len()));
        assert!(direction.iter().all(|&(_, delay)| delay == 20));
    }
    assert!((0.05..0.15).contains(&link.ends[1].stats().loss.fraction()));
    assert_eq!(Link::with_datagrams(conditions).datagrams(2000), seen);
    assert_ne!(
        Link::with_datagrams(conditions.seed(1)).datagrams(2000),
        seen
    );
}

#[test]
fn a_burst_loses_all_for_its_duration() {
    let conditions = Conditions::new().bursts(0.01, ms(50));
    for direction in Link::with_datagrams(conditions).datagrams(2000) {
        let gaps = direction.windows(2).map(|pair| pair[1].0 - pair[0].0 - 1);
        let gaps: Vec<_> = gaps.filter(|&gap| gap > 0).collect();
        assert!((8..35).contains(&gaps.len()), "{gaps:?}");
        assert!(gaps.iter().all(|&gap| gap >= 5), "{gaps:?}");
    }
}

#[test]
fn datagrams_are_repeated_and_overtaken() {
    for direction in Link::with_datagrams(Conditions::new().duplicates(0.2)).datagrams(1000) {
        assert!((1150..1250).contains(&direction.len()));
    }
    let conditions = Conditions::new().reordering(0.1, ms(35));
    for direction in Link::with_datagrams(conditions).datagrams(1000) {
        assert_eq!(direction.len(), 1000);
        let late = direction.iter().filter(|&&(_, delay)| delay == 35);
        assert!((70..130).contains(&late.count()));
        assert!(!direction.is_sorted());
    }
}

#[test]
fn on_a_lossy_link_a_reliable_message_is_late_by_a_resend() {
    let conditions = Conditions::new().latency(ms(20)).loss(0.05);
    for direction in Link::with_datagrams(conditions).delays(100) {
        let resent = direction.iter().filter(|&&delay| delay == 20 + 65).count();
        assert!((3..20).contains(&resent), "{resent} of 200");
    }
    for direction in Link::new(conditions).datagrams(200) {
        assert!(direction.iter().map(|(id, _)| *id).eq(1..=200));
    }
}

#[test]
fn datagrams_overtake_a_backlog_and_a_narrow_link_drops_them() {
    let mut link = Link::with_datagrams(Conditions::new().bytes_per_second(50_000));
    (0..50).for_each(|_| link.send_both_ways(9999, 1000));
    for direction in link.datagrams(100) {
        assert_eq!(direction, Vec::from_iter((1..=100).map(|id| (id, 2))));
    }
    assert!(link.arrivals.iter().all(|arrivals| arrivals.len() == 150));

    for direction in Link::with_datagrams(Conditions::new().bytes_per_second(5000)).datagrams(400) {
        assert!((195..215).contains(&direction.len()));
        assert!(direction.iter().all(|&(_, delay)| delay <= 120));
    }
}

#[test]
fn the_wrapper_passes_on_what_the_link_is() {
    for (link, max) in [
        (Link::new(Conditions::new()), None),
        (Link::with_datagrams(Conditions::new()), Some(1100)),
    ] {
        for end in &link.ends {
            assert_eq!(end.max_unreliable_bytes(), max);
            assert_eq!(
                (end.privacy(), end.stats().link),
                (Privacy::Private, LinkKind::Local)
            );
        }
    }
}

#[test]
fn the_round_trip_leaves_out_pings_that_were_sent_again_and_follows_a_new_route() {
    let mut exact = 0;
    for seed in 0..20 {
        let (mut server, client) = tilewire_channel::local_pair();
        let conditions = Conditions::new().latency(ms(50)).loss(0.1).seed(seed);
        let mut client = Conditioned::new(client, conditions);
        let handle = client.handle();
        let mut run = |seconds: std::ops::Range<u64>| {
            for now in (seconds.start * 1000..seconds.end * 1000).step_by(5) {
                server.poll(ms(now));
                client.poll(ms(now));
            }
            client.stats().round_trip.unwrap()
        };
        exact += usize::from(run(0..8) <= ms(105));
        handle.set_conditions(Conditions::new().latency(ms(150)));
        assert!((ms(300)..=ms(305)).contains(&run(8..16)));
    }
    assert!(exact >= 17, "{exact}");
}
