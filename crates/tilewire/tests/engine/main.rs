//! The engine as a game uses it, on virtual time unless a test needs a socket.

mod commands;
mod finite;
mod forgery;
mod game;
mod host;
mod input;
mod interpolation;
mod listeners;
mod login;
mod prediction;
mod replays;
mod replication;
mod saves;
mod support;
mod world;
mod y_down;
