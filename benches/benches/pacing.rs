//! The `pacing` benchmark.

fn main() {}
