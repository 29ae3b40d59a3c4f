use clap::Parser;

use crate::Flags;

fn rates(flags: &str) -> String {
    let flags = Flags::parse_from(["game"].into_iter().chain(flags.split_whitespace()));
    flags
        .rates
        .rates()
        .map_or_else(|error| error.to_string(), |rates| rates.to_string())
}

#[test]
fn flags_override_the_programs_defaults() {
    assert_eq!(rates(""), "60/120/20");
    assert_eq!(
        rates("--tickrate 30 --physics-rate-min 0 --update-rate 15"),
        "30/0/15"
    );
    assert_eq!(rates("--cl-updaterate 5"), "60/120/5");
}

#[test]
fn only_a_default_update_rate_gives_way_to_a_low_tickrate() {
    assert_eq!(rates("--tickrate 7"), "7/120/7");
    assert_eq!(
        rates("--tickrate 7 --update-rate 20"),
        "update_rate 20 is above tickrate 7"
    );
}

#[test]
fn ldtk_flags_need_a_map() {
    for flag in ["--level", "--layer", "--solid"] {
        let error = Flags::try_parse_from(["game", flag, "1"]).err().unwrap();
        assert!(error.to_string().contains("--map"), "{error}");
    }
}
