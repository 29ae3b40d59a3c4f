//! Links that lose, repeat, reorder and choke.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use tilewire::channel::Conditions;
use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Disconnect, EntityId, Rates, Server, Settings};

use crate::game::{Action, Event, GROUND, Input, Kind, Mine, RUN_SPEED};
use crate::support::*;

fn at_100_ms() -> Conditions {
    Conditions::new().latency(ms(50))
}

fn server_at(tickrate: u32, update_rate: u32) -> Server<Mine> {
    let rates = Rates::new(tickrate, 60, update_rate).unwrap();
    Server::new(Mine::default().world(), rates)
}

fn joined(harness: &mut Harness<Mine>, name: &str) -> Seat {
    let seat = harness.join(name);
    harness.run_until(ms(30_000), |harness| harness.client(seat).me().is_some());
    seat
}

/// What one client has done, and been told.
#[derive(Default)]
struct Diary {
    counts: u32,
    taps: u32,
    feints: Vec<Action>,
    refusals: Vec<Action>,
    said: Vec<String>,
    drops: Vec<EntityId>,
    tick: u64,
    render_time: Duration,
}

impl Diary {
    fn read_frame(&mut self, harness: &mut Harness<Mine>, seat: Seat) {
        let events = harness.take_events(seat);
        let client = harness.client(seat);
        for event in events {
            match event {
                ClientEvent::Said(text) => self.said.push(text),
                ClientEvent::Denied(action @ Action::Feint(_)) => self.refusals.push(action),
                ClientEvent::Game(Event::Dropped(id)) => {
                    assert!(client.entity(id).is_some(), "{id} came after its event");
                    self.drops.push(id);
                }
                ClientEvent::Disconnected(reason) => panic!("{reason}"),
                _ => {}
            }
        }
        let (tick, render_time) = (client.clock().unwrap().tick(), client.render_time());
        assert!(tick >= self.tick && render_time >= self.render_time);
        (self.tick, self.render_time) = (tick, render_time);
    }
}

/// Random play on random links, with no walking, so that all stays in everyone's view.
fn play_at_random(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let mut server = Server::new(
        Mine::default().world(),
        regression_rates()[seed as usize % 3],
    );
    if seed % 4 == 1 {
        server = server.with_settings(Settings::new().max_bytes_per_second(6000));
    }
    let harness = Harness::new(server).with_seed(seed).with_frame_rate(60);
    let harness = &mut harness
        .with_conditions(random_link(rng))
        .with_datagrams(seed % 5 != 4);
    let seats = ["p0", "p1"].map(|name| joined(harness, name));
    let mut diaries = seats.map(|_| Diary::default());
    let mut said = Vec::new();
    let frame = |harness: &mut Harness<Mine>, diaries: &mut [Diary; 2]| {
        harness.frame();
        for (diary, seat) in diaries.iter_mut().zip(seats) {
            diary.read_frame(harness, seat);
        }
    };

    for step in 0..80 {
        let n = rng.usize(..2);
        let (seat, diary) = (seats[n], &mut diaries[n]);
        let mut command = |line: String| drop(harness.server_mut().command(&line).unwrap());
        match rng.u32(..12) {
            0 => command(format!("tp p{n} {}", rng.u32(70..105))),
            1 => command(format!(
                "fill 1 {} 0 {} {step}",
                rng.u32(60..120),
                rng.u32(1..20)
            )),
            2 => {
                // Long ones outgrow a datagram together.
                said.push(format!("{step}{}", "!".repeat(rng.usize(..200))));
                command(format!("say {}", said[said.len() - 1]));
            }
            3 => harness.link(seat).stall(ms(rng.u64(..1000))),
            4 => harness.link(seat).set_conditions(random_link(rng)),
            // So do the drops of many.
            5 | 6 => (0..1 << rng.u32(..7)).for_each(|_| {
                let dig = Action::Dig([rng.i32(60..110), rng.i32(0..GROUND - 2)]);
                harness.client_mut(seat).act(dig).ok();
            }),
            7 => diary.counts += u32::from(harness.client_mut(seat).act(Action::Count).is_ok()),
            8 => {
                let feint = Action::Feint([step, 30]);
                let is_taken = harness.client_mut(seat).act(feint.clone()).is_ok();
                diary.feints.extend(is_taken.then_some(feint));
            }
            // A client that has heard nothing for long runs no ticks, and merges its taps.
            _ if harness.client(seat).stats().update_age < ms(1000) => {
                diary.taps += 1;
                let tick = diary.tick;
                harness.input_mut(seat).jump = true;
                frame(harness, &mut diaries);
                harness.input_mut(seat).jump = false;
                for waited in 0.. {
                    assert!(waited < 1000, "the client has stopped");
                    frame(harness, &mut diaries);
                    if diaries[n].tick > tick + 2 {
                        break;
                    }
                }
            }
            _ => {}
        }
        (0..rng.u32(..8)).for_each(|_| frame(harness, &mut diaries));
    }

    // The links stay bad, but have no more outages.
    for seat in seats {
        harness
            .link(seat)
            .set_conditions(at_100_ms().loss(0.1).duplicates(0.1));
    }
    (0..60 * 10).for_each(|_| frame(harness, &mut diaries));
    harness.server_mut().set_paused(true);
    (0..60 * 2).for_each(|_| frame(harness, &mut diaries));
    harness.assert_converged();
    for (diary, seat) in diaries.iter().zip(seats) {
        let bag = bag(harness, seat);
        assert_eq!(
            (bag.counted, bag.ticks_with_jump),
            (diary.counts, diary.taps)
        );
        assert_eq!(diary.refusals, diary.feints);
        assert_eq!(diary.said, said);
        assert_eq!(diary.drops, drops(harness));
    }
    let expected = harness.server().world().state_hash().unwrap();
    assert_eq!(harness.replay().verify().unwrap(), expected);
}

/// `TILEWIRE_SEEDS=500` tries more.
#[test]
fn on_any_link_all_happens_once_and_in_order_and_every_client_converges() {
    let seeds = std::env::var("TILEWIRE_SEEDS").map_or(6, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        play_at_random(seed);
    }
}

#[test]
fn at_five_percent_loss_inputs_are_in_time_and_corrections_are_rare() {
    for (tickrate, update_rate) in [(60, 20), (20, 20)] {
        let harness = lagged(server_at(tickrate, update_rate)).with_loss(0.05);
        let harness = &mut harness.with_frame_rate(120);
        let ann = joined(harness, "ann");
        let mut rng = Rng::with_seed(1);
        for _ in 0..600 {
            let (left, right, jump) = (rng.bool(), rng.bool(), rng.bool());
            *harness.input_mut(ann) = Input {
                left,
                right,
                jump,
                boost: 0.0,
            };
            harness.run(ms(100));
        }
        let stats = harness.client(ann).stats();
        assert!(
            stats.late_inputs_percent < 0.5 && stats.corrections < 6,
            "{stats:?}"
        );
        assert!(stats.stale_percent < 1.0, "{stats:?}");
    }
}

#[test]
fn the_stats_count_an_outage_and_not_a_pause() {
    let harness = &mut lagged(server_at(60, 20));
    let ann = joined(harness, "ann");
    harness.run(ms(4000));
    harness.server_mut().set_paused(true);
    harness.run(ms(5000));
    harness.server_mut().set_paused(false);
    harness.run(ms(4000));
    assert_eq!(harness.client(ann).stats().stale_percent, 0.0);
    harness.link(ann).stall(ms(1000));
    harness.run(ms(2000));
    let stats = harness.client(ann).stats();
    let shares = [stats.stale_percent, stats.late_inputs_percent];
    assert!(
        shares.iter().all(|share| (8.0..14.0).contains(share)),
        "{stats:?}"
    );
}

#[test]
fn the_delay_grows_with_loss_so_that_turns_are_not_overshot_and_shrinks_again() {
    let harness = &mut Harness::new(server_at(60, 20)).with_frame_rate(60);
    let [ann, bob] = ["ann", "bob"].map(|name| joined(harness, name));
    let id = harness.entity(bob).id();
    // The mean buffer, and the frames in which Bob was drawn to move faster than he can.
    let mut watch = |conditions| {
        harness.link(ann).set_conditions(conditions);
        harness.run(ms(15_000));
        let (mut buffered, mut jerks) = (Duration::ZERO, 0);
        for frame in 0..1200 {
            let left = frame % 14 < 7;
            (harness.input_mut(bob).left, harness.input_mut(bob).right) = (left, !left);
            let before = harness.client(ann).entity(id).unwrap().position[0];
            harness.frame();
            let step = harness.client(ann).entity(id).unwrap().position[0] - before;
            jerks += u32::from(step.abs() * 60.0 > 1.1 * f64::from(RUN_SPEED));
            buffered += harness.client(ann).stats().buffered / 1200;
        }
        *harness.input_mut(bob) = Input::default();
        (buffered, jerks)
    };
    let [clean, lossy, clean_again] = [0.0, 0.05, 0.0].map(|loss| watch(at_100_ms().loss(loss)));
    let figures = format!("{clean:?} {lossy:?} {clean_again:?}");
    assert!(lossy.0 > clean.0 + ms(35) && lossy.1 <= 3, "{figures}");
    assert!(clean_again.0 < clean.0 + ms(5), "{figures}");
}

#[test]
fn a_teleport_whose_update_is_lost_is_no_glide() {
    let harness = &mut lagged(server_at(60, 20)).with_loss(0.3);
    let [ann, bob] = ["ann", "bob"].map(|name| joined(harness, name));
    harness.run(ms(2000));
    let id = harness.entity(bob).id();
    let mut drawn = Vec::new();
    for x in [80, 100].repeat(20) {
        harness
            .server_mut()
            .command(&format!("tp bob {x}"))
            .unwrap();
        for _ in 0..50 {
            harness.frame();
            drawn.push(harness.client(ann).entity(id).unwrap().position[0]);
        }
    }
    drawn.dedup();
    assert!(
        drawn.len() > 30 && drawn.iter().all(|x| [80.0, 100.0].contains(x)),
        "{drawn:?}"
    );
}

#[test]
fn the_clock_never_runs_backwards_after_a_join() {
    for seed in 0..40 {
        let harness = Harness::new(server_at(60, 20)).with_lag(ms(356), ms(71));
        let harness = &mut harness.with_frame_rate(60).with_seed(seed);
        let ann = joined(harness, "ann");
        let mut diary = Diary::default();
        for _ in 0..120 {
            harness.frame();
            diary.read_frame(harness, ann);
        }
        assert!(diary.tick > harness.server().status().tick);
    }
}

#[test]
fn the_last_words_arrive_both_ways_when_their_datagrams_were_lost() {
    let harness = &mut lagged(server());
    let [ann, bob] = [claim("ann", 1), "bob".into()].map(|identity| harness.join(identity));
    harness.run(ms(2000));
    for seat in [ann, bob] {
        harness.link(seat).stall(ms(600));
    }
    harness.client_mut(ann).act(Action::Count).unwrap();
    harness.server_mut().command("say goodbye").unwrap();
    harness.run(ms(100));
    harness.client_mut(ann).quit();
    harness.server_mut().command("kick bob").unwrap();
    harness.run(ms(1500));

    let events = harness.take_events(bob);
    let [
        ..,
        ClientEvent::Said(_),
        ClientEvent::Disconnected(Disconnect::Kicked(_)),
    ] = events[..]
    else {
        panic!("{events:?}");
    };
    let ann = harness.join(claim("ann", 1));
    harness.run(ms(500));
    assert_eq!(bag(harness, ann).counted, 1);
}

#[test]
fn a_player_who_jumps_about_finds_all_chunks_in_view_whatever_the_budget() {
    let settings = Settings::new()
        .chunk_queue_bytes(256)
        .max_bytes_per_second(3000);
    let harness = &mut lagged(server().with_settings(settings)).with_loss(0.2);
    let ann = joined(harness, "ann");
    harness.run(ms(3000));
    let mut rng = Rng::with_seed(1);
    for _ in 0..150 {
        let x = rng.choice([70, 200, 330, 460, 530]).unwrap();
        harness
            .server_mut()
            .command(&format!("tp ann {x}"))
            .unwrap();
        for _ in 0..rng.u32(..20) {
            harness.frame();
            let client = harness.client(ann);
            let x = client.me().unwrap().position[0] as i32;
            for tile in (x - 64..=x + 64)
                .step_by(16)
                .flat_map(|x| [[x, 0], [x, 45]])
            {
                assert!(client.tiles().get(tile).is_some(), "{tile:?} from {x}");
            }
        }
    }
    harness.run(ms(3000));
    harness.assert_converged();
}

/// Entities that bounce on the spot, from Ann's feet to the edge of her view.
fn bouncing_crowd(count: u32) -> Server<Mine> {
    let mut world = Mine::default().world();
    for n in 0..count {
        let [x, y] = [
            100.0 - 60.0 * f64::from(n) / f64::from(count),
            14.0 + f64::from(n % 7),
        ];
        let body = crate::game::body_at(x, y, [0.25; 2]);
        world.entities.spawn(body, Kind::Bouncer);
    }
    Server::new(world, Rates::new(20, 20, 20).unwrap())
}

/// For each bouncer in the order of their distances, how often it is heard of in five seconds; and
/// the bytes a second.
fn news_of_bouncers(harness: &mut Harness<Mine>, seat: Seat) -> (Vec<u32>, u64) {
    harness.client_mut(seat).show_interpolation(false);
    let before = harness.client(seat).stats().link.bytes_received;
    let mut heard = BTreeMap::new();
    for _ in 0..100 {
        harness.run(ms(50));
        for seen in harness
            .client(seat)
            .entities()
            .filter(|seen| *seen.view == Kind::Bouncer)
        {
            let (position, count) = heard.entry(seen.id).or_insert((seen.position, 0));
            *count += u32::from(std::mem::replace(position, seen.position) != seen.position);
        }
    }
    let bytes = harness.client(seat).stats().link.bytes_received - before;
    (
        heard.into_values().map(|(_, count)| count).collect(),
        bytes / 5,
    )
}

#[track_caller]
fn assert_nearest_most_often_and_none_starves(news: &[u32]) {
    let [near, far] = [&news[..20], &news[180..]].map(|some| some.iter().sum::<u32>());
    assert!(
        near > 2 * far && news.iter().all(|&count| count >= 3),
        "{news:?}"
    );
}

#[test]
fn a_budget_is_kept_and_goes_to_the_nearest_entities() {
    for has_datagrams in [true, false] {
        let server = bouncing_crowd(200).with_settings(Settings::new().max_bytes_per_second(4000));
        let harness = &mut lagged(server)
            .with_frame_rate(20)
            .with_datagrams(has_datagrams);
        let ann = joined(harness, "ann");
        harness.run(ms(4000));
        let (news, bytes_per_second) = news_of_bouncers(harness, ann);
        assert!(
            (3500..4200).contains(&bytes_per_second),
            "{bytes_per_second}"
        );
        assert_nearest_most_often_and_none_starves(&news);

        let player = harness.client(ann).player().unwrap();
        assert!(harness.server_mut().set_max_bytes_per_second(player, None));
        let (news, _) = news_of_bouncers(harness, ann);
        assert!(news.iter().all(|&count| count > 60), "{news:?}");
    }
}

#[test]
fn a_narrow_link_is_found_out_and_used_again_when_it_widens() {
    for has_datagrams in [true, false] {
        let harness = Harness::new(bouncing_crowd(200)).with_datagrams(has_datagrams);
        let harness = &mut harness
            .with_conditions(at_100_ms().bytes_per_second(6000))
            .with_frame_rate(60);
        let ann = joined(harness, "ann");
        harness.run(ms(10_000));
        assert_nearest_most_often_and_none_starves(&news_of_bouncers(harness, ann).0);

        harness.link(ann).set_conditions(at_100_ms());
        harness.run(ms(6000));
        let (news, _) = news_of_bouncers(harness, ann);
        assert!(news.iter().all(|&count| count > 80), "{news:?}");
    }
}

/// Plays for a minute on links that have been found too narrow for the crowd.
fn assert_full_use_and_low_delay(has_datagrams: bool) {
    for width in [3000, 6000, 12_000] {
        let harness = Harness::new(bouncing_crowd(200)).with_datagrams(has_datagrams);
        let harness = &mut harness
            .with_conditions(at_100_ms().bytes_per_second(width))
            .with_frame_rate(60);
        let ann = joined(harness, "ann");
        // What was sent before the server could know has to get through first.
        harness.run(ms(30_000));

        let sent = |harness: &Harness<Mine>| harness.server().status().bytes_sent;
        let (before, mut worst) = (sent(harness), Duration::ZERO);
        for _ in 0..60 * 60 {
            harness.frame();
            let now = harness.server().world().clock().time();
            worst = worst.max(now - harness.client(ann).render_time());
        }
        let percent = (sent(harness) - before) * 100 / (60 * u64::from(width));
        let figures = format!("{width} B/s: {percent}% is sent, and drawn up to {worst:.0?} late");
        println!("{figures}");
        assert!(worst < ms(500) && (85..105).contains(&percent), "{figures}");
    }
}

#[test]
fn a_narrow_link_with_datagrams_is_filled_and_never_far_behind() {
    assert_full_use_and_low_delay(true);
}

#[test]
fn a_narrow_link_with_no_datagrams_is_filled_and_never_far_behind() {
    assert_full_use_and_low_delay(false);
}

#[test]
fn a_lost_part_of_a_large_update_costs_only_its_own_entities() {
    let harness = Harness::new(bouncing_crowd(1000)).with_lag(ms(100), ms(0));
    let harness = &mut harness.with_loss(0.1).with_frame_rate(20);
    let ann = joined(harness, "ann");
    harness.run(ms(2000));
    let (news, bytes_per_second) = news_of_bouncers(harness, ann);
    assert!(bytes_per_second > 3 * 1100 * 20, "{bytes_per_second}");
    assert!(
        news.len() == 1000 && news.iter().all(|&count| count > 70),
        "{news:?}"
    );
    harness.server_mut().set_paused(true);
    harness.run(ms(2000));
    harness.assert_converged();
}
