use std::time::Duration;

use tilewire::testing::Script;
use tilewire::{Aabb, Entity, PlayerId, Rates, World};
use tilewire_arena::{Aim, Arena, Input, Layout, Loadout, Thing, fighter_size};
use tilewire_kit::Level;

/// The box of a player who stands in the middle of a tile.
pub(crate) fn standing_in([x, y]: [i32; 2]) -> Aabb {
    let [width, height] = fighter_size().to_tiles();
    let [x, y] = [x, y].map(f64::from);
    Aabb::from_tiles(x + (1.0 - width) / 2.0, y + 1.0 - height, width, height).unwrap()
}

pub(crate) fn world(map: &str, mut layout: Layout) -> World<Arena> {
    layout.spawns.push(standing_in([0, 1]));
    layout.into_world(&Level::from_text("test", map).unwrap())
}

/// No key down, and aimed along an offset.
pub(crate) fn aiming(x: f32, y: f32) -> Input {
    Input {
        aim: Aim::towards([x, y]),
        ..Input::default()
    }
}

pub(crate) fn with(mut input: Input, change: impl FnOnce(&mut Input)) -> Input {
    change(&mut input);
    input
}

/// A script, with the shorthands that these tests share.
pub(crate) struct Scene {
    pub(crate) script: Script<Arena>,
    pub(crate) rewind: Duration,
}

impl Scene {
    /// Players who have stood in these tiles until their shields wore off.
    pub(crate) fn new<const N: usize>(
        world: World<Arena>,
        rates: Rates,
        tiles: [[i32; 2]; N],
    ) -> (Self, [PlayerId; N]) {
        let mut script = Script::new(world, rates);
        let players = tiles.map(|tile| {
            script.world_mut().server_only.spawns = vec![standing_in(tile)];
            script.join(&format!("{tile:?}"))
        });
        let rewind = Duration::ZERO;
        let mut scene = Self { script, rewind };
        scene.run(1100);
        (scene, players)
    }

    pub(crate) fn hold(&mut self, player: PlayerId, input: Input) {
        self.script.hold(player, input, self.rewind);
    }

    /// Holds `input` for a twentieth of a second, which is whole ticks at all the rates in use.
    pub(crate) fn tap(&mut self, player: PlayerId, input: Input) {
        self.hold(player, input);
        self.run(50);
        self.hold(player, Input::default());
    }

    pub(crate) fn run(&mut self, millis: u64) {
        self.watch(millis, |_| {});
    }

    /// Runs for a while, and looks at the world after each tick.
    pub(crate) fn watch(&mut self, millis: u64, mut look: impl FnMut(&World<Arena>)) {
        let rates = self.script.world().clock().rates();
        for _ in 0..rates.ticks_in(Duration::from_millis(millis)) {
            self.script.tick();
            look(self.script.world());
        }
    }

    pub(crate) fn entity(&self, player: PlayerId) -> &Entity<Arena> {
        self.script.world().entities.player(player).unwrap()
    }

    /// The lower right corner of a player's box.
    pub(crate) fn feet(&self, player: PlayerId) -> [f64; 2] {
        self.entity(player).body.aabb().max().to_tiles()
    }

    pub(crate) fn health(&self, player: PlayerId) -> u8 {
        health(self.entity(player))
    }

    pub(crate) fn loadout(&self, player: PlayerId) -> Loadout {
        self.entity(player).player().unwrap().owned
    }
}

pub(crate) fn health(entity: &Entity<Arena>) -> u8 {
    match entity.state {
        Thing::Fighter(fighter) => fighter.health,
        other => panic!("{other:?} is no player"),
    }
}
