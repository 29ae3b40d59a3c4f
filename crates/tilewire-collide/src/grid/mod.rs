//! A bit-packed map, for games with no map type of their own.
