//! Scenarios on loopback, one module for each part of the crate.

mod conformance;
mod fallback;
mod harness;
mod keys;
mod limits;
mod listener;
mod relay;
