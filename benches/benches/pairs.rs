//! The `pairs` benchmark.

fn main() {}
