//! Levels as a game meets them. Every file is made here.

mod broken;
mod ldtk;
mod shapes;
mod support;
mod tiled;
mod worlds;
