//! Rays and lines of sight.

mod blocked;
mod crossing;
mod hit;
mod ray;
mod walk;

pub(crate) use crossing::{Impact, Line};
pub use hit::RayHit;
pub use ray::Ray;
