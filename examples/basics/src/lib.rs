//! One short program for each Tilewire crate.
