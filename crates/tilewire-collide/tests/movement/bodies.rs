//! What collisions do to a body's velocity.

use tilewire_collide::{Body, Error, Response};

use crate::scenes::*;

const DT: f64 = 1.0 / 60.0;

#[test]
fn speeds_below_a_unit_a_step_add_up() {
    let mut body = Body::new(square(0.0, 0.0)).with_velocity([1.0 / 1024.0, -1.0 / 1024.0]);
    for _ in 0..600 {
        body.step(&empty(), DT, &PLAIN).unwrap();
    }
    assert_eq!(body.position().to_units(), [40, -40]);
}

#[test]
fn a_body_pressed_into_a_corner_is_left_with_no_velocity_and_no_remainder() {
    let tiles = solid_where(|x, y| x < 0 || y < 0);
    let [mut rested, mut thrown] = [player(0.0, 0.0); 2];
    thrown.set_velocity([-3.21, -1.23]);
    rested.step(&tiles, DT, &PLAIN).unwrap();
    thrown.step(&tiles, DT, &PLAIN).unwrap();
    assert_eq!((thrown, thrown.velocity()), (rested, [0.0, 0.0]));
}

#[test]
fn a_head_bump_ends_the_jump() {
    let mut body = player(0.0, 0.0).with_velocity([2.0, 19.0]);
    body.step(&solid_where(|_, y| y == 2), DT, &PLAIN).unwrap();
    assert!(body.on_ceiling());
    assert_eq!(body.velocity(), [2.0, 0.0]);
}

#[test]
fn a_wedge_takes_the_horizontal_velocity() {
    let mut body = player(0.0, 1.0).with_velocity([120.0, 0.0]);
    body.step(&drawn(&["####", "....", ".◢##", "####"]), DT, &PLAIN)
        .unwrap();
    assert_eq!(
        (body.position().to_tiles(), body.velocity()),
        ([0.5, 1.25], [0.0, 0.0])
    );
}

#[test]
fn a_teleport_forgets_the_contacts() {
    let mut body = player(0.0, 0.0);
    body.step(&solid_where(|_, y| y < 0), DT, &PLAIN).unwrap();
    body.set_aabb(player(5.0, 5.0).aabb());
    assert_eq!(body, player(5.0, 5.0));
}

#[test]
fn an_arrow_stops_where_it_hits() {
    let mut arrow = Body::new(aabb(0.0, 0.0, 0.25, 0.25)).with_velocity([64.0, 32.0]);
    arrow
        .step(
            &solid_where(|x, _| x == 2),
            0.125,
            &PLAIN.response(Response::Stop),
        )
        .unwrap();
    assert_eq!(
        (arrow.position().to_tiles(), arrow.velocity()),
        ([1.75, 0.875], [0.0, 0.0])
    );
}

#[test]
fn a_ball_bounces_lower_each_time_and_then_rolls_and_rebounds_from_a_wall() {
    let (tiles, options) = (
        solid_where(|x, y| y < 0 || x >= 7),
        PLAIN.response(Response::Bounce(0.5)),
    );
    let mut ball = Body::new(square(0.0, 4.0))
        .with_acceleration([0.0, -90.0])
        .with_velocity([3.0, 0.0]);
    let mut peaks = vec![0.0];
    for _ in 0..180 {
        let moved = ball.step(&tiles, DT, &options).unwrap();
        let (height, peak) = (moved.peak().to_tiles()[1], peaks.last_mut().unwrap());
        if moved.hits().floor().is_some() {
            peaks.push(0.0);
        } else if height > *peak {
            *peak = height;
        }
    }
    for (peak, ideal) in peaks.into_iter().zip([4.0, 1.0, 0.25, 0.0625]) {
        assert!((peak - ideal).abs() < 0.01, "{peak} is not {ideal}");
    }
    assert!(ball.on_floor());
    assert_eq!(ball.velocity(), [-1.5, 0.0]);
}

#[test]
fn a_bad_step_changes_nothing() {
    let before = player(0.0, 0.0).with_velocity([1.0, 1.0]);
    let mut body = before;
    assert_eq!(body.step(&empty(), f64::NAN, &PLAIN), Err(Error::NotFinite));
    assert_eq!(body.step(&empty(), 1e30, &PLAIN), Err(Error::TooFar));
    let backwards = body.step(&empty(), -DT, &PLAIN).unwrap_err();
    assert_eq!(
        backwards.to_string(),
        "a step's duration must not be negative"
    );
    assert_eq!(body, before);
    let negative = body
        .with_terminal_speed(-1.0)
        .step(&empty(), DT, &PLAIN)
        .unwrap_err();
    assert_eq!(
        negative.to_string(),
        "a terminal speed must not be negative"
    );
}
