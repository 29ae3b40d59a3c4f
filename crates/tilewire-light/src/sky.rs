use std::array;

use crate::level::Rgb;

const NIGHT: Rgb = [28, 34, 66];
const DAY: Rgb = [255, 255, 255];
const COLOR_BY_HOUR: [(f32, Rgb); 10] = [
    (0.0, NIGHT),
    (4.5, NIGHT),
    (6.0, [232, 156, 136]),
    (7.0, [255, 226, 196]),
    (9.0, DAY),
    (15.0, DAY),
    (17.0, [255, 224, 180]),
    (18.0, [240, 140, 104]),
    (19.5, NIGHT),
    (24.0, NIGHT),
];

/// The colour of the sky at an hour of the day, for [`LightMap::set_sky`](crate::LightMap::set_sky).
///
/// The sun rises at 6, is white from 9 to 15 and sets at 18; night is a dim blue. Hours wrap
/// around at 24, and one that is not finite is night.
pub fn daylight(hour: f32) -> Rgb {
    let hour = hour.rem_euclid(24.0);
    let Some(next) = COLOR_BY_HOUR.iter().position(|&(at, _)| hour < at) else {
        return NIGHT;
    };
    let ((start, from), (end, to)) = (COLOR_BY_HOUR[next - 1], COLOR_BY_HOUR[next]);
    let part = (hour - start) / (end - start);
    array::from_fn(|c| (f32::from(from[c]) * (1.0 - part) + f32::from(to[c]) * part).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_wrap_and_nonsense_is_night() {
        assert_eq!(daylight(12.0), DAY);
        assert_eq!(daylight(-6.0), daylight(42.0));
        for hour in [0.0, -1e-9, 24.0, f32::NAN, f32::INFINITY] {
            assert_eq!(daylight(hour), NIGHT);
        }
    }

    #[test]
    fn no_minute_brings_a_jump() {
        for minute in 0..24 * 60 {
            let [now, next] = [minute, minute + 1].map(|minute| daylight(minute as f32 / 60.0));
            assert!((0..3).all(|c| now[c].abs_diff(next[c]) <= 3), "{minute}");
        }
    }
}
