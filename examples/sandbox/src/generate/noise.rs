use crate::dice::Dice;

/// Smooth value noise from about -1 to 1, made a row at a time: each cell's corners are drawn once
/// a row, and a tile costs one multiplication an octave.
pub(super) struct Noise {
    octaves: Vec<Octave>,
    row: Vec<f32>,
}

struct Octave {
    seed: u64,
    cell_height: i32,
    weight: f32,
    /// How far each tile of a cell is from its left edge, eased.
    ramp: Vec<f32>,
}

impl Noise {
    /// Each octave has a cell size in tiles, and a weight.
    pub(super) fn new(dice: &mut Dice, width: i32, octaves: &[([i32; 2], f32)]) -> Self {
        let octave = |&([cell_width, cell_height], weight): &([i32; 2], f32)| Octave {
            seed: dice.bits(),
            cell_height,
            weight,
            ramp: (0..cell_width).map(|x| ease(x, cell_width)).collect(),
        };
        Self {
            octaves: octaves.iter().map(octave).collect(),
            row: vec![0.0; width as usize],
        }
    }

    pub(super) fn row(&mut self, y: i32) -> &[f32] {
        self.row.fill(0.0);
        for octave in &self.octaves {
            octave.add_to(&mut self.row, y);
        }
        &self.row
    }
}

impl Octave {
    fn add_to(&self, row: &mut [f32], y: i32) {
        let (line, rise) = (y / self.cell_height, ease(y, self.cell_height));
        let [mut below, mut above] =
            [line, line + 1].map(|line| Dice::new(Dice::new(self.seed ^ line as u64).bits()));
        let mut next_edge =
            || (below.signed() * (1.0 - rise) + above.signed() * rise) * self.weight;
        let mut left = next_edge();
        for cell in row.chunks_mut(self.ramp.len()) {
            let right = next_edge();
            for (value, along) in cell.iter_mut().zip(&self.ramp) {
                *value += left + (right - left) * along;
            }
            left = right;
        }
    }
}

fn ease(position: i32, period: i32) -> f32 {
    let part = (position % period) as f32 / period as f32;
    part * part * (3.0 - 2.0 * part)
}
