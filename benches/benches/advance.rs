//! The `advance` benchmark.

fn main() {}
