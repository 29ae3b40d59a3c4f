//! What the Tilewire examples share: level loading and command-line flags.
