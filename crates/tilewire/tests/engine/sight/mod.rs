//! What a client is told of, and what it is not.

mod fog;
mod leaks;
mod teams;
