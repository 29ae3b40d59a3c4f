//! The `round_trip` benchmark.

fn main() {}
