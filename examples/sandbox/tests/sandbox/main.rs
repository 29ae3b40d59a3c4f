//! The sandbox's rules, played by real clients on virtual time.

mod building;
mod conservation;
mod console;
mod enemies;
mod support;
mod worlds;
