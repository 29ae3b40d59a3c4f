//! Views between two updates.

use std::f32::consts::{PI, TAU};

use tilewire::testing::Harness;
use tilewire::{Entity, EntityId, Seen};

use super::fog::{Fog, Thing, body_at, throw};
use super::teams::seated;
use crate::support::{lagged, ms};

/// What Ann draws of a ball in each of 120 frames, while `change` is made to it in each tick.
fn drawn<T>(
    mut change: impl FnMut(&mut Entity<Fog>, u64),
    read: impl Fn(Seen<'_, Fog>) -> T,
) -> Vec<T> {
    let mut harness = lagged(Fog::server()).with_frame_rate(120);
    let ann = harness.join("ann");
    let ball = throw(harness.server_mut(), body_at([90.0, 20.0]));
    harness.run(ms(3000));
    let mut values = Vec::new();
    let first_tick = harness.server().world().clock().tick();
    for _ in 0..160 {
        edit(&mut harness, ball, |entity, tick| {
            change(entity, tick - first_tick)
        });
        harness.frame();
        values.push(read(harness.client(ann).entity(ball).unwrap()));
    }
    values.split_off(40)
}

fn edit(harness: &mut Harness<Fog>, id: EntityId, change: impl FnOnce(&mut Entity<Fog>, u64)) {
    harness.server_mut().edit(|rooms| {
        let world = rooms.get_mut("main").unwrap();
        let tick = world.clock().tick();
        change(world.entities.get_mut(id).unwrap(), tick);
    });
}

fn charge(view: &Thing) -> f32 {
    view.charge.into()
}

#[test]
fn a_blended_number_rises_evenly_in_every_frame() {
    let values = drawn(
        |ball, tick| ball.state.charge = 2 * tick as u8,
        |seen| (seen.view.charge, seen.blend(charge)),
    );
    for pair in values.windows(2) {
        assert!((pair[1].1 - pair[0].1 - 1.0).abs() < 0.1, "{values:?}");
    }
    let mut steps = Vec::from_iter(values.iter().map(|it| it.0));
    steps.dedup();
    assert!(steps.len() <= 22);
}

#[test]
fn a_blended_angle_turns_the_short_way() {
    let values = drawn(
        |ball, tick| ball.state.charge = (tick * 16 % 256) as u8,
        |seen| seen.blend_angle(|view| charge(view) * TAU / 256.0),
    );
    for pair in values.windows(2) {
        let turn = (pair[1] - pair[0]).rem_euclid(TAU);
        assert!((turn - PI / 16.0).abs() < 0.02, "{values:?}");
    }
}

#[test]
fn a_single_change_is_blended_over_one_update_and_a_teleport_is_not() {
    for (x, between) in [(90.0, 5..=7), (50.0, 0..=0)] {
        let values = drawn(
            |ball, tick| {
                if tick == 40 {
                    (ball.state.charge, ball.body) = (100, body_at([x, 20.0]));
                }
            },
            |seen| seen.blend(charge),
        );
        assert_eq!((values[0], values[119]), (0.0, 100.0));
        let count = values.iter().filter(|&&it| 0.0 < it && it < 100.0).count();
        assert!(between.contains(&count), "{values:?}");
    }
}

#[test]
fn nothing_is_blended_with_interpolation_off() {
    let (mut harness, [ann]) = seated(["ann"]);
    let ball = throw(harness.server_mut(), body_at([90.0, 20.0]));
    harness.client_mut(ann).show_interpolation(false);
    harness.run(ms(500));
    for _ in 0..30 {
        edit(&mut harness, ball, |ball, _| ball.state.charge += 1);
        harness.frame();
        let seen = harness.client(ann).entity(ball).unwrap();
        assert_eq!(seen.next_view(), (seen.view, 0.0));
    }
}
