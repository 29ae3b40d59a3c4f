//! The `codec` benchmark.

fn main() {}
