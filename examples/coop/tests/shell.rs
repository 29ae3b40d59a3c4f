//! The shared subcommands, in this game's binary.

#[path = "../../kit/tests/shell/mod.rs"]
mod shell;

const BINARY: &str = env!("CARGO_BIN_EXE_tilewire-coop");
const RATES: &str = "60/60/20";
const SMALL_WORLD: &str = "--no-save";
