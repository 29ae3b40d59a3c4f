//! Entities that block, carry and push each other.
//!
//! Bodies move one at a time, and each sees the others as still. One that moves first asks what is
//! in its way to yield, and afterwards takes its riders along. The server and a client's prediction
//! run the same code, on whichever bodies they have. Every choice is made by where the bodies are,
//! so ids decide only between two that are in the very same place.

mod collider;
mod mover;

pub use collider::Collider;
pub(crate) use mover::{Bodies, Solid, step_body, turn_order};
