//! Derive macros for tilewire-codec.
