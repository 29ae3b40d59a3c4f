//! The `broadcast` benchmark.

fn main() {}
