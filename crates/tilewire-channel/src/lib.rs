//! Reliable, ordered message channels for games: in-process or TCP.
