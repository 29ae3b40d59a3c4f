//! A platformer controller with coyote time and a jump buffer, played by a script.
//!
//! `cargo run -p tilewire-basics --example platformer`

use tilewire_collide::{Aabb, Body, Error, MoveOptions, Shape, TilePos};

const LEVEL: [&str; 7] = [
    "                                 #",
    "                                 #",
    "                                 #",
    "                        ====     #",
    "      /#\\                        #",
    "   __/###\\                       #",
    "#############    #################",
];

const RATE: u32 = 60;
const RUN_SPEED: f32 = 8.0;
const JUMP_SPEED: f32 = 19.0;
const GRAVITY: f32 = 55.0;
/// A jump still works this many steps after the floor has ended.
const COYOTE_STEPS: u32 = 6;
/// A jump that is pressed this many steps before landing is not lost.
const BUFFER_STEPS: u32 = 6;
const WALK: MoveOptions = MoveOptions::new()
    .step_up(0.5)
    .ground_snap(0.5)
    .corner_correction(0.25);

fn level(tile: TilePos) -> Shape {
    let row = LEVEL.iter().rev().nth(tile.y as usize);
    match row.and_then(|row| row.as_bytes().get(tile.x as usize)) {
        Some(b'#') => Shape::SOLID,
        Some(b'=') => Shape::ONE_WAY,
        Some(b'_') => Shape::HALF_BOTTOM,
        Some(b'/') => Shape::FLOOR_RISING_RIGHT,
        Some(b'\\') => Shape::FLOOR_RISING_LEFT,
        _ => Shape::EMPTY,
    }
}

struct Input {
    run: f32,
    jump_pressed: bool,
    down_held: bool,
}

struct Player {
    body: Body,
    /// Steps left in which the floor, and the press of the button, still count.
    coyote: u32,
    buffer: u32,
}

impl Player {
    /// Gives whether it jumped.
    fn step(&mut self, input: &Input) -> Result<bool, Error> {
        self.coyote = if self.body.on_floor() {
            COYOTE_STEPS
        } else {
            self.coyote.saturating_sub(1)
        };
        self.buffer = if input.jump_pressed {
            BUFFER_STEPS
        } else {
            self.buffer.saturating_sub(1)
        };
        let jumps = self.coyote > 0 && self.buffer > 0;
        if jumps {
            // Uphill, the slope itself rises, and would catch up with a slower jump.
            self.body
                .set_velocity_y(JUMP_SPEED + self.body.floor_rise());
            (self.coyote, self.buffer) = (0, 0);
        }
        self.body.set_velocity_x(input.run * RUN_SPEED);
        self.body.step(
            &level,
            1.0 / f64::from(RATE),
            &WALK.drop_through(input.down_held),
        )?;
        Ok(jumps)
    }
}

/// Presses jump a little too late at the pit, and a little too early on landing beyond it.
fn script(step: u32) -> Input {
    Input {
        run: 1.0,
        jump_pressed: [101, 139].contains(&step),
        down_held: (195..198).contains(&step),
    }
}

fn main() -> Result<(), Error> {
    let body =
        Body::new(Aabb::from_tiles(0.0, 1.0, 0.75, 1.75)?).with_acceleration([0.0, -GRAVITY]);
    let mut player = Player {
        body,
        coyote: 0,
        buffer: 0,
    };
    let mut picture = LEVEL.map(|row| row.chars().collect::<Vec<_>>());
    for step in 0..250 {
        let (input, was_on_floor) = (script(step), player.body.on_floor());
        if player.step(&input)? {
            let why = match (was_on_floor, input.jump_pressed) {
                (false, _) => "after the floor ended (coyote time)",
                (true, false) => "on landing, pressed before (jump buffer)",
                (true, true) => "from the floor",
            };
            println!("step {step}: jumped {why}");
        }
        let tile = player.body.aabb().center().tile();
        if let Some(row) = picture.iter_mut().rev().nth(tile.y as usize) {
            row[tile.x as usize] = '.';
        }
    }
    for row in picture {
        println!("{}", String::from_iter(row));
    }
    println!("ended at {:?}", player.body.position().to_tiles());
    Ok(())
}
