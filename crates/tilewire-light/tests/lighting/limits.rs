use tilewire_light::{Light, LightMap, Settings};

use crate::world::{WHITE, World, red};

#[test]
fn a_value_out_of_range_is_named() {
    let error = |size, settings| LightMap::new(size, settings).unwrap_err().to_string();
    let default = Settings::default();
    assert_eq!(
        error([0, 5], default),
        "a window of 0x5 tiles has a side outside 1 to 880"
    );
    assert!(error([5, u32::MAX], default).starts_with("a window of 5x4294967295"));
    for tiles in [1, 65] {
        let expected = format!("reach {tiles} is outside 2 to 64 tiles");
        assert_eq!(error([5, 5], default.reach(tiles)), expected);
    }
    for tiles in [0, 17] {
        let expected = format!("wall_depth {tiles} is outside 1 to 16 tiles");
        assert_eq!(error([5, 5], default.wall_depth(tiles)), expected);
    }
}

#[test]
fn a_light_shines_at_every_reach() {
    for reach in 2..=64 {
        let settings = Settings::default().reach(reach);
        let map = World::with_light([0.5, 0.5]).lit([0, 0], [reach + 1, 1], settings);
        let [near, last, beyond] = [0, reach - 1, reach].map(|x| red(&map, [x as i32, 0]));
        assert!(near == 255 && last > 0 && beyond == 0, "{reach}");
    }
}

#[test]
fn a_light_needs_a_position_among_the_tiles() {
    for bad in [f64::NAN, f64::INFINITY, 2_147_483_648.0, -2_147_483_648.5] {
        assert!(Light::new([0.0, bad], WHITE).is_err(), "{bad}");
    }
    assert_eq!(
        Light::new([-0.5, 3.5], WHITE),
        Ok(Light::at_tile([-1, 3], WHITE))
    );
}

#[test]
fn the_widest_window_is_lit_from_end_to_end() {
    let lights = (0..880)
        .step_by(100)
        .map(|x| Light::at_tile([x + 50, 0], WHITE));
    let world = World {
        lights: lights.collect(),
        ..World::default()
    };
    let map = world.lit(
        [0, 0],
        [880, 1],
        Settings::default().reach(51).wall_depth(16),
    );
    for x in 0..880 {
        assert_eq!(i32::from(red(&map, [x, 0])), 255 - 5 * (x % 100 - 50).abs());
    }
}
