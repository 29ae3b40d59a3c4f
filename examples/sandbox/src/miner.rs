//! A player: its state, and how it moves.

use tilewire::{Aabb, Body, Decode, Encode, MoveOptions, PlayerContext};

use crate::digging::{self, Dig};
use crate::moment::Moment;
use crate::{HOTBAR_SLOTS, Inventory, Pickaxe, Sandbox};

/// A player's health when it is unhurt.
pub const MAX_HEALTH: u8 = 20;
pub(crate) const SIZE: [f64; 2] = [0.75, 1.75];

const REACH_TILES: f64 = 5.5;
const RUN_SPEED: f32 = 9.0;
const RUN_ACCELERATION: f32 = 70.0;
const JUMP_SPEED: f32 = 20.5;
/// Letting go of the key slows a jump to this.
const SHORT_JUMP_SPEED: f32 = 9.0;
const MILLIS_TO_HEAL_ONE: u32 = 2000;

/// What a player holds down.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Input {
    /// Run left.
    pub left: bool,
    /// Run right.
    pub right: bool,
    /// Jump, higher the longer it is held.
    pub jump: bool,
    /// Fall through platforms.
    pub down: bool,
    /// Dig the tile at `aim`, and hit the enemies on that side.
    pub swing: bool,
    /// The tile that the player points at.
    pub aim: [i32; 2],
    /// The hotbar slot in the player's hand.
    pub slot: u8,
}

/// A player's own state, which its client predicts.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Miner {
    /// What it carries.
    pub inventory: Inventory,
    /// At 0 it is dead.
    pub health: u8,
    pub(crate) slot: u8,
    pub(crate) faces_left: bool,
    pub(crate) is_swinging: bool,
    pub(crate) dig: Option<Dig>,
    /// Whether enemies cannot hurt it, after a hit or a respawn.
    pub(crate) is_shielded: bool,
    /// When the shield ends or, if it is dead, when it respawns.
    pub(crate) recovers_at: Moment,
    pub(crate) heals_at: Moment,
    /// The column in which it respawns.
    pub(crate) home: i32,
}

impl Miner {
    pub(crate) fn new(home: i32) -> Self {
        Self {
            // Anything given to newcomers could be multiplied by joining under new names.
            inventory: Inventory::default(),
            health: MAX_HEALTH,
            slot: 0,
            faces_left: false,
            is_swinging: false,
            dig: None,
            is_shielded: false,
            recovers_at: Moment::default(),
            heals_at: Moment::default(),
            home,
        }
    }

    /// Whether it can move and act.
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// How fast it digs and how hard it hits: 1 with bare hands.
    pub(crate) fn power(&self) -> u8 {
        self.inventory.best_pickaxe().map_or(1, Pickaxe::power)
    }

    /// -1 to the left and 1 to the right.
    pub(crate) fn facing(&self) -> f32 {
        if self.faces_left { -1.0 } else { 1.0 }
    }

    fn recover(&mut self, now: Moment) {
        self.is_shielded &= now < self.recovers_at;
        if (1..MAX_HEALTH).contains(&self.health) && now >= self.heals_at {
            self.health += 1;
            self.heals_at = now.plus_millis(MILLIS_TO_HEAL_ONE);
        }
    }

    fn take_stance(&mut self, input: &Input, x: f64) {
        self.slot = input.slot.min(HOTBAR_SLOTS - 1);
        self.is_swinging = input.swing;
        if input.swing {
            self.faces_left = f64::from(input.aim[0]) + 0.5 < x;
        } else if input.left != input.right {
            self.faces_left = input.left;
        }
    }
}

pub(crate) fn step(ctx: &mut PlayerContext<'_, Sandbox>, input: &Input) {
    let idle = Input::default();
    let input = if ctx.owned().is_alive() { input } else { &idle };
    let (clock, [x, _]) = (ctx.clock(), ctx.body().aabb().center().to_tiles());
    ctx.owned_mut().recover(Moment::now(clock));
    ctx.owned_mut().take_stance(input, x);
    steer(ctx.body_mut(), input, clock.step_dt());
    let options = MoveOptions::new().step_up(1.0).corner_correction(0.3);
    // The map's solid border keeps every move in range.
    ctx.step_body(&options.drop_through(input.down)).ok();
    digging::step(ctx, input.swing.then_some(input.aim));
}

pub(crate) fn reaches(miner: Aabb, tile: [i32; 2]) -> bool {
    let centre = miner.center().to_tiles();
    let [x, y] = [0, 1].map(|axis| f64::from(tile[axis]) + 0.5 - centre[axis]);
    x * x + y * y <= REACH_TILES * REACH_TILES
}

fn steer(body: &mut Body, input: &Input, dt: f32) {
    let [x, y] = body.velocity();
    let wanted = RUN_SPEED * f32::from(i8::from(input.right) - i8::from(input.left));
    let most = RUN_ACCELERATION * dt;
    body.set_velocity_x(x + (wanted - x).clamp(-most, most));
    if input.jump && body.on_floor() {
        body.set_velocity_y(JUMP_SPEED);
    } else if !input.jump && y > SHORT_JUMP_SPEED {
        body.set_velocity_y(SHORT_JUMP_SPEED);
    }
}
