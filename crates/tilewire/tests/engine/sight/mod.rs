//! What a client is told of, and what it is not.

mod blending;
mod chat;
mod fog;
mod leaks;
mod spectators;
mod teams;
