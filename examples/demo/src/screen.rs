//! A spectator that draws the match as text, from nothing but the level and the packets it gets.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use terminal_size::{Height, Width, terminal_size};
use tilewire_channel::Channel;
use tilewire_collide::{Position, TilePos, Tiles};
use tilewire_kit::{Level, glyph};
use tilewire_tick::Rates;

use crate::Result;
use crate::client::Role;
use crate::protocol::{ToClient, tile_shape};

const MIN_FRAME_TIME: Duration = Duration::from_millis(15);

pub(crate) struct Screen {
    level: Level,
    rates: Rates,
    drawn_at: Option<Instant>,
}

impl Screen {
    pub(crate) fn is_available() -> bool {
        io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    pub(crate) fn new(level: Level) -> Self {
        Self {
            level,
            rates: Rates::default(),
            drawn_at: None,
        }
    }

    /// Leaves the terminal's modes alone, so that Ctrl-C has nothing to undo.
    #[expect(
        clippy::disallowed_methods,
        reason = "a terminal takes only so many frames a second"
    )]
    fn draw(&mut self, steps: u64, players: &[Position], bullets: &[Position]) -> io::Result<()> {
        if self
            .drawn_at
            .is_some_and(|at| at.elapsed() < MIN_FRAME_TIME)
        {
            return Ok(());
        }
        let (Width(columns), Height(rows)) = terminal_size().unwrap_or((Width(80), Height(24)));
        // The last column would wrap; two rows are for the caption and the cursor.
        let (columns, rows) = (i32::from(columns) - 1, i32::from(rows) - 2);
        let mut lines = picture(&self.level, players, bullets, columns, rows);
        let seconds = steps as f64 / f64::from(self.rates.physics_rate());
        let caption = format!(
            "{seconds:5.1} s at {}   A local bot, b TCP bot, * bullet",
            self.rates
        );
        lines.push(caption.chars().take(columns as usize).collect());

        // The first frame scrolls what was on the screen into the history.
        let mut frame = if self.drawn_at.is_none() {
            "\n".repeat(rows.max(0) as usize + 1)
        } else {
            String::new()
        };
        frame += &format!("\x1b[H{}\x1b[K\n\x1b[J", lines.join("\x1b[K\n"));
        let mut stdout = io::stdout().lock();
        stdout.write_all(frame.as_bytes())?;
        self.drawn_at = Some(Instant::now());
        stdout.flush()
    }
}

impl Role for Screen {
    fn handle(&mut self, packet: ToClient, _: &mut dyn Channel) -> Result {
        match packet {
            ToClient::Approved(_) => {}
            ToClient::Rules { rates, .. } => self.rates = rates,
            ToClient::TileSet(edit) => {
                self.level.set(
                    TilePos::new(edit.x, edit.y),
                    tile_shape(edit.id).ok_or("unknown tile id")?,
                );
            }
            ToClient::Update {
                steps,
                players,
                bullets,
            } => self.draw(steps, &players, &bullets)?,
        }
        Ok(())
    }
}

/// The level or, if it does not fit, the part around the first player. A tile is two characters
/// wide if there is room, which makes it about square.
fn picture(
    level: &Level,
    players: &[Position],
    bullets: &[Position],
    columns: i32,
    rows: i32,
) -> Vec<String> {
    let zoom = if level.width() * 2 <= columns { 2 } else { 1 };
    let cell = |position: Position, [right, down]: [f64; 2]| {
        let [x, y] = position.to_tiles();
        [((x + right) * f64::from(zoom)) as i32, (y + down) as i32]
    };
    let window = |focus: i32, room: i32, length: i32| {
        let shown = room.clamp(0, length);
        let start = (focus - shown / 2).clamp(0, length - shown);
        start..start + shown
    };
    let [focus_x, focus_y] = players
        .first()
        .map_or([0, 0], |&player| cell(player, [0.0, 1.0]));
    let (xs, ys) = (
        window(focus_x, columns, level.width() * zoom),
        window(focus_y, rows, level.height()),
    );

    let row = |y| {
        xs.clone()
            .map(|x| glyph(level.shape(TilePos::new(x / zoom, y))))
            .collect()
    };
    let mut cells: Vec<Vec<char>> = ys.clone().map(row).collect();
    let mut put = |[x, y]: [i32; 2], mark| {
        if xs.contains(&x) && ys.contains(&y) {
            cells[(y - ys.start) as usize][(x - xs.start) as usize] = mark;
        }
    };
    for &bullet in bullets {
        put(cell(bullet, [0.0, 0.0]), '*');
    }
    for (&player, letter) in players
        .iter()
        .zip("AbCdEfGhIjKlMnOpQrStUvWxYz".chars().cycle())
    {
        put(cell(player, [0.375, 0.375]), letter);
        put(cell(player, [0.375, 1.375]), '^');
    }
    cells.into_iter().map(String::from_iter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_fits_any_terminal() {
        let level = Level::from_text("room", "#....\n#....\n#....\n###--").unwrap();
        let [player, bullet] =
            [[3.125, 1.25], [1.5, 0.5]].map(|[x, y]| Position::from_tiles(x, y).unwrap());
        let on = |columns, rows| picture(&level, &[player], &[bullet], columns, rows);
        assert_eq!(
            on(80, 24),
            ["## *      ", "##     A  ", "##     ^  ", "######----"]
        );
        assert_eq!(on(3, 3), [" A ", " ^ ", "#--"]);
        assert!(on(0, -1).is_empty());
    }
}
