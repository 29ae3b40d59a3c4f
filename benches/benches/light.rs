//! The `light` benchmark.

fn main() {}
