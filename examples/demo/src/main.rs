//! A headless multiplayer match.

fn main() {}
