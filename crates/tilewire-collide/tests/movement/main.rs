//! Boxes and bodies that move among tiles.

mod cases;
mod scenes;
