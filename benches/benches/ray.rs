//! The `ray` benchmark.

fn main() {}
