use std::time::Duration;

/// The shorter, the faster an error fades: about 63% of it goes in this time.
const FADE_SECONDS: f64 = 0.08;
const NEGLIGIBLE: f64 = 1e-4;

/// Hides corrections to a predicted position: add its [`offset`](Self::offset) to what is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Smoother {
    offset: [f64; 2],
    snap_distance: f64,
}

impl Smoother {
    /// A smoother that shows at once any correction longer than `snap_distance` on an axis.
    pub fn new(snap_distance: f64) -> Self {
        Self {
            offset: [0.0; 2],
            snap_distance,
        }
    }

    /// Notes that the position was corrected, so that it is still drawn where it was.
    pub fn on_correction(&mut self, from: [f64; 2], to: [f64; 2]) {
        let offset = [0, 1].map(|axis| self.offset[axis] + from[axis] - to[axis]);
        let is_small = offset.iter().all(|part| part.abs() <= self.snap_distance);
        self.offset = if is_small { offset } else { [0.0; 2] };
    }

    /// Lets the offset fade.
    pub fn advance(&mut self, elapsed: Duration) {
        let left = FADE_SECONDS / (FADE_SECONDS + elapsed.as_secs_f64());
        let fade = |part: f64| {
            if part.abs() < NEGLIGIBLE {
                0.0
            } else {
                part * left
            }
        };
        self.offset = self.offset.map(fade);
    }

    /// What to add to the predicted position.
    pub fn offset(&self) -> [f64; 2] {
        self.offset
    }
}

#[test]
fn a_small_correction_fades_and_a_large_one_snaps() {
    let mut smoother = Smoother::new(3.0);
    smoother.on_correction([5.0, 1.0], [4.0, 1.5]);
    assert_eq!(smoother.offset(), [1.0, -0.5]);
    smoother.advance(Duration::from_millis(10));
    assert!((0.85..0.9).contains(&smoother.offset()[0]));
    for _ in 0..100 {
        smoother.advance(Duration::from_millis(10));
    }
    assert_eq!(smoother.offset(), [0.0; 2]);

    smoother.on_correction([0.0; 2], [1.0, 0.0]);
    smoother.on_correction([1.0, 0.0], [1.0, 40.0]);
    assert_eq!(smoother.offset(), [0.0; 2]);
}
