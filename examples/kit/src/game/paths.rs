use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

/// Parses a flag's path, in which `~` is the home folder even where the shell leaves it alone.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(tilewire_host::expand_home)
}
