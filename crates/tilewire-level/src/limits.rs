//! What one load may cost. A small file can ask for a huge map, so the cost is counted first.

use crate::error::{Error, Result};

/// The most bytes in one file.
pub const MAX_FILE_BYTES: u64 = 128 << 20;
/// The most bytes in all the files of one load. What objects and layers inherit counts each time.
pub const MAX_LOAD_BYTES: u64 = 1 << 30;
/// The most tiles along a side of a level, and the most cells along a side of a layer.
pub const MAX_SIDE: u32 = 65_536;
/// The most tiles in a level, and the most cells in a layer: 4,096 by 4,096, for example.
pub const MAX_TILES: u64 = 1 << 24;
/// The most cells in all the layers of one load. Each takes four bytes.
pub const MAX_CELLS: u64 = 1 << 27;
/// The most levels in a project.
pub const MAX_LEVELS: usize = 4096;
/// How deep groups of layers, and classes in fields, may be nested.
pub(crate) const MAX_DEPTH: usize = 32;

/// The size of a level or a layer, if it is within the limits.
pub(crate) fn checked_size([width, height]: [u64; 2]) -> Result<[i32; 2]> {
    if width.max(height) > MAX_SIDE.into() || width * height > MAX_TILES {
        return Err(Error::too_large(format_args!(
            "{width} by {height} tiles is past the limit of {MAX_SIDE} a side and {MAX_TILES} in all"
        )));
    }
    Ok([width as i32, height as i32])
}

pub(crate) fn check_level_count(levels: usize) -> Result<()> {
    if levels > MAX_LEVELS {
        return Err(Error::too_large(format_args!(
            "{levels} levels are past the limit of {MAX_LEVELS}"
        )));
    }
    Ok(())
}

/// What a load has used so far.
#[derive(Default)]
pub(crate) struct Budget {
    bytes: u64,
    cells: u64,
}

impl Budget {
    pub(crate) fn spend_bytes(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes as u64;
        if self.bytes > MAX_LOAD_BYTES {
            return Err(Error::too_large(format_args!(
                "the project is larger than the limit of {} MiB",
                MAX_LOAD_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Counts a rectangle whose size has been checked.
    pub(crate) fn spend_cells(&mut self, [width, height]: [i32; 2]) -> Result<()> {
        self.cells += width as u64 * height as u64;
        if self.cells > MAX_CELLS {
            return Err(Error::too_large(format_args!(
                "the project's layers are past the limit of {MAX_CELLS} cells in all"
            )));
        }
        Ok(())
    }
}
