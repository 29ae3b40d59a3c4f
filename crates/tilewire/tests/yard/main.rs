//! Entities that meet: solid ones, predicted ones, and questions about what is near.

mod game;
mod near;
mod prediction;
mod refusals;
mod secrets;
mod solids;
