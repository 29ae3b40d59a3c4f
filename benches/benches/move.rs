//! The `move` benchmark.

fn main() {}
