//! The engine as a game uses it, on virtual time unless a test needs a socket.
#![expect(dead_code, reason = "not every part of the game has its test yet")]

mod game;
mod interpolation;
mod prediction;
mod support;
