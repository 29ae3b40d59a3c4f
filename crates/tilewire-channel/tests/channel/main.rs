//! Scenarios, one module for each part of the crate.

mod allocation;
mod conditioner;
mod conformance;
mod foreign;
mod harness;
mod hub;
mod java;
mod listener;
mod local;
mod properties;
mod protocol;
mod strangers;
mod tcp;
