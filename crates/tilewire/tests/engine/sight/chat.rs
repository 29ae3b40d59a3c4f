//! How much one player can make the others read.

use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Settings};

use super::fog::{Action, Fog};
use super::teams::{heard, seated};
use crate::support::{lagged, ms};

/// Acts in bursts of 30, for ten seconds. Returns how many of the 300 were refused.
fn flood(harness: &mut Harness<Fog>, seat: Seat, action: &Action) -> usize {
    for _ in 0..10 {
        for _ in 0..30 {
            harness.client_mut(seat).act(action.clone()).unwrap();
        }
        harness.run(ms(1000));
    }
    harness.run(ms(500));
    let events = harness.take_events(seat).into_iter();
    events
        .filter(|it| matches!(it, ClientEvent::Denied(_)))
        .count()
}

#[test]
fn a_player_says_five_lines_at_once_and_then_one_a_second() {
    for is_whispered in [false, true] {
        let (mut harness, [ann, bob]) = seated(["ann", "bob"]);
        let to = harness.client(bob).player().filter(|_| is_whispered);
        let refused = flood(&mut harness, ann, &Action::Say(to, "hi".into()));
        let lines = heard(&mut harness, bob).len();
        assert!((13..=15).contains(&lines), "{lines}");
        assert_eq!(lines + refused, 300);

        harness
            .client_mut(bob)
            .act(Action::Say(None, "at last".into()))
            .unwrap();
        harness.run(ms(1000));
        assert_eq!(heard(&mut harness, ann).len(), 1);
        harness.assert_converged();
        harness.replay().verify().unwrap();
    }
}

#[test]
fn other_actions_are_no_chat() {
    let (mut harness, [ann]) = seated(["ann"]);
    assert!(flood(&mut harness, ann, &Action::Say(None, "hi".into())) > 0);
    for action in [Action::TellTeam, Action::Enter("main".into())] {
        assert_eq!(flood(&mut harness, ann, &action), 0, "{action:?}");
    }
}

#[test]
fn the_limit_can_be_lifted() {
    let settings = Settings::new().chat_lines_per_minute(u32::MAX);
    let mut harness = lagged(Fog::server().with_settings(settings)).with_frame_rate(60);
    let ann = harness.join("ann");
    harness.run(ms(1000));
    assert_eq!(flood(&mut harness, ann, &Action::Say(None, "hi".into())), 0);
}
