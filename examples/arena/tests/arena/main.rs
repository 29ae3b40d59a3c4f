//! The arena's rules, scripted tick by tick and played by bots on virtual time.

mod levels;
mod matches;
mod network;
mod program;
mod regression;
mod rounds;
mod rules;
mod scene;
