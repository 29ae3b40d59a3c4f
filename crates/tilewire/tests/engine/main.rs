//! The engine as a game uses it, on virtual time unless a test needs a socket.

mod aioquic;
mod backups;
mod changed_types;
mod commands;
mod disguise;
mod encrypted;
mod finite;
mod forgery;
mod game;
mod host;
mod input;
mod interpolation;
mod listeners;
mod login;
mod prediction;
mod proofs;
mod recordings;
mod replays;
mod replication;
mod rooms;
mod saves;
mod strangers;
mod support;
mod world;
mod y_down;
