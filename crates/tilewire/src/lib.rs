//! A server-authoritative multiplayer engine for 2D tile games.
