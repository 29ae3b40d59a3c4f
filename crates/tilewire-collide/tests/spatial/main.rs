//! Rays, boxes against boxes and the grid, against slow references.

mod allocation;
mod broadphase;
mod grid;
mod ray_cases;
mod ray_properties;
mod reference;
mod swept;
mod view;
