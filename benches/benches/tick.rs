//! The `tick` benchmark.

fn main() {}
