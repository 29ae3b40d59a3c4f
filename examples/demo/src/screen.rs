//! Draws the match as text. It leaves the terminal's modes alone, so Ctrl-C has nothing to undo.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::time::Duration;

use terminal_size::{Height, Width, terminal_size};
use tilewire_collide::{Aabb, TilePos, Tiles};
use tilewire_kit::glyph;

use crate::world::World;

const MIN_FRAME_TIME: Duration = Duration::from_millis(15);

pub(crate) struct Screen {
    drawn_at: Option<Duration>,
}

impl Screen {
    /// `None` unless the output goes to a terminal that can move its cursor.
    pub(crate) fn open() -> Option<Self> {
        let dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        (io::stdout().is_terminal() && !dumb).then_some(Self { drawn_at: None })
    }

    pub(crate) fn draw(&mut self, world: &World, now: Duration) -> io::Result<()> {
        if self.drawn_at.is_some_and(|at| now < at + MIN_FRAME_TIME) {
            return Ok(());
        }
        let (Width(columns), Height(rows)) = terminal_size().unwrap_or((Width(80), Height(24)));
        // The last column would wrap; two rows are for the caption and the cursor.
        let mut lines = picture(world, i32::from(columns) - 1, i32::from(rows) - 2);
        let mut caption = format!(
            "{:5.1} s  A local bot, b TCP bot, * bullet",
            world.seconds()
        );
        caption.truncate(usize::from(columns) - 1);
        lines.push(caption);

        // The first frame scrolls what was on the screen into the history.
        let is_first = self.drawn_at.replace(now).is_none();
        let scroll = "\n".repeat(if is_first { rows.into() } else { 0 });
        let frame = format!("{scroll}\x1b[H{}\x1b[K\n\x1b[J", lines.join("\x1b[K\n"));
        io::stdout().write_all(frame.as_bytes())?;
        io::stdout().flush()
    }
}

/// The level or, if it does not fit, the part around the first player. A tile is two characters
/// wide if there is room, which makes it about square.
fn picture(world: &World, columns: i32, rows: i32) -> Vec<String> {
    let level = &world.level;
    let zoom = if level.width() * 2 <= columns { 2 } else { 1 };
    let cell = |aabb: Aabb, down: f64| {
        let [x, y] = aabb.center().to_tiles();
        [(x * f64::from(zoom)) as i32, (y + down) as i32]
    };
    let [focus_x, focus_y] = cell(world.players[0].aabb(), 0.0);
    let xs = window(focus_x, columns, level.width() * zoom);
    let ys = window(focus_y, rows, level.height());

    let tile = |x, y| glyph(level.shape(TilePos::new(x / zoom, y)));
    let row = |y| xs.clone().map(|x| tile(x, y)).collect();
    let mut cells: Vec<Vec<char>> = ys.clone().map(row).collect();
    let mut put = |[x, y]: [i32; 2], mark| {
        if xs.contains(&x) && ys.contains(&y) {
            cells[(y - ys.start) as usize][(x - xs.start) as usize] = mark;
        }
    };
    for bullet in &world.bullets {
        put(cell(bullet.aabb, 0.0), '*');
    }
    let letters = "AbCdEfGhIjKlMnOpQrStUvWxYz".chars().cycle();
    for (player, letter) in world.players.iter().zip(letters) {
        put(cell(player.aabb(), -0.5), letter);
        put(cell(player.aabb(), 0.5), '^');
    }
    cells.into_iter().map(String::from_iter).collect()
}

/// As much of `0..length` as there is room for, around `focus`.
fn window(focus: i32, room: i32, length: i32) -> Range<i32> {
    let shown = room.clamp(0, length);
    let start = (focus - shown / 2).clamp(0, length - shown);
    start..start + shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_fits_any_terminal() {
        let level = tilewire_kit::Level::from_text("room", "###.#\n###.#\n###-#").unwrap();
        let world = World::new(level, 1, Default::default(), 1);
        let whole = ["###### A##", "###### ^##", "######--##"];
        assert_eq!(picture(&world, 80, 24), whole);
        assert_eq!(picture(&world, 3, 2), ["#A#", "#^#"]);
        assert!(picture(&world, 0, -1).is_empty());
    }
}
