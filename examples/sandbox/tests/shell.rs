//! The shared subcommands, in this game's binary.

#[path = "../../kit/tests/shell/mod.rs"]
mod shell;

const BINARY: &str = env!("CARGO_BIN_EXE_tilewire-sandbox");
const RATES: &str = "40/40/40";
const SMALL_WORLD: &str = "--size 96x64";
