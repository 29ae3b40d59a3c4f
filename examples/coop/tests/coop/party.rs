//! Players who can only press keys, and are told where to go.

use std::time::Duration;

use tilewire::testing::Script;
use tilewire::{Body, PlayerId, Rates, World};
use tilewire_coop::{Coop, Hero, Input, Thing};
use tilewire_kit::MapArgs;

const PATIENCE_TICKS: u32 = 900;

pub(crate) fn rates() -> Rates {
    Rates::new(60, 60, 20).unwrap()
}

pub(crate) fn built_in() -> World<Coop> {
    tilewire_coop::load(&MapArgs::default()).unwrap()
}

/// The input with these keys down, such as `"up throw"`.
pub(crate) fn keys(names: &str) -> Input {
    let [left, right, up, down, jump, throw] =
        ["left", "right", "up", "down", "jump", "throw"].map(|key| names.contains(key));
    Input {
        left,
        right,
        up,
        down,
        jump,
        throw,
    }
}

/// One player's turn at the keys, while the others stand still.
pub(crate) struct Turn<'a>(pub(crate) &'a mut Script<Coop>, pub(crate) PlayerId);

impl Turn<'_> {
    pub(crate) fn level(&self) -> &World<Coop> {
        self.0.rooms().of_player(self.1).unwrap()
    }

    pub(crate) fn body(&self) -> Body {
        self.level().entities.player(self.1).unwrap().body
    }

    pub(crate) fn hero(&self) -> &Hero {
        let entity = self.level().entities.player(self.1).unwrap();
        &entity.player().unwrap().owned
    }

    pub(crate) fn x(&self) -> f64 {
        self.body().aabb().center().to_tiles()[0]
    }

    pub(crate) fn feet(&self) -> f64 {
        self.body().aabb().max().to_tiles()[1]
    }

    pub(crate) fn sees(&self, is_wanted: fn(&Thing) -> bool) -> bool {
        self.level().entities.iter().any(|it| is_wanted(&it.state))
    }

    #[track_caller]
    pub(crate) fn hold(&mut self, names: &str, is_done: impl Fn(&Self) -> bool) -> &mut Self {
        self.play(|_| keys(names), is_done)
    }

    #[track_caller]
    pub(crate) fn go(&mut self, x: f64) -> &mut Self {
        self.go_with("", x)
    }

    #[track_caller]
    pub(crate) fn go_with(&mut self, names: &str, x: f64) -> &mut Self {
        self.play(|it| it.towards(x, names), |it| it.rests_at(x))
    }

    /// Jumps as high as it can, and lands at `x`.
    #[track_caller]
    pub(crate) fn jump_to(&mut self, x: f64) -> &mut Self {
        self.hold("", |it| it.body().on_floor());
        self.play(
            |it| it.towards(x, "jump"),
            |it| it.rests_at(x) && it.body().on_floor(),
        )
    }

    #[track_caller]
    pub(crate) fn climb_to(&mut self, floor: f64) -> &mut Self {
        self.hold("up", |it| it.body().on_floor() && it.feet() <= floor)
    }

    #[track_caller]
    pub(crate) fn enter(&mut self, title: &str) -> &mut Self {
        self.hold("", |it| it.body().on_floor());
        self.hold("up", |it| it.level().global.title == title)
    }

    fn rests_at(&self, x: f64) -> bool {
        (self.x() - x).abs() < 0.15 && self.body().velocity()[0] == 0.0
    }

    fn towards(&self, x: f64, names: &str) -> Input {
        let speed = f64::from(self.body().velocity()[0]);
        let beyond_braking = x - self.x() - speed * speed.abs() / 140.0;
        Input {
            left: beyond_braking < -0.1,
            right: beyond_braking > 0.1,
            ..keys(names)
        }
    }

    /// Runs at least one tick, and lets go of the keys at the end.
    #[track_caller]
    fn play(
        &mut self,
        input: impl Fn(&Self) -> Input,
        is_done: impl Fn(&Self) -> bool,
    ) -> &mut Self {
        for _ in 0..PATIENCE_TICKS {
            let input = input(self);
            self.0.hold(self.1, input, Duration::ZERO);
            self.0.tick();
            if is_done(self) {
                self.0.hold(self.1, Input::default(), Duration::ZERO);
                return self;
            }
        }
        let title = &self.level().global.title;
        panic!("stuck in {title} at {}, {}", self.x(), self.feet());
    }
}
